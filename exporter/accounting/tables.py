"""The objects of one kind, and which of them have changed since the ledger last looked."""

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from exporter.accounting.records import Pending, PodRecord

T = TypeVar("T")

Place = str | Pending  # A node's name, or why there is none.
Placed = tuple[str, PodRecord]  # `spec.nodeName`, which may be empty, and the rest.


class Table(Generic[T]):
    def __init__(self, previous: Mapping[str, T] | None = None) -> None:
        """In a relist, an object that equals its `previous` copy stays that copy, and so looks unchanged."""
        self.by_key: dict[str, T] = {}
        self.changed: set[str] = set()
        self._previous = previous or {}

    def __len__(self) -> int:
        return len(self.by_key)

    def put(self, key: str, value: T | None) -> None:
        """Store the object, or forget it if None. A heartbeat changes nothing."""
        if self.by_key.get(key) == value:
            return
        if value is None:
            del self.by_key[key]
        else:
            self.by_key[key] = self._previous[key] if self._previous.get(key) == value else value
        self.changed.add(key)

    def successor(self) -> "Table[T]":
        return Table(self.by_key)

    def dismantle(self) -> Iterator[None]:
        self.by_key.clear()
        yield


class _Residents(dict[str, PodRecord]):
    """The pods in one place. Pods point here, and so share one copy of its name."""

    __slots__ = ("place",)
    place: Place


class PodTable:
    """Pods by `namespace/name`, so a name that comes back with a new UID replaces its predecessor."""

    def __init__(self, previous: "Mapping[str, _Residents] | None" = None) -> None:
        """In a relist, a pod that equals its `previous` copy stays that copy, and so is not held twice."""
        self._previous = previous
        self.by_place: dict[Place, _Residents] = {}
        self.nominees: dict[str, dict[str, PodRecord]] = {}  # Pending pods, by their nominated node.
        self.changed: set[Place] = set()
        self._homes: dict[str, _Residents] = {}

    def __len__(self) -> int:
        return len(self._homes)

    def put(self, key: str, placed: Placed | None) -> None:
        """Store the pod, or forget it if None. Most updates change nothing that is counted."""
        old_home = self._homes.get(key)
        if placed is None:
            if old_home is not None:
                self._evict(key, old_home)
            return
        node, pod = placed
        place = node or pod.standing.pending
        if old_home is not None:
            if old_home.place == place and old_home[key] == pod:
                return
            self._evict(key, old_home)
        if place is None:
            return
        home = self.by_place.get(place)
        if home is None:
            home = self.by_place[place] = _Residents()
            home.place = place
        if self._previous and (before := self._previous.get(key)) and before[key] == pod:
            pod = before[key]
        home[key] = pod
        self._homes[key] = home
        self.changed.add(home.place)
        if not node and (nominated := pod.standing.nominated):
            self.nominees.setdefault(nominated, {})[key] = pod
            self.changed.add(nominated)

    def _evict(self, key: str, home: _Residents) -> None:
        del self._homes[key]
        pod = home.pop(key)
        self.changed.add(home.place)
        if not home:
            del self.by_place[home.place]
        if isinstance(home.place, Pending) and (nominated := pod.standing.nominated):
            del self.nominees[nominated][key]
            self.changed.add(nominated)
            if not self.nominees[nominated]:
                del self.nominees[nominated]

    def successor(self) -> "PodTable":
        return PodTable(self._homes)

    def dismantle(self) -> Iterator[None]:
        """Empty the table a place at a time. Freeing 150,000 pods at once would hold up all else."""
        self._homes.clear()
        while self.by_place:
            self.by_place.popitem()
            yield
