"""Where pods are in one trial, and what that leaves."""

from exporter.placement.nodesets import Nodes
from exporter.placement.room import Room
from exporter.placement.tallies import Counts, Journal, Tally


class State:
    """One that has been branched from must not change any more."""

    def __init__(self, room: Room, usable: Nodes, parent: "State | None" = None) -> None:
        self.room = room
        self.usable = usable  # The nodes that the question allows.
        self.lost: Nodes = 0
        self.journal = Journal()
        self._parent = parent
        self._counts: dict[Tally, Counts] = {}

    def branch(self) -> "State":
        child = State(self.room.branch(), self.usable, self)
        child.lost = self.lost
        return child

    def counts(self, tally: Tally) -> Counts:
        counts = self._counts.get(tally)
        if counts is None:
            counts = self._counts[tally] = Counts(tally, self._parent.counts(tally) if self._parent else None)
        counts.catch_up(self.journal)
        return counts
