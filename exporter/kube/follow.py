"""Following a live cluster with two informers."""

import asyncio
from contextlib import aclosing

from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.kube.cache import Cache
from exporter.kube.client import Client
from exporter.kube.credentials import Credentials
from exporter.kube.decode import rule_for
from exporter.kube.feed import Feed
from exporter.kube.health import Health
from exporter.kube.informer import Informer
from exporter.kube.stores import NodeStore, PodStore
from exporter.kube.target import Target

_PATIENCE = 1.25  # In watch timeouts: how long a list or a credential plugin may stay silent.


def new_health(*, watch_timeout: int, max_staleness: float) -> dict[str, Health]:
    return {
        kind: Health(watch_timeout=watch_timeout, max_staleness=max_staleness) for kind in ("nodes", "pods")
    }


async def follow(target: Target, cache: Cache, *, labelling: Labelling, watch_timeout: int) -> None:
    """Keep the ledger current. This ends only by being cancelled or by a bug, which it raises."""
    ledger, health, batcher = cache.ledger, cache.health, cache.batcher

    patience = watch_timeout * _PATIENCE
    credentials = Credentials(target, patience=patience)

    async def find_rule() -> Resize:
        version = await pod_client.version(patience=1 + watch_timeout / 2)
        while version is None and not health["nodes"].lists:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return rule_for(ledger, version)

    async with (
        aclosing(Client(target, credentials, batcher, patience=patience)) as node_client,
        aclosing(Client(target, credentials, batcher, patience=patience)) as pod_client,
        asyncio.TaskGroup() as group,
    ):
        nodes, pods = NodeStore(ledger, labelling), PodStore(ledger, find_rule)
        node_feed, pod_feed = Feed(node_client, nodes.kind), Feed(pod_client, pods.kind)
        group.create_task(Informer(node_feed, nodes, health["nodes"], watch_timeout=watch_timeout).run())
        group.create_task(Informer(pod_feed, pods, health["pods"], watch_timeout=watch_timeout).run())
