"""Reading a live cluster once, for a report."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from typing import Any

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.api.failures import ApiError, Reason
from exporter.api.kinds import Kind
from exporter.auth.credentials import Credentials
from exporter.auth.target import Target
from exporter.live.batching import Batcher
from exporter.live.client import Client
from exporter.live.feed import Feed
from exporter.live.store import Store

_FIRST_ANSWER = 5.0  # Seconds. /version and a read of one key are instant on a sound server.
_PATIENCE = 60.0
_TRIES = 3


async def read_once(
    target: Target, kinds: Sequence[Kind], labelling: Labelling, on_progress: Callable[[dict[str, int]], None]
) -> Ledger:
    """An optional kind that is forbidden or not served gets no table."""
    ledger = Ledger()
    credentials = Credentials(target, patience=_PATIENCE)
    stores = [Store(kind, ledger, labelling) for kind in kinds]

    def connect() -> aclosing[Client]:
        return aclosing(Client(target, credentials, Batcher(), patience=_PATIENCE))

    async def load(store: Store) -> None:
        def take(items: Sequence[Any]) -> None:
            store.fill(items)
            on_progress({other.kind.resource: len(other.incoming) for other in stores if other.kind.required})

        async with connect() as client:
            if await _list(Feed(client, store.kind, always_compress=True), store, take):
                await store.commit()

    async with connect() as client:
        ledger.server_version = await client.version(patience=_FIRST_ANSWER)
    tasks = [asyncio.create_task(load(store)) for store in stores]
    try:
        for task in tasks:  # In order, so that the same fault always gives the same message.
            await task
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return ledger


async def _list(feed: Feed, store: Store, take: Callable[[Sequence[Any]], None], tries: int = _TRIES) -> bool:
    try:
        await feed.etcd_version(patience=_FIRST_ANSWER)  # Or the list could be from a frozen cache.
        await feed.list(store.begin, take, at_least=0)
    except ApiError as error:
        if error.is_refusal and not store.kind.required:
            return False
        if error.reason is not Reason.THROTTLED or tries == 1:
            raise
        await asyncio.sleep(error.retry_after or 1)
        return await _list(feed, store, take, tries - 1)
    return True
