"""Following a live cluster with two informers."""

import asyncio
from contextlib import aclosing

from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.kube.cache import Cache
from exporter.kube.client import Client
from exporter.kube.decode import rule_for
from exporter.kube.health import Health
from exporter.kube.informer import Informer
from exporter.kube.stores import NodeStore, PodStore
from exporter.kube.target import Target

# As multiples of the watch timeout: when a silent request is dropped, and when contact lapses regardless.
_PATIENCE = 1.25
_SILENCE_LIMIT = 1.4


def new_health(*, watch_timeout: int, max_staleness: float) -> dict[str, Health]:
    return {kind: Health(watch_timeout * _SILENCE_LIMIT, max_staleness) for kind in ("nodes", "pods")}


async def follow(target: Target, cache: Cache, *, labelling: Labelling, watch_timeout: int) -> None:
    """Keep the ledger current. This ends only by being cancelled or by a bug, which it raises."""
    ledger, health, batcher = cache.ledger, cache.health, cache.batcher

    async def find_rule() -> Resize:
        version = await client.version()
        while version is None and not health["nodes"].synced:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return rule_for(ledger, version)

    async with (
        aclosing(Client(target, batcher, patience=watch_timeout * _PATIENCE)) as client,
        asyncio.TaskGroup() as group,
    ):
        nodes, pods = NodeStore(ledger, labelling), PodStore(ledger, find_rule)
        group.create_task(Informer(client, nodes, health["nodes"], watch_timeout=watch_timeout).run())
        group.create_task(Informer(client, pods, health["pods"], watch_timeout=watch_timeout).run())
