"""Where pods are in one trial, and what that leaves."""

from collections.abc import Iterator, Sequence

from exporter.accounting.devices import Allocation
from exporter.accounting.stock import Stock
from exporter.placement.nodesets import Nodes
from exporter.placement.room import Room
from exporter.placement.tallies import Counts, Journal, Tally

_NO_DEVICES = Stock((), {}, {})


class State:
    """One that has been branched from must not change any more."""

    def __init__(self, room: Room, usable: Nodes, parent: "State | None" = None) -> None:
        self.room = room
        self.usable = usable  # The nodes that the question allows.
        self.lost: Nodes = 0
        self.journal = Journal()
        self.parent = parent
        self.stocks: dict[int, Stock] = dict(parent.stocks) if parent else {}  # By node. Only ever replaced.
        self.restocked: list[int] = []  # The nodes whose stock has been replaced here, in order.
        self.served: dict[object, tuple[Nodes, int]] = {}  # For the devices filter to remember its work in.
        self.taken: dict[str, Sequence[Allocation]] = dict(parent.taken) if parent else {}  # By pods placed.
        self._counts: dict[Tally, Counts] = {}

    def branch(self) -> "State":
        child = State(self.room.branch(), self.usable, self)
        child.lost = self.lost
        return child

    def dismantle(self) -> Iterator[None]:
        while self._counts:
            self._counts.popitem()
            yield
        yield from self.journal.dismantle()

    def stock(self, node: int) -> Stock:
        return self.stocks.get(node, _NO_DEVICES)

    def restock(self, node: int, stock: Stock) -> None:
        self.stocks[node] = stock
        self.restocked.append(node)

    def counts(self, tally: Tally) -> Counts:
        counts = self._counts.get(tally)
        if counts is None:
            counts = self._counts[tally] = Counts(tally, self.parent.counts(tally) if self.parent else None)
        counts.catch_up(self.journal)
        return counts
