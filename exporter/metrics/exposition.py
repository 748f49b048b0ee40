"""A whole scrape, gzipped, built in steps that are short enough not to hold up the watches."""

import asyncio
from collections.abc import Mapping, Sequence

from prometheus_client import ProcessCollector, generate_latest

from exporter.accounting.ledger import Statement
from exporter.accounting.pools import Pool, Pools
from exporter.accounting.quantity import Amounts
from exporter.live.view import ClusterView
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import CLUSTER_METRICS, POOL_LABELS, node_metrics, pool_metrics
from exporter.metrics.exporter_metrics import EXPORTER_METRICS
from exporter.metrics.node_lines import NodeLines
from exporter.metrics.segments import Segment, gzip_of
from exporter.pacing import paced


class Exposition:
    def __init__(
        self, view: ClusterView, *, kept_labels: Sequence[str], shapes: Mapping[str, Amounts]
    ) -> None:
        self._view = view
        self._node_lines = NodeLines(node_metrics(kept_labels))
        self._pools = Pools()
        self._pool_metrics = pool_metrics(shapes)
        self._exporter = DeclaredCollector(EXPORTER_METRICS, {(): view})
        self._process = ProcessCollector(registry=None)
        self._rendering = asyncio.Lock()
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

    async def _render(self) -> bytes:
        statement = await self._view.statement()
        # Nothing is awaited in between, so the verdict on freshness is about these very figures.
        about_us = Segment(generate_latest(self._exporter) + generate_latest(self._process))
        if statement is None:
            return gzip_of([about_us])
        await paced(self._node_lines.update(statement.accounts))
        # These grow with pools and namespaces, and the library encodes them in one go.
        summaries = await asyncio.to_thread(self._summaries, statement)
        return gzip_of([about_us, *self._node_lines.segments(), Segment(summaries)])

    def _summaries(self, statement: Statement) -> bytes:
        pools: dict[tuple[str, ...], Pool] = {
            (pool.name,): pool for pool in self._pools.of(statement.accounts)
        }
        by_pool = generate_latest(DeclaredCollector(self._pool_metrics, pools, POOL_LABELS))
        return by_pool + generate_latest(DeclaredCollector(CLUSTER_METRICS, {(): statement}))
