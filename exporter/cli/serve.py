"""`kube-headroom serve`."""

import argparse
import asyncio
import gc
import logging
import signal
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
from exporter.web.connections import accept, listen
from exporter.web.guard import Guard

log = logging.getLogger(__name__)

_GRACE_SECONDS = 0.4

Feed = Callable[[], Coroutine[None, None, object]]


def run(options: argparse.Namespace) -> int:
    shapes = dict(options.shape)
    if len(shapes) < len(options.shape):
        raise UserError("two --shape options have the same name")
    guard = Guard(options.web_config)
    cache, feed, origin = _open_cache(options)
    exposition = Exposition(cache, kept_labels=labelling(options).kept, shapes=shapes)
    app = make_app(cache, exposition, guard, origin=origin)
    gc.freeze()
    with logs.writing(options.log_level, options.log_format):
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
    listeners = listen(*address)
    runner = web.AppRunner(app, shutdown_timeout=_GRACE_SECONDS)
    await runner.setup()
    assert runner.server
    host, port = listeners[0].getsockname()[:2]
    url = f"http{'s' if guard.context else ''}://{f'[{host}]' if ':' in host else host}:{port}/metrics"
    feeding = asyncio.create_task(feed())
    accepting = asyncio.create_task(accept(listeners, runner.server, guard.listening_context()))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, feeding.cancel)
    log.info("serving", extra={"url": url, "source": origin, "version": __version__})

    (ended, *_), _ = await asyncio.wait([feeding, accepting], return_when=asyncio.FIRST_COMPLETED)
    if not ended.cancelled():
        # Exiting is the one way to be sure of not looking healthy, and brings a restart.
        log.error("an internal fault; exiting", exc_info=ended.exception())
        return 1
    log.info("stopping")
    accepting.cancel()
    await runner.cleanup()
    return 0
