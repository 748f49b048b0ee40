"""The devices of a pool or a node, what is in use, and what more can be had."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.devices import Allocation, Counter, Device, PoolId
from exporter.accounting.quantity import Amounts

DeviceId = tuple[PoolId, str]

_WHOLE = (None,)  # One copy for the usual hold.


class Unit(NamedTuple):
    """A device of a pool's current generation."""

    pool: PoolId
    device: Device
    classes: frozenset[str]
    offered: bool  # It is not tainted, and its pool is fit for use.

    @property
    def id(self) -> DeviceId:
        return self.pool, self.device.name


class Stock:
    """Devices are taken in their slices' order, as the scheduler takes them."""

    __slots__ = ("_counters", "_holds", "units")

    def __init__(
        self,
        units: Sequence[Unit],
        counters: Mapping[tuple[PoolId, Counter], int],
        holds: Mapping[DeviceId, tuple[Amounts | None, ...]],
    ) -> None:
        """`counters` are what is left. `holds` has each share of a device in use, or None for all of it."""
        self.units = units
        self._counters = dict(counters)
        self._holds = dict(holds)

    @classmethod
    def of_pool(
        cls, pool: PoolId, units: Sequence[Unit], counters: Mapping[Counter, int], used: Iterable[Allocation]
    ) -> "Stock":
        stock = cls(units, {(pool, name): amount for name, amount in counters.items()}, {})
        by_name = {unit.device.name: unit for unit in units}
        for allocation in used:
            if unit := by_name.get(allocation.device):
                stock._hold(unit, allocation.share)
        return stock

    @classmethod
    def joined(cls, stocks: Sequence["Stock"], units: Sequence[Unit]) -> "Stock":
        """Some devices of several pools. The pools' other devices still draw on the counters."""
        counters = {name: left for stock in stocks for name, left in stock._counters.items()}
        return cls(
            units, counters, {device: held for stock in stocks for device, held in stock._holds.items()}
        )

    def copy(self) -> "Stock":
        return Stock(self.units, self._counters, self._holds)

    def is_used(self, unit: Unit) -> bool:
        return unit.id in self._holds

    def _draw(self, unit: Unit, sign: int) -> None:
        for name, amount in unit.device.consumes.items():
            self._counters[unit.pool, name] = self._counters.get((unit.pool, name), 0) - sign * amount

    def _hold(self, unit: Unit, share: Amounts | None) -> None:
        if not self.is_used(unit):
            self._draw(unit, 1)
        holds = (*self._holds.get(unit.id, ()), share)
        self._holds[unit.id] = _WHOLE if holds == _WHOLE else holds

    def release(self, allocation: Allocation) -> None:
        for unit in self.units:
            shares = list(self._holds.get(unit.id, ()))
            if unit.id == (allocation.pool, allocation.device) and allocation.share in shares:
                shares.remove(allocation.share)
                self._holds[unit.id] = tuple(shares)
                if not shares:
                    del self._holds[unit.id]
                    self._draw(unit, -1)

    def _has_counters_for(self, unit: Unit) -> bool:
        consumes = unit.device.consumes
        return all(self._counters.get((unit.pool, name), 0) >= amount for name, amount in consumes.items())

    def can_take(self, unit: Unit) -> bool:
        device, held = unit.device, self._holds.get(unit.id)
        if not unit.offered:
            return False
        if held is None:
            if not self._has_counters_for(unit):
                return False
        elif device.shares is None or None in held:
            return False
        return all(
            sum(share.get(name, 0) for share in held or () if share) + usual <= capacity
            for name, (capacity, usual) in (device.shares or {}).items()
        )

    def take(self, wanted: Callable[[Unit], bool], number: int) -> list[Allocation]:
        """For one request, which cannot have a device twice. If it gets too few, it holds those."""
        taken: list[Allocation] = []
        passed_over = []
        for unit in self.units:
            if len(taken) == number:
                break
            if unit.device.consumes and not (unit.offered or self.is_used(unit)):
                # The scheduler draws a partition's counters before it sees the taint, and does not put them
                # back for the rest of this request.
                if self._has_counters_for(unit) and wanted(unit):
                    self._draw(unit, 1)
                    passed_over.append(unit)
            elif self.can_take(unit) and wanted(unit):
                shares = unit.device.shares
                share = None if shares is None else {name: usual for name, (_, usual) in shares.items()}
                self._hold(unit, share)
                taken.append(Allocation(unit.pool, unit.device.name, share))
        for unit in passed_over:
            self._draw(unit, -1)
        return taken

    def available(self, device_class: str, most: int) -> int:
        """How many more requests for one device could be met together. `most` bounds endless sharing."""
        members = [unit for unit in self.units if device_class in unit.classes]
        if all(not unit.device.consumes and unit.device.shares is None for unit in members):
            return sum(unit.offered and not self.is_used(unit) for unit in members)
        trial, count = Stock(members, self._counters, self._holds), 0
        while count < max(most, len(members)) and trial.take(lambda _: True, 1):
            count += 1
        return count
