"""The headers and TLS settings for the next request, following rotation and expiry."""

import asyncio
import ssl
import time
from pathlib import Path
from typing import Any, NamedTuple

from exporter.api.failures import ApiError, Reason
from exporter.auth.plugins import Grant, run_plugin
from exporter.auth.target import Material, Target
from exporter.pem import load_key_pair, trust


class Identity(NamedTuple):
    headers: list[tuple[str, str]]
    tls: ssl.SSLContext
    grant: Grant | None


class _NamingContext(ssl.SSLContext):
    """Applies `tls-server-name` at the one place that direct and proxied connections all pass."""

    server_name = ""

    def wrap_bio(self, *args: Any, **kwargs: Any) -> ssl.SSLObject:
        if self.server_name:
            kwargs["server_hostname"] = self.server_name
        return super().wrap_bio(*args, **kwargs)


class Credentials:
    def __init__(self, target: Target, *, patience: float) -> None:
        self._target = target
        self._patience = patience
        self._grant: Grant | None = None
        self._stranger: Credentials | None = None
        self._granting = asyncio.Lock()
        self._last_read: dict[Path, bytes] = {}
        self._tls: tuple[tuple[bytes, bytes, bytes], ssl.SSLContext] | None = None

    async def current(self) -> Identity:
        target = self._target
        grant = await self._granted()
        if grant:
            token = grant.token.encode()
            certificate, key = grant.client_certificate_data.encode(), grant.client_key_data.encode()
        else:
            token, certificate, key = map(self._read, (target.token, target.certificate, target.key))
        bearer = token.decode("utf-8-sig", errors="replace").strip()
        if not (bearer.isascii() and bearer.isprintable()):
            raise ApiError(Reason.CREDENTIALS, "the token holds characters that no header can carry")
        headers = [*target.headers, ("Authorization", f"Bearer {bearer}")] if bearer else target.headers
        return Identity(headers, self._context(self._read(target.authority), certificate, key), grant)

    async def anonymous(self) -> Identity:
        """For another host, to which the server has redirected: the same trust, and no credentials."""
        if self._stranger is None:
            target = self._target
            nameless = Target(target.server, "", authority=target.authority, insecure=target.insecure)
            self._stranger = Credentials(nameless, patience=self._patience)
        return await self._stranger.current()

    def rejected(self, identity: Identity) -> None:
        """The server answered 401, so the plugin is asked again, unless it has been since."""
        if identity.grant is self._grant:
            self._grant = None

    async def _granted(self) -> Grant | None:
        if self._target.plugin is None:
            return None
        async with self._granting:
            expiry = self._grant and self._grant.expiration_timestamp
            if self._grant is None or (expiry and expiry.timestamp() <= time.time()):
                self._grant = await run_plugin(self._target.plugin, patience=self._patience)
            return self._grant

    def _read(self, material: Material) -> bytes:
        """A file that is missing or empty in the middle of a rotation reads as it last did."""
        if not isinstance(material, Path):
            return material or b""
        try:
            content, problem = material.read_bytes(), "it is empty"
        except OSError as error:
            content, problem = b"", error.strerror or str(error)
        if content.strip():
            self._last_read[material] = content
        elif material not in self._last_read:
            raise ApiError(Reason.CREDENTIALS, f"cannot read {material}: {problem}")
        return self._last_read[material]

    def _context(self, authority: bytes, certificate: bytes, key: bytes) -> ssl.SSLContext:
        if self._tls and self._tls[0] == (authority, certificate, key):
            return self._tls[1]
        context = _NamingContext(ssl.PROTOCOL_TLS_CLIENT)
        context.server_name = self._target.server_name
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # As in Go, the CA need not be a root.
        what = "certificate authority"
        try:
            if self._target.insecure:
                context.check_hostname = False
                context.verify_mode = ssl.CERT_NONE
            elif authority:
                trust(context, authority)
            else:
                context.load_default_certs()
            what = "client certificate and key"
            if certificate:
                load_key_pair(context, certificate, key)
        except (OSError, ValueError) as error:
            raise ApiError(Reason.CREDENTIALS, f"cannot load the {what}: {error}") from None
        self._tls = (authority, certificate, key), context
        return context
