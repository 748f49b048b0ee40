"""A whole scrape, gzipped, built in steps that are short enough not to hold up the watches."""

import asyncio
from collections.abc import Mapping, Sequence

from prometheus_client import ProcessCollector, generate_latest

from exporter.accounting.ledger import Statement
from exporter.accounting.pools import Pool, Pools
from exporter.accounting.quantity import Amounts
from exporter.kube.cache import Cache
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import CLUSTER_METRICS, POOL_LABELS, node_metrics, pool_metrics
from exporter.metrics.node_lines import NodeLines
from exporter.metrics.own import OWN_METRICS
from exporter.metrics.segments import Segment, gzip_of
from exporter.pacing import paced

_PLACES_PER_STEP = 100


class Exposition:
    def __init__(self, cache: Cache, *, kept_labels: Sequence[str], shapes: Mapping[str, Amounts]) -> None:
        self._cache = cache
        self._node_lines = NodeLines(node_metrics(kept_labels))
        self._pools = Pools()
        self._pool_metrics = pool_metrics(shapes)
        self._own = DeclaredCollector(OWN_METRICS, {(): cache})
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
        cache = self._cache
        await cache.batcher.flush()
        # Work off a backlog in steps. The bound keeps a storm of events from holding the scrape for ever.
        for _ in range(2 * len(cache.ledger.nodes) // _PLACES_PER_STEP):
            if cache.ledger.settle(_PLACES_PER_STEP):
                break
            await asyncio.sleep(0)
        # The verdict on freshness and the figures that it is about are taken in the same instant.
        own = generate_latest(self._own) + generate_latest(self._process)
        statement = cache.ledger.statement() if cache.usable else None
        if statement is None:
            return gzip_of([Segment(own)])
        await paced(self._node_lines.update(statement.accounts))
        # These grow with pools and namespaces, and the library encodes them in one go.
        summaries = await asyncio.to_thread(self._summaries, statement)
        return gzip_of([Segment(own), *self._node_lines.segments(), Segment(summaries)])

    def _summaries(self, statement: Statement) -> bytes:
        pools: dict[tuple[str, ...], Pool] = {(own.name,): own for own in self._pools.of(statement.accounts)}
        by_pool = generate_latest(DeclaredCollector(self._pool_metrics, pools, POOL_LABELS))
        return by_pool + generate_latest(DeclaredCollector(CLUSTER_METRICS, {(): statement}))
