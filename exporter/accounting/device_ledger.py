"""Devices by node, kept in step with the slices, claims and classes. Only changed pools are read again."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from exporter.accounting.device_pools import DevicePool, read_pool, stock_of
from exporter.accounting.devices import (
    CLAIMS,
    CLASS_PREFIX,
    CLASSES,
    SLICES,
    TAINT_RULES,
    DeviceClaim,
    DeviceClass,
    PoolId,
    Reach,
    Slice,
)
from exporter.accounting.nodes import Node
from exporter.accounting.selectors import selects
from exporter.accounting.stock import DeviceId, Stock

T = TypeVar("T")

Objects = Mapping[str, Mapping[str, Any]]

_FIRST_MINOR_TO_NEED_ALL_SLICES = 35
_ENDLESS = 1000  # Stands for a device that any number of claims can share, where no node's pods bound that.


class Catalogue(NamedTuple):
    """Which classes are counted, and under which names."""

    is_read: bool = False  # Whether slices, claims and classes could all be read.
    resources: Mapping[str, str] = {}  # Each resource name that a counted class answers to, and that class.
    withheld: Mapping[str, str] = {}  # By class, why it is not counted.


class NodeDevices(NamedTuple):
    stock: Stock
    claims: Mapping[str, DeviceClaim]  # Those that hold a device of its pools, by key.

    def holders(self) -> dict[DeviceId, list[str]]:
        """The keys of the claims on each device that is in use."""
        found: dict[DeviceId, list[str]] = {}
        for key in sorted(self.claims):
            for allocation in self.claims[key].allocations:
                found.setdefault((allocation.pool, allocation.device), []).append(key)
        return found


class DeviceSummary(NamedTuple):
    catalogue: Catalogue = Catalogue()
    shared: Stock = Stock((), {}, {})  # The devices that several nodes reach.

    def shared_by_class(self) -> dict[str, dict[str, int]]:
        classes = {
            name for unit in self.shared.units for name in unit.classes
        } - self.catalogue.withheld.keys()
        return {
            name: {
                "free": self.shared.available(name, _ENDLESS),
                "used": sum(name in unit.classes and self.shared.is_used(unit) for unit in self.shared.units),
            }
            for name in sorted(classes)
        }


def _differences(old: Mapping[str, T], new: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    if old is not new:
        yield from ((key, value, None) for key, value in old.items() if key not in new)
        yield from ((key, old.get(key), value) for key, value in new.items() if old.get(key) is not value)


def _resources(classes: Mapping[str, DeviceClass]) -> dict[str, str]:
    """Of two classes with the same extended resource the newer has it, or else the first by name."""
    resources = {CLASS_PREFIX + name: name for name in sorted(classes)}
    for name in sorted(classes, key=lambda name: (-classes[name].created, name)):
        if alias := classes[name].extended_resource:
            resources.setdefault(alias, name)
    return resources


class DeviceLedger:
    def __init__(self) -> None:
        self.catalogue = Catalogue()
        self._objects: Objects = {}
        self._needs_all_slices = False
        self._slices: dict[PoolId, dict[str, Slice]] = {}
        self._used: dict[PoolId, dict[str, DeviceClaim]] = {}  # The claims on each pool, by key.
        self._pools: dict[PoolId, DevicePool] = {}
        self._stocks: dict[PoolId, Stock] = {}
        self._by_home: dict[str | None, list[PoolId]] = {}
        self._unread: set[PoolId] = set()  # Their slices, or what those are judged by, have changed.
        self._uncounted: set[PoolId] = set()  # Their claims have.

    def follow(self, objects: Objects, *, minor: int | None, nodes_changed: bool) -> None:
        """Take note of what has changed. `objects` has only the kinds that can be believed."""
        is_read = all(kind in objects for kind in (SLICES, CLAIMS, CLASSES))
        old, new = self._objects, objects if is_read else {}
        self._objects = new
        for key, before, after in _differences(old.get(SLICES, {}), new.get(SLICES, {})):
            if before:
                del self._slices[before.pool][key]
                self._unread.add(before.pool)
            if after:
                self._slices.setdefault(after.pool, {})[key] = after
                self._unread.add(after.pool)
        for key, before, after in _differences(old.get(CLAIMS, {}), new.get(CLAIMS, {})):
            self._reallocate(key, before, after)
        needs_all_slices = (minor or 0) >= _FIRST_MINOR_TO_NEED_ALL_SLICES
        if needs_all_slices != self._needs_all_slices or any(
            old.get(kind) != new.get(kind) for kind in (CLASSES, TAINT_RULES)
        ):
            self._needs_all_slices = needs_all_slices
            self._unread.update(self._slices)
        if nodes_changed:
            self._unread.update(
                pool
                for pool, read in self._pools.items()
                if any(isinstance(unit.device.reach, tuple) for unit in read.units)
            )

    def _reallocate(self, key: str, before: DeviceClaim | None, after: DeviceClaim | None) -> None:
        for pool in {allocation.pool for allocation in before.allocations} if before else ():
            del self._used[pool][key]
            if not self._used[pool]:
                del self._used[pool]
            self._uncounted.add(pool)
        if after:
            for allocation in after.allocations:
                self._used.setdefault(allocation.pool, {})[key] = after
                self._uncounted.add(allocation.pool)

    @property
    def is_settled(self) -> bool:
        return not (self._unread or self._uncounted)

    def settle(self, nodes: Mapping[str, Node], most: int | None) -> set[str]:
        """Work on up to `most` pools, and return the nodes whose devices that changes."""
        touched: set[str | None] = set()
        for pool in list(self._unread | self._uncounted)[:most]:
            if pool in self._unread:
                touched.update(self._read(pool, nodes))
            self._unread.discard(pool)
            self._uncounted.discard(pool)
            if pool in self._pools:
                claims = self._used.get(pool, {}).values()
                used = [part for claim in claims for part in claim.allocations if part.pool == pool]
                self._stocks[pool] = stock_of(pool, self._pools[pool], used)
                touched.update(self._pools[pool].homes)
        if self.is_settled:
            withheld = {name: why for read in self._pools.values() for name, why in read.failures.items()}
            resources = _resources(self._objects.get(CLASSES, {}))
            counted = {resource: name for resource, name in resources.items() if name not in withheld}
            catalogue = Catalogue(bool(self._objects), counted, withheld)
            self.catalogue = self.catalogue if catalogue == self.catalogue else catalogue
        return {name for name in touched if name is not None}

    def _read(self, pool: PoolId, nodes: Mapping[str, Node]) -> set[str | None]:
        """Returns the nodes that it had before."""
        old_homes = set(self._pools.pop(pool).homes) if pool in self._pools else set()
        self._stocks.pop(pool, None)
        for home in old_homes:
            self._by_home[home].remove(pool)
            if not self._by_home[home]:
                del self._by_home[home]
        slices = self._slices.get(pool)
        if not slices:
            self._slices.pop(pool, None)
            return old_homes
        read = self._pools[pool] = read_pool(
            pool,
            (slices[name] for name in sorted(slices)),
            self._objects[CLASSES],
            self._objects.get(TAINT_RULES, {}).values(),
            cache(partial(_sole_node, nodes)),
            needs_all_slices=self._needs_all_slices,
        )
        for home in set(read.homes):
            self._by_home.setdefault(home, []).append(pool)
        return old_homes

    def _stock_at(self, home: str | None) -> Stock:
        pools = sorted(self._by_home.get(home, ()))
        units = [
            unit
            for pool in pools
            for unit, at in zip(self._pools[pool].units, self._pools[pool].homes, strict=True)
            if at == home
        ]
        if len(pools) == 1 and len(units) == len(self._stocks[pools[0]].units):
            return self._stocks[pools[0]]
        return Stock.joined([self._stocks[pool] for pool in pools], units)

    def on(self, node: str) -> NodeDevices | None:
        if node not in self._by_home:
            return None
        claims = {
            key: claim for pool in self._by_home[node] for key, claim in self._used.get(pool, {}).items()
        }
        return NodeDevices(self._stock_at(node), claims)

    def summary(self) -> DeviceSummary:
        return (
            DeviceSummary(self.catalogue, self._stock_at(None))
            if None in self._by_home
            else DeviceSummary(self.catalogue)
        )


def _sole_node(nodes: Mapping[str, Node], reach: Reach) -> str | None:
    if reach is None or isinstance(reach, str):
        return reach
    reached = (
        name
        for name, node in nodes.items()
        if any(
            (term.labels or term.names)
            and selects(term.labels, node.labels)
            and selects(term.names, {"metadata.name": name})
            for term in reach
        )
    )
    first, second = next(reached, ""), next(reached, None)
    return first if second is None else None  # One that no node reaches is at home on none.
