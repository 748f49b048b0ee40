"""Reading a live cluster once, for a report."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.kube.batching import Batcher
from exporter.kube.client import Client
from exporter.kube.credentials import Credentials
from exporter.kube.decode import rule_for
from exporter.kube.failures import ApiError, Reason
from exporter.kube.feed import Feed
from exporter.kube.informer import Store
from exporter.kube.listing import Item, Kind, narrowed
from exporter.kube.stores import NodeStore, PodStore
from exporter.kube.target import Target

_FIRST_ANSWER = 5.0  # Seconds. /version and a read of one key are instant on a sound server.
_PATIENCE = 60.0
_TRIES = 3


async def survey(
    target: Target, labelling: Labelling, *, only_node: str | None, progress: Callable[[int, int], None]
) -> Ledger:
    """With `only_node`, only that node and its pods; if there is no such node, all nodes and no pods."""
    ledger = Ledger()

    async def find_rule() -> Resize:
        return rule_for(ledger, version)

    nodes, pods = NodeStore(ledger, labelling), PodStore(ledger, find_rule)

    async def load(store: Store[Item], kind: Kind[Item]) -> None:
        def take(items: Sequence[Item]) -> None:
            store.fill(items)
            progress(len(nodes.incoming), len(pods.incoming))

        await store.outdated()
        feed = Feed(client, kind, always_compress=True)
        for tries_left in reversed(range(_TRIES)):
            try:
                await feed.etcd_version(patience=_FIRST_ANSWER)  # Or the list could be from a frozen cache.
                await feed.list(store.begin, take, at_least=0)
                break
            except ApiError as error:
                if error.reason is not Reason.THROTTLED or not tries_left:
                    raise
                await asyncio.sleep(error.retry_after or 1)
        await store.commit()

    async with aclosing(
        Client(target, Credentials(target, patience=_PATIENCE), Batcher(), patience=_PATIENCE)
    ) as client:
        version = await client.version(patience=_FIRST_ANSWER)
        if only_node is None:
            await load(nodes, nodes.kind)
            await load(pods, pods.kind)
            return ledger
        name = only_node.translate({ord(special): f"\\{special}" for special in "\\,="})
        await load(nodes, narrowed(nodes.kind, f"metadata.name={name}"))
        if ledger.nodes:
            await load(pods, narrowed(pods.kind, f"spec.nodeName={name}"))
        else:
            await load(nodes, nodes.kind)
    return ledger
