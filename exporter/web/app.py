"""/metrics, /healthz, /readyz and the page at /."""

import asyncio
import html
import io
import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import cast

from aiohttp import web
from aiohttp.typedefs import Handler
from isal import igzip
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from exporter import __version__
from exporter.live.view import ClusterView
from exporter.metrics.exposition import Exposition
from exporter.web.connections import Connection
from exporter.web.guard import Guard

log = logging.getLogger(__name__)

MAX_SCRAPES = 100
STALL_SECONDS = 10.0
_PIECE = 2**17
_PROBES = ("/healthz", "/readyz")  # Open to the kubelet, which has no credentials. They reveal no figures.
_WANTS_GZIP = re.compile(r"(^|,)\s*gzip\s*(,|$|;(?!\s*q=0(\.0*)?\s*(,|$)))", re.IGNORECASE)
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>kube-headroom</title>
<body style="font-family: sans-serif; margin: 2em">
<h1>kube-headroom {version}</h1>
<p>Source: {origin}</p>
<p>{state}</p>
<p><a href="metrics">Metrics</a> · <a href="healthz">Liveness</a> · <a href="readyz">Readiness</a></p>
</body></html>
"""


def _pieces(gzipped: bytes, *, unzip: bool) -> Iterator[bytes]:
    """Unzipping piece by piece means that a slow reader holds on to the small form only."""
    stream = igzip.IGzipFile(fileobj=io.BytesIO(gzipped)) if unzip else io.BytesIO(gzipped)
    return iter(partial(stream.read, _PIECE), b"")


class _Endpoints:
    def __init__(self, view: ClusterView, exposition: Exposition, guard: Guard, origin: str) -> None:
        self._view = view
        self._exposition = exposition
        self._guard = guard
        self._origin = origin
        self._scrapes = 0

    @web.middleware
    async def protect(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        connection = cast(Connection, request.protocol)
        try:
            with connection.serving(request):
                if request.path not in _PROBES:
                    await self._guard.admit(request)
                    connection.admitted = True
                return await handler(request)
        except web.HTTPException:
            raise
        except Exception:
            log.exception("a request failed", extra={"path": request.path})
            raise

    async def add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        for name, value in self._guard.config.http_server_config.headers.items():
            if value:
                response.headers[name] = value

    async def metrics(self, request: web.Request) -> web.StreamResponse:
        if self._scrapes >= MAX_SCRAPES:
            raise web.HTTPServiceUnavailable(text="too many scrapes at once\n", headers={"Retry-After": "1"})
        self._scrapes += 1
        try:
            return await _send(request, await self._exposition.scrape())
        finally:
            self._scrapes -= 1

    async def healthz(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(self, _: web.Request) -> web.Response:
        if self._view.usable:
            return web.Response(text="ok\n")
        return web.Response(status=503, text="no fresh view of the cluster\n")

    async def page(self, _: web.Request) -> web.Response:
        view = self._view
        state = f"{len(view.ledger.nodes)} nodes and {len(view.ledger.pods)} pods."
        if not view.usable:
            state = "Blind: there is no fresh view of the cluster, so its series are withheld."
        elif not view.up:
            state = f"Out of contact. Last seen: {state}"
        text = _PAGE.format(version=__version__, origin=html.escape(self._origin), state=state)
        return web.Response(text=text, content_type="text/html")


async def _send(request: web.Request, gzipped: bytes) -> web.StreamResponse:
    response = web.StreamResponse(
        headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4, "Vary": "Accept-Encoding"}
    )
    if zipped := _WANTS_GZIP.search(request.headers.get("Accept-Encoding", "")):
        response.headers["Content-Encoding"] = "gzip"
        response.content_length = len(gzipped)
    try:
        await response.prepare(request)
        for piece in _pieces(gzipped, unzip=not zipped) if request.method == "GET" else ():
            async with asyncio.timeout(STALL_SECONDS):
                await response.write(piece)
            if not zipped:  # Unzipping is long work. Else each turn given away would only delay the scrape.
                await asyncio.sleep(0)
    except (TimeoutError, ConnectionError):
        if request.transport:
            request.transport.abort()
    return response


def make_app(view: ClusterView, exposition: Exposition, guard: Guard, *, origin: str) -> web.Application:
    endpoints = _Endpoints(view, exposition, guard, origin)
    app = web.Application(middlewares=[endpoints.protect])
    app.on_response_prepare.append(endpoints.add_headers)
    app.router.add_get("/", endpoints.page)
    app.router.add_get("/metrics", endpoints.metrics)
    app.router.add_get("/healthz", endpoints.healthz)
    app.router.add_get("/readyz", endpoints.readyz)
    return app
