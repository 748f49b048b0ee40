"""The server's TLS context, from the web configuration."""

import re
import ssl
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple

from exporter.pem import load_key_pair, trust
from exporter.web.config import TlsConfig

_VERIFYING = ("VerifyClientCertIfGiven", "RequireAndVerifyClientCert")
_CURVES = {"CurveP256": "prime256v1", "CurveP384": "secp384r1", "CurveP521": "secp521r1", "X25519": "X25519"}


class Pems(NamedTuple):
    cert: bytes
    key: bytes
    client_ca: bytes


def read_pems(config: TlsConfig, folder: Path) -> Pems:
    """Raises OSError or ValueError, as does `make_context`."""
    found = []
    for name in Pems._fields:
        inline, file = getattr(config, name), getattr(config, f"{name}_file")
        if inline and file:
            raise ValueError(f"give {name} or {name}_file, not both")
        found.append((folder / file).read_bytes() if file else inline.encode())
    return Pems(*found)


def make_context(config: TlsConfig, pems: Pems) -> ssl.SSLContext:
    _check(config, pems)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        load_key_pair(context, pems.cert, pems.key)
    except OSError as error:
        raise ValueError(f"the certificate and key are not a PEM pair: {error}") from None
    if config.client_auth_type in _VERIFYING:
        if pems.client_ca:  # With none, no certificate is trusted.
            trust(context, pems.client_ca)
        # A bad certificate fails the handshake. A missing one is refused later, so that probes get through.
        context.verify_mode = ssl.CERT_OPTIONAL
    if config.min_version == "TLS13":
        context.minimum_version = ssl.TLSVersion.TLSv1_3
    if config.max_version == "TLS12":
        context.maximum_version = ssl.TLSVersion.TLSv1_2
    if not config.prefer_server_cipher_suites:
        context.options &= ~ssl.OP_CIPHER_SERVER_PREFERENCE
    if config.curve_preferences:
        context.set_ecdh_curve(_CURVES[config.curve_preferences[0]])
    if ciphers := [
        _cipher(name) for name in config.cipher_suites if not name.startswith(("TLS_AES", "TLS_CHA"))
    ]:
        context.set_ciphers(":".join(ciphers))
    return context


def _check(config: TlsConfig, pems: Pems) -> None:
    auth = config.client_auth_type
    if not (pems.cert and pems.key):
        raise ValueError("TLS needs both a certificate and a key")
    if auth in ("RequireAnyClientCert", "RequireClientCert"):
        raise ValueError(f"{auth} would accept any certificate: use RequireAndVerifyClientCert")
    needs_authority = auth == "RequireAndVerifyClientCert" or config.client_allowed_sans is not None
    if (pems.client_ca and auth not in _VERIFYING) or (
        auth in _VERIFYING and needs_authority and not pems.client_ca
    ):
        raise ValueError(f"a client CA and a client_auth_type of {' or '.join(_VERIFYING)} go together")
    if config.client_allowed_sans is not None and auth not in _VERIFYING:
        raise ValueError("client_allowed_sans needs client_auth_type RequireAndVerifyClientCert")
    if config.max_version < max(config.min_version, "TLS12"):
        raise ValueError("max_version must be TLS12 or later, and not below min_version")


def _cipher(name: str) -> str:
    """OpenSSL's name for a cipher suite that Go knows by its IANA name."""
    short = re.sub(r"^TLS_(RSA_)?|WITH_|CBC_|(?<=AES)_|(?<=POLY1305)_SHA256", "", name).replace("_", "-")
    known = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    known.set_ciphers("HIGH:!aNULL")
    if short not in [cipher["name"] for cipher in known.get_ciphers()]:
        raise ValueError(f"unknown cipher suite {name}")
    return short


def admits(config: TlsConfig, certificate: dict[str, Any] | None) -> bool:
    """Whether a client may pass with this verified certificate, or with none."""
    if config.client_allowed_sans is None:
        return bool(certificate) or config.client_auth_type != "RequireAndVerifyClientCert"
    names = (certificate or {}).get("subjectAltName", ())
    return any(
        (str(ip_address(name)) if kind == "IP Address" else name) in config.client_allowed_sans
        for kind, name in names
    )
