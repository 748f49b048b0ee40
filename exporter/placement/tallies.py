"""Counts of pods by topology domain, for the filters that depend on where other pods are.

Placing or removing a pod only writes a line in a journal, under each of the pod's topics. A count catches
up with its topics when it is read, so one that nobody reads costs nothing.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exporter.accounting.selectors import Selector, selects
from exporter.placement.constraints import Constraints
from exporter.placement.nodesets import Domains, Nodes, Topology, union

Topic = Hashable  # A namespace's name, EVERY_POD, or whatever else a filter has pods announce.

EVERY_POD: Topic = None


class Move(NamedTuple):
    """Of pods that have the same constraints."""

    pod: Constraints
    nodes: Sequence[int]  # One for each pod.
    sign: int  # 1 when they arrive, and -1 when they leave.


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
        self._moves: defaultdict[Topic, list[Move]] = defaultdict(list)
        self._by_label: dict[tuple[Topic, str], tuple[int, dict[str | None, list[Move]]]] = {}

    def write(self, topics: Sequence[Topic], move: Move) -> None:
        for topic in topics:
            self._moves[topic].append(move)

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

    __slots__ = ("_read", "_tally", "by_count")

    def __init__(self, tally: Tally, parent: "Counts | None") -> None:
        self._tally = tally
        self._read = 0
        self.by_count: dict[int, Domains] = dict(parent.by_count) if parent else {}  # Never for 0.

    @property
    def occupied(self) -> Nodes:
        return self._tally.topology.nodes_of(union(self.by_count.values()))

    def catch_up(self, journal: Journal) -> None:
        tally = self._tally
        moves = journal.read(tally.criteria.topic, tally.label)
        if len(moves) == self._read:
            return
        for pod, nodes, sign in moves[self._read :]:
            if tally.criteria.met_by(pod):
                for node in nodes:
                    if (mark := tally.topology.marks[node]) and tally.among >> node & 1:
                        self._add(mark, sign)
        self._read = len(moves)

    def _add(self, mark: Domains, sign: int) -> None:
        by_count, before = self.by_count, 0
        for count, domains in by_count.items():
            if domains & mark:
                before = count
                break
        if before:
            by_count[before] ^= mark
            if not by_count[before]:
                del by_count[before]
        if after := before + sign:
            by_count[after] = by_count[after] | mark if after in by_count else mark
