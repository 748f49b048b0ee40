"""Sets of nodes as the bits of an integer, so that a filter judges 5,000 nodes in one operation."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from exporter.accounting.nodes import Node
from exporter.accounting.selectors import Requirement, Selector

K = TypeVar("K", bound=Hashable)

Nodes = int
Domains = int  # Some domains of one topology, as the union of their marks.

EACH_NODE = ""  # The topology key under which every node is a domain of its own.
_FEW_DOMAINS = 8


def members(nodes: Nodes) -> Iterator[int]:
    while nodes:
        number = nodes.bit_length() - 1
        yield number
        nodes ^= 1 << number


def union(sets: Iterable[Nodes]) -> Nodes:
    result = 0
    for nodes in sets:
        result |= nodes
    return result


def grouped(values: Iterable[K]) -> dict[K, Nodes]:
    """Given a value for each node, the nodes that have each value."""
    groups: dict[K, Nodes] = {}
    for number, value in enumerate(values):
        groups[value] = groups.get(value, 0) | 1 << number
    return groups


class Topology:
    """The nodes by their value for one label."""

    def __init__(self, values: Sequence[str | None]) -> None:
        self.domains = {value: nodes for value, nodes in grouped(values).items() if value is not None}
        self.labelled = union(self.domains.values())
        self.is_per_node = len(self.domains) == self.labelled.bit_count()
        # A domain's mark is its nodes. Where domains are few it is one bit, which is far smaller and quicker.
        marks = self.domains
        self._unions: list[Nodes] = []
        if len(self.domains) <= _FEW_DOMAINS:
            marks = {value: 1 << number for number, value in enumerate(self.domains)}
            self._unions = [0]
            for nodes in self.domains.values():
                self._unions += [others | nodes for others in self._unions]
        self.marks: list[Domains] = [0 if value is None else marks[value] for value in values]  # By node.
        self._touched: dict[Nodes, tuple[Domains, int]] = {}

    def nodes_of(self, domains: Domains) -> Nodes:
        return self._unions[domains] if self._unions else domains

    def touched(self, nodes: Nodes) -> tuple[Domains, int]:
        """The domains that these nodes are in, and their number."""
        if nodes not in self._touched:
            self._touched[nodes] = self._find_touched(nodes)
        return self._touched[nodes]

    def _find_touched(self, nodes: Nodes) -> tuple[Domains, int]:
        if self.is_per_node and not self._unions:
            return nodes & self.labelled, (nodes & self.labelled).bit_count()
        touched = [self.marks[domain.bit_length() - 1] for domain in self.domains.values() if domain & nodes]
        return union(touched), len(touched)


class NodeIndex:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.numbers = {node.name: number for number, node in enumerate(nodes)}
        self.all: Nodes = (1 << len(nodes)) - 1
        self._topologies: dict[str, Topology] = {}
        self._meeting: dict[tuple[Requirement, str], Nodes] = {}

    def where(self, test: Callable[[Node], object]) -> Nodes:
        return grouped(bool(test(node)) for node in self.nodes).get(True, 0)

    def named(self, names: Iterable[str]) -> Nodes:
        return union(1 << self.numbers[name] for name in names if name in self.numbers)

    def topology(self, key: str) -> Topology:
        if key not in self._topologies:
            values = [node.name if key == EACH_NODE else node.labels.get(key) for node in self.nodes]
            self._topologies[key] = Topology(values)
        return self._topologies[key]

    def selected(self, selector: Selector, *, by_name: bool = False) -> Nodes:
        nodes = self.all
        for requirement in selector:
            nodes &= self._meets(requirement, EACH_NODE if by_name else requirement.key)
        return nodes

    def _meets(self, requirement: Requirement, key: str) -> Nodes:
        topology = self.topology(key)
        if requirement.operator == "In":
            return union(topology.domains.get(value, 0) for value in requirement.values)
        if (requirement, key) not in self._meeting:
            found = union(nodes for value, nodes in topology.domains.items() if requirement.accepts(value))
            unlabelled = self.all ^ topology.labelled
            self._meeting[requirement, key] = found | unlabelled if requirement.accepts(None) else found
        return self._meeting[requirement, key]
