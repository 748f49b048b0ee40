"""What a filter makes of one pod: checks, each with the reason for its refusals, and doubts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exporter.placement.nodesets import Nodes
from exporter.placement.state import State
from exporter.placement.tallies import Tally, Topic


class Doubt(NamedTuple):
    """Something that cannot be judged, as a predicate of the pod."""

    text: str


class Fixed(NamedTuple):
    """A check that no trial can change."""

    reason: str
    nodes: Nodes  # Those that pass.


class Changing:
    """A check that depends on where other pods are."""

    __slots__ = ("reason", "topics")
    reason: str
    topics: Sequence[Topic]  # Of the pods that bear on it.

    def passing(self, state: State) -> Nodes:
        raise NotImplementedError

    def havens(self, state: State) -> Sequence[Nodes]:
        """Sets of nodes, of which one always passes, less those that arriving pods may bar.

        This proves that a pod can move without trying it. Empty if there is no such promise.
        """
        return ()

    def barred_by(self, arrivals: Mapping[Topic, int]) -> int:
        """The most nodes of a haven that so many pods of each topic could take away."""
        return 0


class KeepApart(Changing):
    """Refuses the domains in which a tally has any pod."""

    __slots__ = ("_everywhere", "_tally")

    def __init__(self, reason: str, tally: Tally, everywhere: Nodes) -> None:
        self.reason, self.topics = reason, [tally.criteria.topic]
        self._tally = tally
        self._everywhere = everywhere

    def passing(self, state: State) -> Nodes:
        return self._everywhere ^ state.counts(self._tally).occupied

    def havens(self, state: State) -> Sequence[Nodes]:
        return [self.passing(state)] if self._tally.topology.is_per_node else ()

    def barred_by(self, arrivals: Mapping[Topic, int]) -> int:
        return arrivals.get(self._tally.criteria.topic, 0)


Finding = Fixed | Changing | Doubt
