"""Getting the cluster that the options name. Imports are late, so that no source pays for another."""

import argparse
import difflib
import signal
from collections.abc import Collection

from exporter.accounting.ledger import Ledger
from exporter.accounting.pools import Pool, make_pools
from exporter.cli.options import labelling
from exporter.cli.terminal import Progress
from exporter.errors import UserError


def saved_ledger(options: argparse.Namespace) -> Ledger | None:
    """The files or the sample; None if the options mean a live cluster."""
    if not (options.demo or options.from_file):
        return None
    if options.context:
        raise UserError("--context is for a live cluster, not for --demo or --from-file")
    from exporter.snapshot.loading import load_demo, load_files

    if options.demo:
        return load_demo(labelling(options))
    with Progress() as progress:
        return load_files(options.from_file, labelling(options), progress.show)


def read_ledger(options: argparse.Namespace, *, only_node: str | None = None) -> Ledger:
    if ledger := saved_ledger(options):
        return ledger
    import asyncio

    import uvloop

    from exporter.kube.survey import survey

    target = options.target()
    with Progress() as progress:
        reading = survey(target, labelling(options), only_node=only_node, progress=progress.show)
        loop = uvloop.new_event_loop()
        task = loop.create_task(reading)
        loop.add_signal_handler(signal.SIGINT, task.cancel)  # So that a credential plugin is ended too.
        try:
            return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            loop.remove_signal_handler(signal.SIGINT)


def chosen_pools(options: argparse.Namespace) -> list[Pool]:
    pools = make_pools(read_ledger(options).statement().accounts.values())
    names = [pool.name for pool in pools]
    for name in options.pool or ():
        if name not in names:
            raise not_found("pool", name, names)
    return [pool for pool in pools if not options.pool or pool.name in options.pool]


def not_found(what: str, name: str, known: Collection[str]) -> UserError:
    close = sorted(other for other in known if name.lower() in other.lower())[:5]
    close = close or difflib.get_close_matches(name, known, n=3)
    if close:
        return UserError(f"no {what} named {name!r}; did you mean {', '.join(close)}?")
    listing = f"; there are {', '.join(sorted(known))}" if 0 < len(known) <= 8 else ""
    return UserError(f"no {what} named {name!r}{listing}")
