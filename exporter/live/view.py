"""What the endpoints see: the ledger, and how far each kind in it can be believed."""

import asyncio
from collections.abc import Mapping

from exporter.accounting.ledger import Ledger, Statement
from exporter.live.batching import Batcher
from exporter.live.health import Health

_PLACES_PER_STEP = 100


class ClusterView:
    def __init__(self, ledger: Ledger, health: Mapping[str, Health]) -> None:
        self.ledger = ledger
        self.health = health  # By resource. A saved cluster has no informers, and is always up.
        self.batcher = Batcher()

    @property
    def up(self) -> bool:
        return all(health.up for health in self.health.values() if health.required)

    @property
    def usable(self) -> bool:
        return all(health.usable for health in self.health.values() if health.required)

    @property
    def has_tried_all(self) -> bool:
        """Whether every kind has been listed, or has failed to be."""
        return all(health.lists or health.failing for health in self.health.values())

    async def statement(self) -> Statement | None:
        """With all that has arrived by now, or None while blind. `up` then speaks of the same instant."""
        await self.batcher.hurry()
        # Work off a backlog in steps. The bound keeps a storm of events from holding the caller for ever.
        for _ in range(3 * len(self.ledger.nodes) // _PLACES_PER_STEP):
            if self.ledger.settle(_PLACES_PER_STEP, self._doubtful()):
                break
            await asyncio.sleep(0)
        return self.ledger.statement(self._doubtful()) if self.usable else None

    def _doubtful(self) -> list[str]:
        """While `up` vouches for every figure, a kind is left out as soon as it is too old for that."""
        up = self.up
        return [name for name, health in self.health.items() if not (health.fresh if up else health.usable)]
