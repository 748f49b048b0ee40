"""Who may read the endpoint, by the web configuration as it is on disk now."""

import logging
import ssl
import time
from pathlib import Path
from typing import Any

from aiohttp import web

from exporter.errors import UserError
from exporter.web.config import TlsConfig, WebConfig, read_config
from exporter.web.passwords import Passwords
from exporter.web.tls import Pems, admits, make_context, read_pems

log = logging.getLogger(__name__)

_RECHECK_SECONDS = 1.0


class _LatestContext(ssl.SSLContext):
    """Gives each new connection to the guard's newest context."""

    guard: "Guard"

    def wrap_bio(self, *args: Any, **kwargs: Any) -> ssl.SSLObject:
        self.guard.refresh()
        assert self.guard.context
        return self.guard.context.wrap_bio(*args, **kwargs)


def _protections(config: WebConfig) -> set[str]:
    tls = config.tls_server_config
    have = {
        "TLS": tls != TlsConfig(),
        "client certificates": not admits(tls, None),
        "allowed names": tls.client_allowed_sans is not None,
        "basic authentication": bool(config.basic_auth_users),
    }
    return {name for name, on in have.items() if on}


class Guard:
    def __init__(self, path: Path | None) -> None:
        self.config = WebConfig()
        self.context: ssl.SSLContext | None = None
        self._path = path
        self._pems = Pems(b"", b"", b"")
        self._passwords = Passwords()
        self._checked = time.monotonic()
        self._complaint = ""
        self._paid_until = 0.0  # The rate limiter's bucket is full again at this time.
        if path:
            self._load(path, first=True)

    def listening_context(self) -> ssl.SSLContext | None:
        if self.context is None:
            return None
        context = _LatestContext(ssl.PROTOCOL_TLS_SERVER)
        context.guard = self
        return context

    def refresh(self) -> None:
        if self._path is None or time.monotonic() - self._checked < _RECHECK_SECONDS:
            return
        self._checked = time.monotonic()
        try:
            self._load(self._path, first=False)
            self._complaint = ""
        except UserError as error:
            if str(error) != self._complaint:
                log.error("keeping the last good web config", extra={"error": str(error)})
            self._complaint = str(error)

    def _load(self, path: Path, *, first: bool) -> None:
        config = read_config(path)
        tls, context = config.tls_server_config, self.context
        had, has = _protections(self.config), _protections(config)
        try:
            # A file caught half written must not open the endpoint.
            if not first and (changed := (had - has) | ((has - had) & {"TLS"})):
                raise ValueError(f"switching {' and '.join(sorted(changed))} on or off needs a restart")
            pems = read_pems(tls, path.parent)
            if "TLS" in has and (tls, pems) != (self.config.tls_server_config, self._pems):
                context = make_context(tls, pems)
        except (OSError, ValueError) as error:
            raise UserError(f"web config {path}: {error}") from None
        if not first and (config, pems) != (self.config, self._pems):
            log.info("web config reloaded")
        self.config, self._pems, self.context = config, pems, context

    async def admit(self, request: web.Request) -> None:
        """Raise the HTTP refusal, if there is one."""
        self.refresh()
        config = self.config
        if not admits(config.tls_server_config, request.get_extra_info("peercert")):
            raise web.HTTPForbidden(text="an allowed client certificate is required\n")
        if interval := config.rate_limit.seconds:
            now = time.monotonic()
            paid_until = max(self._paid_until, now) + interval
            if paid_until > now + config.rate_limit.burst * interval:
                raise web.HTTPTooManyRequests
            self._paid_until = paid_until
        users = config.basic_auth_users
        if users and not await self._passwords.check(users, request.headers.get("Authorization", "")):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": 'Basic realm="kube-headroom"'})
