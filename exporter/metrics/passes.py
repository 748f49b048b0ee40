"""The placement metrics, and the passes in the background that work them out."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from exporter.accounting.ledger import Statement
from exporter.api.constraints import decode_constraints
from exporter.live.view import ClusterView
from exporter.metrics.declarations import Declaration, Sample
from exporter.placement.cluster import Cluster
from exporter.placement.losses import Losses
from exporter.placement.steps import Steps
from exporter.placement.stranding import Stranded, by_node, by_zone

_SHARE_OF_A_CORE = 0.02
_SLICE_SECONDS = 0.002
_POLL_SECONDS = 0.2


class Pass(NamedTuple):
    nodes: Mapping[str, Stranded]
    zones: Mapping[tuple[str, str], Stranded]
    timestamp: float
    seconds: float


def _by_reason(stranded: Stranded) -> list[Sample]:
    return [((reason.value,), pods) for reason, pods in stranded.by_reason.items()]


NODE_STRANDED: Declaration[Stranded] = Declaration(
    "headroom_node_stranded_pods",
    "The node's pods that would find no node if it were lost.",
    ("reason",),
    _by_reason,
)
ZONE_STRANDED: Declaration[Stranded] = Declaration(
    "headroom_zone_stranded_pods",
    "The pods in this pool that would find no node if the whole zone were lost.",
    ("reason",),
    _by_reason,
)
PASS_METRICS: list[Declaration[Pass]] = [
    Declaration(
        "headroom_placement_timestamp_seconds",
        "The instant that the stranded pods are about.",
        (),
        lambda done: [((), done.timestamp)],
    ),
    Declaration(
        "headroom_placement_duration_seconds",
        "How long it took to work them out.",
        (),
        lambda done: [((), done.seconds)],
    ),
]


def _strand_everything(statement: Statement) -> Steps[tuple[dict[str, Stranded], list[Stranded]]]:
    cluster = Cluster(statement, decode_constraints)
    yield from cluster.prepare()
    losses = Losses(cluster)
    nodes = yield from by_node(cluster, losses, cluster.index.numbers)
    zones = yield from by_zone(cluster, losses)
    yield from cluster.dismantle()
    return nodes, zones


class Passes:
    def __init__(self, view: ClusterView, *, interval: int) -> None:
        self.latest: Pass | None = None
        self._view = view
        self._interval = interval

    async def run(self, give_way: Callable[[], Awaitable[None]]) -> None:
        """For ever. `give_way` returns when nothing more urgent is to be done."""
        while True:
            statement = await self._view.statement() if self._view.up and self._view.has_tried_all else None
            if statement is None:
                await self._rest(_POLL_SECONDS)
                continue
            timestamp, started = time.time(), time.monotonic()
            steps, worked = _strand_everything(statement), 0.0
            del statement  # It would keep the pods of an old list alive while we rest.
            try:
                while True:
                    worked += _work_a_slice(steps)
                    await give_way()
            except StopIteration as stop:
                nodes, zones = stop.value
            by_key = {(found.place, found.pool): found for found in zones}
            self.latest = Pass(nodes, by_key, timestamp, time.monotonic() - started)
            await self._rest(max(self._interval, worked / _SHARE_OF_A_CORE - worked))

    async def _rest(self, seconds: float) -> None:
        """Figures from before a spell of blindness must not come back with the others."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if self.latest and not self._view.usable:
                self.latest = None
                return
            await asyncio.sleep(min(left, 1))


def _work_a_slice(steps: Steps[object]) -> float:
    started = time.monotonic()
    while (elapsed := time.monotonic() - started) < _SLICE_SECONDS:
        next(steps)
    return elapsed
