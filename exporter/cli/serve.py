"""`kube-headroom serve`."""

import gc
import os
import re
import signal
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from exporter.accounting.nodes import Labelling
from exporter.accounting.quantity import Amounts
from exporter.accounting.shapes import parse_shape
from exporter.api.kinds import KINDS, PLACEMENT_KINDS
from exporter.cli.arguments import NAME, label_key, option, whole_number
from exporter.cli.sources import ClusterCommand
from exporter.errors import UserError


def _named_shape(text: str) -> tuple[str, Amounts]:
    name, _, shape = text.partition(":")
    if not shape or not re.fullmatch(NAME, name, re.ASCII):
        raise ValueError(f"{text!r} is not NAME:SHAPE, as in large:cpu=2,memory=4Gi")
    return name, parse_shape(shape)


def _address(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([^\]]+)\]|([^:\[\]]*)):([0-9]{1,5})", text)
    if match is None or int(match[3]) > 65535:
        raise ValueError(f"{text!r} is not HOST:PORT, [IPV6]:PORT or :PORT")
    return match[1] or match[2], int(match[3])


@dataclass(frozen=True)
class Serve(ClusterCommand):
    name = "serve"
    summary = "serve /metrics for Prometheus"

    node_labels: list[str] = option(
        "--node-label",
        repeatable=True,
        type=label_key,
        metavar="KEY",
        help="add this node label to headroom_node_info; repeatable",
    )
    shapes: list[tuple[str, Amounts]] = option(
        "--shape",
        repeatable=True,
        type=_named_shape,
        metavar="NAME:cpu=2,memory=4Gi",
        help="a pod size for headroom_pool_fits; repeatable",
    )
    watch_timeout: int = option(
        "--watch-timeout",
        type=whole_number(1),
        default=60,
        metavar="SECONDS",
        help="while up, no figure is older than 1.5 times this (default: %(default)s)",
    )
    max_staleness: int = option(
        "--max-staleness",
        type=whole_number(0),
        default=300,
        metavar="SECONDS",
        help="out of contact for longer, cluster series are withheld (default: %(default)s)",
    )
    placement_interval: int = option(
        "--placement-interval",
        type=whole_number(0),
        default=60,
        metavar="SECONDS",
        help="the least time between passes that find stranded pods; 0 for none (default: %(default)s)",
    )
    address: tuple[str, int] = option(
        "--web.listen-address",
        type=_address,
        default="127.0.0.1:10180",
        metavar="HOST:PORT",
        help=":PORT listens on every address, IPv6 too (default: %(default)s)",
    )
    web_config: Path | None = option(
        "--web.config.file", type=Path, metavar="PATH", help="TLS and authentication"
    )
    log_level: str = option(
        "--log.level", choices=("debug", "info", "warn", "error"), default="info", help="default: %(default)s"
    )
    log_format: str = option(
        "--log.format", choices=("logfmt", "json"), default="logfmt", help="default: %(default)s"
    )

    @property
    def labelling(self) -> Labelling:
        return super().labelling._replace(kept=tuple(dict.fromkeys(self.node_labels)))

    def run(self) -> int:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: os._exit(0))  # Until the server takes the signal over.
        shapes = dict(self.shapes)
        if len(shapes) < len(self.shapes):
            raise UserError("two --shape options have the same name")
        origin = self._origin()
        # Late, so that the reports do not pay for the HTTP libraries.
        import uvloop

        from exporter import logs
        from exporter.live.follow import Follower
        from exporter.live.view import ClusterView
        from exporter.metrics.exposition import Exposition
        from exporter.metrics.passes import Passes
        from exporter.web.app import make_app
        from exporter.web.guard import Guard
        from exporter.web.server import Work, run_server

        guard = Guard(self.web_config)
        unwanted = [] if self.placement_interval else PLACEMENT_KINDS
        kinds = [kind for kind in KINDS if kind.watched and kind not in unwanted]
        works: list[Work] = []
        if self.is_live:
            follower = Follower(
                self.target,
                kinds,
                self.labelling,
                watch_timeout=self.watch_timeout,
                max_staleness=self.max_staleness,
            )
            view = follower.view
            works.append(follower.run)
        else:
            view = ClusterView(self.read(kinds), {})
        passes = Passes(view, interval=self.placement_interval)
        exposition = Exposition(view, kept_labels=self.labelling.kept, shapes=shapes, passes=passes)
        if self.placement_interval:
            works.append(partial(passes.run, exposition.give_way))
        app = make_app(view, exposition, guard, origin=origin)
        gc.freeze()
        with logs.writing(self.log_level, self.log_format):
            return uvloop.new_event_loop().run_until_complete(
                run_server(app, guard, self.address, works, origin)
            )

    def _origin(self) -> str:
        if self.is_live:
            return self.target.server
        return "the sample cluster" if self.demo else ", ".join(self.files)
