"""Running the endpoints beside the work that feeds them, until a signal comes."""

import asyncio
import logging
import signal
from collections.abc import Callable, Coroutine, Sequence

from aiohttp import web

from exporter import __version__
from exporter.web.connections import accept, listen
from exporter.web.guard import Guard

log = logging.getLogger(__name__)

_GRACE_SECONDS = 0.4

Work = Callable[[], Coroutine[None, None, None]]  # It runs for ever.


async def run_server(
    app: web.Application, guard: Guard, address: tuple[str, int], works: Sequence[Work], origin: str
) -> int:
    """Returns the exit status."""
    listeners = listen(*address)
    runner = web.AppRunner(app, shutdown_timeout=_GRACE_SECONDS)
    await runner.setup()
    assert runner.server
    host, port = listeners[0].getsockname()[:2]
    scheme = "https" if guard.context else "http"
    url = f"{scheme}://[{host}]:{port}/metrics" if ":" in host else f"{scheme}://{host}:{port}/metrics"
    accepting = asyncio.create_task(accept(listeners, runner.server, guard.listening_context()))
    tasks = [accepting, *(asyncio.create_task(work()) for work in works)]
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, accepting.cancel)
    log.info("serving", extra={"url": url, "source": origin, "version": __version__})

    (ended, *_), _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    if not ended.cancelled():
        # Exiting is the one way to be sure of not looking healthy, and brings a restart.
        log.error("an internal fault; exiting", exc_info=ended.exception())
        return 1
    log.info("stopping")
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=_GRACE_SECONDS)
    await runner.cleanup()
    return 0
