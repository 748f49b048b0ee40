"""Getting the cluster that the options name. Imports are late, so that no source pays for another."""

import signal
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import WELL_KNOWN_POOL_KEYS, Labelling
from exporter.api.kinds import Kind
from exporter.api.usage import Usage
from exporter.auth.target import Target
from exporter.cli.arguments import Command, label_key, option
from exporter.cli.terminal import ProgressLine, warn
from exporter.errors import UserError

if TYPE_CHECKING:
    from exporter.live.once import Reader

T = TypeVar("T")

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
        nargs="+",
        metavar="PATH",
        help="a saved cluster: JSON or YAML files, which may be .gz, or folders; - is standard input",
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
        if self.is_live:
            return self._read_live(lambda reader: reader.read(kinds))
        from exporter.saved.loading import load_demo, load_files

        if self.demo:
            return load_demo(kinds, self.labelling)
        gaps: list[str] = []
        with ProgressLine() as progress:
            ledger = load_files(self.files, kinds, self.labelling, progress.show, gaps.append)
        for gap in gaps:
            warn(gap)
        return ledger

    def read_with_usage(self, kinds: Sequence[Kind], node: str | None = None) -> tuple[Ledger, Usage]:
        """With the use of every node, or of one node and its pods, where the cluster tells it."""
        if self.is_live:
            return self._read_live(lambda reader: reader.read_with_usage(kinds, node))
        return self.read(kinds), Usage()

    def _read_live(self, read: "Callable[[Reader], Coroutine[None, None, T]]") -> T:
        target = self.target
        import asyncio

        import uvloop

        from exporter.live.once import Reader

        loop, progress = uvloop.new_event_loop(), ProgressLine()
        task = loop.create_task(read(Reader(target, self.labelling, progress.show)))
        usual = signal.getsignal(signal.SIGINT)
        loop.add_signal_handler(signal.SIGINT, task.cancel)  # So that a credential plugin is ended too.
        try:
            with progress:
                return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            signal.signal(signal.SIGINT, usual)
