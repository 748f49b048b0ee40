"""Reading a live cluster once, for a report."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from typing import Any

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.api.failures import ApiError, Reason
from exporter.api.kinds import Kind
from exporter.api.usage import Usage
from exporter.auth.credentials import Credentials
from exporter.auth.target import Target
from exporter.live.batching import Batcher
from exporter.live.client import Client
from exporter.live.feed import Feed
from exporter.live.store import Store
from exporter.live.usage import with_usage

_FIRST_ANSWER = 5.0  # Seconds. /version and a read of one key are instant on a sound server.
_PATIENCE = 60.0
_TRIES = 3


class Reader:
    def __init__(
        self, target: Target, labelling: Labelling, on_progress: Callable[[dict[str, int]], None]
    ) -> None:
        self._target = target
        self._labelling = labelling
        self._on_progress = on_progress
        self._credentials = Credentials(target, patience=_PATIENCE)

    def _connect(self) -> aclosing[Client]:
        return aclosing(Client(self._target, self._credentials, Batcher(), patience=_PATIENCE))

    async def read(self, kinds: Sequence[Kind]) -> Ledger:
        """An optional kind that is forbidden or not served gets no table."""
        ledger = Ledger()
        stores = [Store(kind, ledger, self._labelling) for kind in kinds]

        async def load(store: Store) -> None:
            def take(items: Sequence[Any]) -> None:
                store.fill(items)
                self._on_progress(
                    {other.kind.resource: len(other.incoming) for other in stores if other.kind.required}
                )

            async with self._connect() as client:
                if await _list(Feed(client, store.kind, always_compress=True), store, take):
                    await store.commit()

        async with self._connect() as client:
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

    async def read_with_usage(self, kinds: Sequence[Kind], node: str | None) -> tuple[Ledger, Usage]:
        async with self._connect() as client:
            return await with_usage(client, self.read(kinds), node)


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
