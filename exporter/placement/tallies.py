"""Counts of pods by topology domain, for the filters that depend on where other pods are.

Placing or removing a pod only writes a line in a journal, under each of the pod's topics. A count catches
up with its topics when it is read, so one that nobody reads costs nothing.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exporter.accounting.selectors import Selector, selects
from exporter.placement.constraints import Constraints
from exporter.placement.nodesets import Nodes, Topology

Topic = Hashable  # A namespace's name, EVERY_POD, or whatever else a filter has pods announce.

EVERY_POD: Topic = None


class Move(NamedTuple):
    pod: Constraints
    node: int
    sign: int  # 1 when it arrives, and -1 when it leaves.


class Criteria(NamedTuple):
    """Which pods count."""

    topic: Topic
    selector: Selector = ()
    namespaces: frozenset[str] | None = None  # Only with the topic EVERY_POD.
    terminating: bool = True
    nominated: bool = True

    def met_by(self, pod: Constraints) -> bool:
        if (pod.terminating and not self.terminating) or (pod.nominated and not self.nominated):
            return False
        return (self.namespaces is None or pod.namespace in self.namespaces) and selects(
            self.selector, pod.labels
        )


@dataclass(frozen=True, eq=False, slots=True)
class Tally:
    """Made by `Scene.tally`, so that equal ones are one and the same."""

    criteria: Criteria
    topology: Topology
    among: Nodes
    label: tuple[str, str] | None  # One that every pod which counts must have.


class Journal:
    def __init__(self) -> None:
        self._moves: dict[Topic, list[Move]] = {}
        self._by_label: dict[tuple[Topic, str], tuple[int, dict[str | None, list[Move]]]] = {}

    def write(self, topics: Sequence[Topic], move: Move) -> None:
        for topic in topics:
            self._moves.setdefault(topic, []).append(move)

    def dismantle(self) -> Iterator[None]:
        self._moves.pop(EVERY_POD, None)  # So that the moves go with their namespaces, a few at a time.
        for index in (self._by_label, self._moves):
            while index:
                index.popitem()
                yield

    def read(self, topic: Topic, label: tuple[str, str] | None) -> Sequence[Move]:
        """Sorting by label spares each workload a walk over all the others in its namespace."""
        moves = self._moves.get(topic, ())
        if label is None or not moves:
            return moves
        key, value = label
        done, by_value = self._by_label.get((topic, key)) or (0, {})
        if done < len(moves):
            for move in moves[done:]:
                by_value.setdefault(move.pod.labels.get(key), []).append(move)
            self._by_label[topic, key] = len(moves), by_value
        return by_value.get(value, ())


class Counts:
    """A tally's figures in one state."""

    __slots__ = ("_by_domain", "_read", "_tally", "by_count", "span")

    def __init__(self, tally: Tally, parent: "Counts | None") -> None:
        self._tally = tally
        self._read = 0
        self.span: Nodes = parent.span if parent else tally.topology.touched(tally.among)[0]
        self._by_domain: dict[str, int] = dict(parent._by_domain) if parent else {}
        self.by_count: dict[int, Nodes] = (
            dict(parent.by_count) if parent else {}
        )  # Nodes, by their domain's pods.
        if self.span and not parent:
            self.by_count[0] = self.span

    @property
    def occupied(self) -> Nodes:
        return self.span ^ self.by_count.get(0, 0)

    def catch_up(self, journal: Journal) -> None:
        tally = self._tally
        moves = journal.read(tally.criteria.topic, tally.label)
        for pod, node, sign in moves[self._read :]:
            domain = tally.topology.values[node]
            if domain is not None and tally.among >> node & 1 and tally.criteria.met_by(pod):
                self._add(domain, sign)
        self._read = len(moves)

    def _add(self, domain: str, sign: int) -> None:
        nodes, before = self._tally.topology.domains[domain], self._by_domain.get(domain, 0)
        self._by_domain[domain] = before + sign
        self.by_count[before + sign] = self.by_count.get(before + sign, 0) | nodes
        self.by_count[before] ^= nodes
        if not self.by_count[before]:
            del self.by_count[before]
