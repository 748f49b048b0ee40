"""Following a live cluster, with an informer for each kind."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.api.failures import ApiError
from exporter.api.kinds import Kind
from exporter.auth.credentials import Credentials
from exporter.auth.target import Target
from exporter.live.client import Client
from exporter.live.feed import Feed
from exporter.live.health import Health
from exporter.live.informer import SHORTEST_TIMEOUT, Informer
from exporter.live.store import Store
from exporter.live.view import ClusterView

_PATIENCE = 1.25  # In watch timeouts: how long a list or a credential plugin may stay silent.
_ASK_VERSION_AGAIN = 5.0  # Seconds, after a failure.


class Follower:
    def __init__(
        self,
        target: Target,
        kinds: Sequence[Kind],
        labelling: Labelling,
        *,
        watch_timeout: int,
        max_staleness: int,
    ) -> None:
        watch_timeout = max(watch_timeout, SHORTEST_TIMEOUT)
        health = {
            kind.resource: Health(
                watch_timeout=watch_timeout, max_staleness=max_staleness, required=kind.required
            )
            for kind in kinds
        }
        self.view = ClusterView(Ledger(), health)
        self._stores = [Store(kind, self.view.ledger, labelling) for kind in kinds]
        self._target = target
        self._watch_timeout = watch_timeout

    async def run(self) -> None:
        """Keep the view current. This ends only by being cancelled or by a bug, which it raises."""
        patience = self._watch_timeout * _PATIENCE
        credentials = Credentials(self._target, patience=patience)
        async with AsyncExitStack() as stack, asyncio.TaskGroup() as group:

            async def connect() -> Client:
                client = Client(self._target, credentials, self.view.batcher, patience=patience)
                return await stack.enter_async_context(aclosing(client))

            group.create_task(self._follow_version(await connect()))
            for required in (True, False):
                for store in self._stores:
                    if store.kind.required is required:
                        feed, health = (
                            Feed(await connect(), store.kind),
                            self.view.health[store.kind.resource],
                        )
                        group.create_task(
                            Informer(feed, store, health, watch_timeout=self._watch_timeout).run()
                        )
                while not self.view.usable:  # noqa: ASYNC110  # The other kinds must not delay the first sync.
                    await asyncio.sleep(0.05)

    async def _follow_version(self, client: Client) -> None:
        while True:
            try:
                self.view.ledger.server_version = await client.version(patience=self._watch_timeout / 2)
                await asyncio.sleep(self._watch_timeout / 2)
            except ApiError:  # The informers report whatever is wrong with the server.
                await asyncio.sleep(min(_ASK_VERSION_AGAIN, self._watch_timeout))
