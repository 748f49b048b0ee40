"""The state that the informers keep and the endpoints read."""

from collections.abc import Mapping

from exporter.accounting.ledger import Ledger
from exporter.kube.batching import Batcher
from exporter.kube.health import Health


class Cache:
    def __init__(self, ledger: Ledger, health: Mapping[str, Health]) -> None:
        self.ledger = ledger
        self.health = health  # By kind. A saved cluster has no informers, and is always up.
        self.batcher = Batcher()

    @property
    def up(self) -> bool:
        return all(own.up for own in self.health.values())

    @property
    def usable(self) -> bool:
        return all(own.usable for own in self.health.values())
