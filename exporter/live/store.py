"""How the listed and watched objects of one kind reach the ledger."""

from collections.abc import Iterable
from typing import Any

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.api.kinds import Kind
from exporter.api.messages import key_of
from exporter.pacing import paced


class Store:
    def __init__(self, kind: Kind, ledger: Ledger, labelling: Labelling) -> None:
        self.kind = kind
        self._ledger = ledger
        self._labelling = labelling
        self.begin()

    def begin(self) -> None:
        """Start an empty replacement, dropping any that is unfinished."""
        self.incoming = self._ledger.successor(self.kind.resource)

    def fill(self, items: Iterable[Any]) -> None:
        put, decode = self.incoming.put, self.kind.decode
        for item in items:
            put(key_of(item.metadata), decode(item, self._labelling))

    async def commit(self) -> None:
        """Swap the replacement in, whole."""
        if (old := self._ledger.replace(self.kind.resource, self.incoming)) is not None:
            await paced(old.dismantle())

    def apply(self, item: Any, *, deleted: bool) -> None:
        key = key_of(item.metadata)
        self._ledger.tables[self.kind.resource].put(
            key, None if deleted else self.kind.decode(item, self._labelling)
        )
