"""One pool of devices, from its slices and the claims on it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from exporter.accounting.devices import (
    Allocation,
    DeviceClass,
    PoolId,
    Reach,
    SelectorError,
    Slice,
    TaintRule,
)
from exporter.accounting.stock import Stock, Unit
from exporter.memo import one_copy


class DevicePool(NamedTuple):
    slices: tuple[Slice, ...]
    units: list[Unit]
    homes: list[str | None]  # For each unit, the one node that reaches it; None if there is no such one.
    failures: Mapping[str, str]  # By class, why it cannot be told which of these devices belong to it.


def read_pool(
    pool: PoolId,
    slices: Iterable[Slice],
    classes: Mapping[str, DeviceClass],
    taint_rules: Collection[TaintRule],
    sole_node: Callable[[Reach], str | None],
    *,
    needs_all_slices: bool,
) -> DevicePool:
    slices = tuple(slices)
    newest = max(piece.generation for piece in slices)
    current = tuple(piece for piece in slices if piece.generation == newest)
    devices = [device for piece in current for device in piece.devices]
    counters = {name for piece in current for name in piece.counters}
    is_sound = len({device.name for device in devices}) == len(devices) and all(
        counters.issuperset(device.consumes) for device in devices
    )
    is_usable = is_sound and (len(current) == current[0].expected_slices or not needs_all_slices)
    members: list[set[str]] = [set() for _ in devices]
    failures = {}
    for name, device_class in classes.items():
        try:
            for device, its_classes in zip(devices, members, strict=True):
                if all(selector.matches(pool[0], device) for selector in device_class.selectors):
                    its_classes.add(name)
        except SelectorError as error:
            failures[name] = str(error)
    units = []
    for device, names in zip(devices, map(frozenset, members), strict=True):
        barred = device.tainted or any(rule.bars(pool, device.name) for rule in taint_rules)
        units.append(Unit(pool, device, one_copy(names), is_usable and not barred))
    return DevicePool(current, units, [sole_node(device.reach) for device in devices], failures)


def stock_of(pool: PoolId, devices: DevicePool, used: Iterable[Allocation]) -> Stock:
    counters = {name: amount for piece in devices.slices for name, amount in piece.counters.items()}
    return Stock.of_pool(pool, devices.units, counters, used)
