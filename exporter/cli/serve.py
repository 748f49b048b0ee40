"""`kube-headroom serve`."""

import argparse
import asyncio
import gc
import logging
import os
import signal
import socket
from collections.abc import Callable, Coroutine
from functools import partial

import uvloop
from aiohttp import web

from exporter import __version__, logs
from exporter.accounting.ledger import Ledger
from exporter.cli.options import labelling
from exporter.cli.sources import saved_ledger
from exporter.errors import UserError
from exporter.kube.cache import Cache
from exporter.kube.follow import follow, new_health
from exporter.metrics.exposition import Exposition
from exporter.web.app import make_app
from exporter.web.guard import Guard

log = logging.getLogger(__name__)

_GRACE_SECONDS = 0.4
_IDLE_SECONDS = 330  # Longer than any usual scrape interval, so that Prometheus keeps its connection.

Feed = Callable[[], Coroutine[None, None, object]]


def run(options: argparse.Namespace) -> int:
    logs.configure(options.log_level, options.log_format)
    shapes = dict(options.shape)
    if len(shapes) < len(options.shape):
        raise UserError("two --shape options have the same name")
    guard = Guard(options.web_config)
    cache, feed, origin = _open_cache(options)
    exposition = Exposition(cache, kept_labels=labelling(options).kept, shapes=shapes)
    app = make_app(cache, exposition, guard, origin=origin)
    gc.freeze()
    return uvloop.new_event_loop().run_until_complete(_serve(app, guard, options.address, feed, origin))


def _open_cache(options: argparse.Namespace) -> tuple[Cache, Feed, str]:
    if ledger := saved_ledger(options):
        origin = "the sample cluster" if options.demo else ", ".join(options.from_file)
        return Cache(ledger, {}), asyncio.Event().wait, origin
    target = options.target()
    timeout = options.watch_timeout
    cache = Cache(Ledger(), new_health(watch_timeout=timeout, max_staleness=options.max_staleness))
    return (
        cache,
        partial(follow, target, cache, labelling=labelling(options), watch_timeout=timeout),
        target.server,
    )


async def _serve(
    app: web.Application, guard: Guard, address: tuple[str, int], feed: Feed, origin: str
) -> int:
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=_GRACE_SECONDS, keepalive_timeout=_IDLE_SECONDS
    )
    await runner.setup()
    host, port = address
    try:
        await web.TCPSite(runner, host or None, port, ssl_context=guard.listening_context()).start()
    except (OSError, UnicodeError) as error:
        known = isinstance(error, OSError) and not isinstance(error, socket.gaierror) and error.errno
        raise UserError(f"cannot listen on {host}:{port}: {os.strerror(known) if known else error}") from None
    host, port = runner.addresses[0][:2]
    url = f"http{'s' if guard.context else ''}://{f'[{host}]' if ':' in host else host}:{port}/metrics"
    log.info("serving", extra={"url": url, "source": origin, "version": __version__})

    feeding = asyncio.create_task(feed())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, feeding.cancel)
    await asyncio.wait([feeding])
    if not feeding.cancelled():
        # Exiting is the one way to be sure of not looking healthy, and brings a restart.
        log.error("an informer died; exiting", exc_info=feeding.exception())
        return 1
    log.info("stopping")
    await runner.cleanup()
    return 0
