"""A whole scrape, gzipped, built in steps that are short enough not to hold up the watches."""

import asyncio
import logging
from collections.abc import Mapping, Sequence

from prometheus_client import ProcessCollector, generate_latest

from exporter.accounting.accounts import Account
from exporter.accounting.ledger import Statement
from exporter.accounting.pools import Pools
from exporter.accounting.quantity import Amounts
from exporter.live.view import ClusterView
from exporter.metrics.cached_lines import CachedLines
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import (
    CLUSTER_METRICS,
    NAMESPACE_METRICS,
    NODE_LABELS,
    POOL_LABELS,
    node_metrics,
    pool_metrics,
)
from exporter.metrics.exporter_metrics import EXPORTER_METRICS
from exporter.metrics.passes import NODE_STRANDED, PASS_METRICS, ZONE_STRANDED, Pass, Passes
from exporter.metrics.segments import Segment, gzip_of
from exporter.pacing import paced

log = logging.getLogger(__name__)


class Exposition:
    def __init__(
        self,
        view: ClusterView,
        *,
        kept_labels: Sequence[str],
        shapes: Mapping[str, Amounts],
        passes: Passes | None = None,
    ) -> None:
        self._view = view
        self._passes = passes
        self._nodes = CachedLines(
            node_metrics(kept_labels),
            NODE_LABELS,
            lambda account: (account.node.name, account.node.pool),
            Account.differs_only_in_totals,
        )
        self._node_losses = CachedLines([NODE_STRANDED], NODE_LABELS, lambda found: (found.place, found.pool))
        self._zone_losses = CachedLines(
            [ZONE_STRANDED], ("zone", "pool"), lambda found: (found.place, found.pool)
        )
        self._pools = Pools()
        self._pool_lines = CachedLines(pool_metrics(shapes), POOL_LABELS, lambda pool: (pool.name,))
        self._namespaces = CachedLines(NAMESPACE_METRICS, ("namespace",), lambda account: (account.name,))
        self._exporter = DeclaredCollector(EXPORTER_METRICS, {(): view})
        self._process = ProcessCollector(registry=None)
        self._rendering = asyncio.Lock()
        self._withheld: set[str] = set()
        self._started = 0
        self._latest = (0, b"")

    async def scrape(self) -> bytes:
        """A body no older than this call. Scrapers that wait together share one."""
        needed = self._started + 1
        async with self._rendering:
            if self._latest[0] < needed:
                self._started += 1
                self._latest = self._started, await self._render()
            return self._latest[1]

    async def give_way(self) -> None:
        """For work in the background: let all else run, and wait for any scrape that is being made."""
        await asyncio.sleep(0)
        async with self._rendering:
            pass

    async def _render(self) -> bytes:
        statement = await self._view.statement()
        # Nothing is awaited in between, so the verdict on freshness is about these very figures.
        segments = [Segment(generate_latest(self._exporter) + generate_latest(self._process))]
        if statement is None:
            return gzip_of(segments)
        self._log_withheld(statement.devices.catalogue.withheld)
        await paced(self._nodes.update(statement.accounts))
        await paced(self._pool_lines.update(self._pools.of(statement.accounts)))
        await paced(self._namespaces.update(statement.namespaces))
        pending = Segment(generate_latest(DeclaredCollector(CLUSTER_METRICS, {(): statement})))
        segments += [
            *self._nodes.segments(),
            *self._pool_lines.segments(),
            pending,
            *self._namespaces.segments(),
        ]
        if self._passes and self._passes.latest:
            segments += await self._losses(self._passes.latest, statement)
        return gzip_of(segments)

    def _log_withheld(self, classes: Mapping[str, str]) -> None:
        for name in classes.keys() - self._withheld:
            log.warning("a device class is not counted", extra={"class": name, "error": classes[name]})
        self._withheld = set(classes)

    async def _losses(self, latest: Pass, statement: Statement) -> list[Segment]:
        still_there = {name: found for name, found in latest.nodes.items() if name in statement.accounts}
        await paced(self._node_losses.update(still_there))
        await paced(self._zone_losses.update(latest.zones))
        about = Segment(generate_latest(DeclaredCollector(PASS_METRICS, {(): latest})))
        return [*self._node_losses.segments(), *self._zone_losses.segments(), about]
