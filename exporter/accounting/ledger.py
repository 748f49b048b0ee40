"""Which pod is where. An event only moves a footprint; a node's totals are counted again when next read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from exporter.accounting.accounts import Account, make_account, total
from exporter.accounting.footprint import BOUNDABLE, Footprint, Pending
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import Amounts

Place = str | Pending  # A node's name, or why there is none.
Placement = tuple[str, Footprint]  # `spec.nodeName`, which may be empty, and the footprint.


class NodeTable:
    def __init__(self) -> None:
        self.by_name: dict[str, Node] = {}
        self.changed: set[Place] = set()

    def __len__(self) -> int:
        return len(self.by_name)

    def put(self, name: str, node: Node | None) -> None:
        """Store the node, or forget it if None. A heartbeat changes nothing."""
        if self.by_name.get(name) == node:
            return
        if node is None:
            del self.by_name[name]
        else:
            self.by_name[name] = node
        self.changed.add(name)


class _Residents(dict[str, Footprint]):
    """The pods in one place. Pods point here, and so share one copy of its name."""

    __slots__ = ("place",)
    place: Place


class PodTable:
    """Pods by `namespace/name`, so a name that comes back with a new UID replaces its predecessor."""

    def __init__(self) -> None:
        self.by_place: dict[Place, _Residents] = {}
        self.changed: set[Place] = set()
        # Pods with a node name, by namespace and the resources that they leave unbounded.
        self.tally: dict[tuple[str, tuple[str, ...]], int] = {}
        self.nominees: dict[str, dict[str, Footprint]] = {}  # Pending pods, by their nominated node.
        self._homes: dict[str, _Residents] = {}

    def __len__(self) -> int:
        return len(self._homes)

    def put(self, key: str, placement: Placement | None) -> None:
        """Store the pod, or forget it if None. Most updates change nothing that is counted."""
        node, pod = placement or ("", None)
        place = node or (pod and pod.pending)
        home = self._homes.get(key)
        if home is not None:
            if home.place == place and home[key] == pod:
                return
            self._evict(key, home)
        if pod is None or place is None:
            return
        home = self.by_place.get(place)
        if home is None:
            home = self.by_place[place] = _Residents()
            home.place = place
        home[key] = pod
        self._homes[key] = home
        self.changed.add(home.place)
        if node:
            group = pod.namespace, pod.unbounded.resources
            self.tally[group] = self.tally.get(group, 0) + 1
        elif pod.nominated:
            self.nominees.setdefault(pod.nominated, {})[key] = pod
            self.changed.add(pod.nominated)

    def _evict(self, key: str, home: _Residents) -> None:
        del self._homes[key]
        pod = home.pop(key)
        self.changed.add(home.place)
        if not home:
            del self.by_place[home.place]
        if isinstance(home.place, str):
            group = pod.namespace, pod.unbounded.resources
            self.tally[group] -= 1
            if not self.tally[group]:
                del self.tally[group]
        elif pod.nominated:
            del self.nominees[pod.nominated][key]
            self.changed.add(pod.nominated)
            if not self.nominees[pod.nominated]:
                del self.nominees[pod.nominated]

    def dismantle(self) -> Iterator[None]:
        """Empty the table a place at a time. Freeing 150,000 pods at once would hold up all else."""
        self._homes.clear()
        while self.by_place:
            self.by_place.popitem()
            yield

    def at(self, place: Place) -> Mapping[str, Footprint]:
        return self.by_place.get(place) or {}


class Statement(NamedTuple):
    """The cluster at one instant. Later events do not alter it."""

    accounts: Mapping[str, Account]
    pending: Mapping[Pending, Amounts]
    unbounded_by_namespace: Mapping[str, Amounts]


class Ledger:
    def __init__(self) -> None:
        self.nodes = NodeTable()
        self.pods = PodTable()
        self._accounts: dict[str, Account] = {}
        self._pending: dict[Pending, Amounts] = {state: {} for state in Pending}
        self._absent: set[str] = set()  # Names that pods are bound to but no node has.
        self._unsettled: set[Place] = set()

    def replace_nodes(self, nodes: NodeTable) -> None:
        old, self.nodes = self.nodes, nodes
        self._unsettled.update(old.by_name, old.changed)

    def replace_pods(self, pods: PodTable) -> None:
        old, self.pods = self.pods, pods
        self._unsettled.update(old.by_place, old.nominees, old.changed)

    def settle(self, most: int | None = None) -> bool:
        """Count up to `most` changed places again, and say whether that was all of them."""
        for changed in (self.nodes.changed, self.pods.changed):
            self._unsettled |= changed
            changed.clear()
        for _ in range(len(self._unsettled) if most is None else min(most, len(self._unsettled))):
            self._count(self._unsettled.pop())
        return not self._unsettled

    def _count(self, place: Place) -> None:
        pods = self.pods.at(place).values()
        if isinstance(place, Pending):
            self._pending[place] = total([pod.requests for pod in pods])
            return
        self._absent.discard(place)
        if node := self.nodes.by_name.get(place):
            self._accounts[place] = make_account(node, pods, self.pods.nominees.get(place, {}).values())
        else:
            self._accounts.pop(place, None)
            if pods:
                self._absent.add(place)

    def statement(self) -> Statement:
        self.settle()
        strays = (pod for name in self._absent for pod in self.pods.at(name).values())
        return Statement(dict(self._accounts), dict(self._pending), self._by_namespace(strays))

    def _by_namespace(self, strays: Iterable[Footprint]) -> dict[str, Amounts]:
        uncounted = Counter((pod.namespace, pod.unbounded.resources) for pod in strays)
        result: dict[str, dict[str, int]] = {}
        for group, tallied in self.pods.tally.items():
            if pods := tallied - uncounted.get(group, 0):
                counts = result.setdefault(group[0], dict.fromkeys(BOUNDABLE, 0))
                for resource in group[1]:
                    counts[resource] += pods
        return dict(result)
