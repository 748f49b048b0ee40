"""The web configuration file, in the format of the Prometheus exporter toolkit."""

import io
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from exporter.errors import UserError
from exporter.yaml_values import YamlReader

TlsVersion = Literal["TLS10", "TLS11", "TLS12", "TLS13"]
_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h)")
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


class _Section(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    pass


class TlsConfig(_Section, frozen=True):
    cert: str = ""
    key: str = ""
    client_ca: str = ""
    cert_file: str = ""
    key_file: str = ""
    client_ca_file: str = ""
    client_auth_type: Literal[
        "",
        "NoClientCert",
        "RequestClientCert",
        "RequireAnyClientCert",
        "RequireClientCert",
        "VerifyClientCertIfGiven",
        "RequireAndVerifyClientCert",
    ] = ""
    client_allowed_sans: tuple[str, ...] | None = None
    min_version: TlsVersion = "TLS12"
    max_version: TlsVersion = "TLS13"
    cipher_suites: tuple[str, ...] = ()
    prefer_server_cipher_suites: bool = True
    curve_preferences: tuple[Literal["CurveP256", "CurveP384", "CurveP521", "X25519"], ...] = ()


Header = Literal[
    "Content-Security-Policy",
    "X-Frame-Options",
    "X-Content-Type-Options",
    "X-XSS-Protection",
    "Strict-Transport-Security",
]


class HttpConfig(_Section, frozen=True):
    http2: bool = True  # Accepted so that a shared file loads. Clients fall back to HTTP/1.1.
    headers: dict[Header, Annotated[str, msgspec.Meta(pattern=r"\A[ -~]*\Z")]] = {}


class RateLimit(_Section, frozen=True):
    interval: str = "0"
    burst: Annotated[int, msgspec.Meta(ge=0)] = 0

    @property
    def seconds(self) -> float:
        return sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(self.interval))


class WebConfig(_Section, frozen=True):
    tls_server_config: TlsConfig = TlsConfig()
    http_server_config: HttpConfig = HttpConfig()
    basic_auth_users: dict[str, str] = {}
    rate_limit: RateLimit = RateLimit()


_SETTINGS = {
    name for part in (WebConfig, TlsConfig, HttpConfig, RateLimit) for name in part.__struct_fields__
}
_HEADER_VALUES: dict[Header, tuple[str, ...]] = {
    "X-Frame-Options": ("deny", "sameorigin"),
    "X-Content-Type-Options": ("nosniff",),
}


def _without_nulls(value: object) -> object:
    """A null setting keeps its default. Lines that lost their indentation are still refused, as unknown."""
    if not isinstance(value, dict):
        return value
    return {
        key: _without_nulls(item) for key, item in value.items() if item is not None or key not in _SETTINGS
    }


def read_config(path: Path) -> WebConfig:
    try:
        reader = YamlReader(io.BytesIO(path.read_bytes()))
        documents = [value for event in reader.documents() if (value := reader.value(event)) is not None]
        if len(documents) > 1:
            raise ValueError("it holds several documents")
        config = msgspec.convert(_without_nulls(documents[0] if documents else {}), WebConfig, strict=False)
    except OSError as error:
        raise UserError(f"cannot read web config {path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"web config {path}: {error}") from None
    for user, hashed in config.basic_auth_users.items():
        if not _BCRYPT.fullmatch(hashed):
            raise UserError(f"web config {path}: the password of {user!r} is not a bcrypt hash")
    for header, allowed in _HEADER_VALUES.items():
        if config.http_server_config.headers.get(header, allowed[0]) not in allowed:
            raise UserError(f"web config {path}: {header} must be {' or '.join(allowed)}")
    limit = config.rate_limit
    if _DURATION.sub("", limit.interval) not in ("", "0") or (limit.seconds and not limit.burst):
        raise UserError(f"web config {path}: rate_limit needs an interval such as 100ms and a burst above 0")
    return config
