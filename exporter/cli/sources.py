"""Getting the cluster that the options name. Imports are late, so that no source pays for another."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import WELL_KNOWN_POOL_KEYS, Labelling
from exporter.api.kinds import Kind
from exporter.auth.target import Target
from exporter.cli.arguments import Command, label_key, option
from exporter.cli.terminal import ProgressLine
from exporter.errors import UserError

_SECTION = "the cluster"


@dataclass(frozen=True)
class ClusterCommand(Command):
    kubeconfig: str | None = option(
        "--kubeconfig",
        metavar="PATH",
        help="default: as kubectl, then in-cluster",
        section=_SECTION,
        one_of="source",
    )
    context: str | None = option(
        "--context", metavar="NAME", help="default: the current context", section=_SECTION
    )
    files: list[str] = option(
        "--from-file",
        repeatable=True,
        metavar="PATH",
        help="a saved cluster, as JSON or YAML; repeatable; - is standard input",
        section=_SECTION,
        one_of="source",
    )
    demo: bool = option(
        "--demo", action="store_true", help="the packaged sample cluster", section=_SECTION, one_of="source"
    )
    pool_keys: list[str] = option(
        "--pool-label",
        repeatable=True,
        type=label_key,
        metavar="KEY",
        help="the label that names a pool; the first of several that is present (default: well-known ones)",
        section=_SECTION,
    )

    def __post_init__(self) -> None:
        if self.context and not self.is_live:
            raise UserError("--context is for a live cluster, not for --demo or --from-file")

    @property
    def is_live(self) -> bool:
        return not (self.demo or self.files)

    @property
    def labelling(self) -> Labelling:
        return Labelling(tuple(self.pool_keys or WELL_KNOWN_POOL_KEYS))

    @cached_property
    def target(self) -> Target:
        from exporter.auth.kubeconfig import find_target

        return find_target(self.kubeconfig, self.context)

    def read(self, kinds: Sequence[Kind]) -> Ledger:
        with ProgressLine() as progress:
            if self.is_live:
                return self._read_live(kinds, progress)
            from exporter.saved.loading import load_demo, load_files

            if self.demo:
                return load_demo(kinds, self.labelling)
            return load_files(self.files, kinds, self.labelling, progress.show)

    def _read_live(self, kinds: Sequence[Kind], progress: ProgressLine) -> Ledger:
        target = self.target
        import asyncio

        import uvloop

        from exporter.live.once import read_once

        loop = uvloop.new_event_loop()
        task = loop.create_task(read_once(target, kinds, self.labelling, progress.show))
        usual = signal.getsignal(signal.SIGINT)
        loop.add_signal_handler(signal.SIGINT, task.cancel)  # So that a credential plugin is ended too.
        try:
            return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            signal.signal(signal.SIGINT, usual)
