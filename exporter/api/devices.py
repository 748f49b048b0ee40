"""From the objects of Dynamic Resource Allocation to what the ledger keeps."""

import sys
from collections.abc import Iterable
from functools import lru_cache

from exporter.accounting.devices import (
    Allocation,
    Counter,
    Device,
    DeviceClaim,
    DeviceClass,
    DeviceRequest,
    DeviceSelector,
    PoolId,
    Reach,
    Slice,
    TaintRule,
    Wanted,
)
from exporter.accounting.selectors import NodeTerm, Requirement
from exporter.accounting.taints import Taint
from exporter.api import schema_pb2 as pb
from exporter.api.constraints import node_terms_of
from exporter.api.device_selectors import selector_for
from exporter.api.messages import amounts, milli, parse, text
from exporter.memo import Memo

_NO_COUNTERS: dict[Counter, int] = {}


@lru_cache(maxsize=10_000)
def _pool(driver: str, name: str) -> PoolId:
    """One copy for the slices and all the claims."""
    return sys.intern(text(driver)), text(name)


def _repels(taint: pb.Taint) -> bool:
    return Taint("", "", taint.effect).repels


def _reach(holder: pb.ResourceSlice.Spec | pb.Device) -> Reach:
    if holder.nodeName:
        return sys.intern(text(holder.nodeName))
    return node_terms_of(holder.nodeSelector) if holder.HasField("nodeSelector") else None


def _counters(name: str, entries: Iterable[pb.DeviceCounter]) -> dict[Counter, int]:
    return {(text(name), text(entry.key)): milli(entry.value.value) for entry in entries}


def _shares(device: pb.Device) -> dict[str, tuple[int, int]]:
    shares = {}
    for entry in device.capacity[:]:
        capacity, policy = entry.value.value, entry.value.requestPolicy
        shares[text(entry.key)] = (
            milli(capacity),
            milli(policy.default if policy.HasField("default") else capacity),
        )
    return shares


def _device(device: pb.Device, reach: Reach) -> Device:
    consumes = _NO_COUNTERS
    for consumption in device.consumesCounters[:]:
        consumes = consumes | _counters(consumption.counterSet, consumption.counters[:])
    shares = _shares(device) if device.allowMultipleAllocations else None
    facts = pb.Device(
        attributes=device.attributes, capacity=device.capacity, allowMultipleAllocations=shares is not None
    )
    tainted = any(map(_repels, device.taints[:]))
    return Device(sys.intern(text(device.name)), reach, facts.SerializeToString(), tainted, consumes, shares)


def decode_slice(item: pb.ResourceSlice) -> Slice:
    spec, reach = item.spec, _reach(item.spec)
    counters = {
        key: amount
        for group in spec.sharedCounters[:]
        for key, amount in _counters(group.name, group.counters[:]).items()
    }
    return Slice(
        pool=_pool(spec.driver, spec.pool.name),
        generation=spec.pool.generation,
        expected_slices=spec.pool.resourceSliceCount,
        devices=tuple(
            _device(device, _reach(device) if spec.perDeviceNodeSelection else reach)
            for device in spec.devices[:]
        ),
        counters=counters or _NO_COUNTERS,
    )


def _selectors(entries: Iterable[pb.DeviceSelector]) -> tuple[DeviceSelector, ...]:
    return tuple(selector_for(text(entry.cel.expression)) for entry in entries)


def decode_class(item: pb.DeviceClass) -> DeviceClass:
    spec = item.spec
    return DeviceClass(
        _selectors(spec.selectors), text(spec.extendedResourceName), item.metadata.creationTimestamp.seconds
    )


def _wanted(data: bytes) -> Wanted:
    devices = parse(pb.DeviceClaimSpec, data).devices
    requests, beyond = [], ["constraints"] if devices.constraints else []
    for request in devices.requests:
        exactly = request.exactly
        features = {
            "firstAvailable": request.firstAvailable,
            f"allocationMode {text(exactly.allocationMode)}": exactly.allocationMode
            not in ("", "ExactCount"),
            "adminAccess": exactly.adminAccess,
            "tolerations": exactly.tolerations,
            "capacity": exactly.HasField("capacity"),
        }
        beyond += [name for name, is_used in features.items() if is_used]
        if exactly.deviceClassName and not exactly.adminAccess:
            requests.append(
                DeviceRequest(
                    text(exactly.deviceClassName), _selectors(exactly.selectors), exactly.count or 1
                )
            )
    return Wanted(tuple(requests), ", ".join(dict.fromkeys(beyond)))


_wants = Memo(_wanted, max_bytes=2**20)


def _allocated_reach(allocation: pb.ResourceClaim.Allocation) -> Reach:
    if not allocation.HasField("nodeSelector"):
        return None
    match terms := node_terms_of(allocation.nodeSelector):
        case [NodeTerm((), [Requirement("metadata.name", "In", [name])])]:  # As for any device in a node.
            return sys.intern(name)
    return terms


def decode_device_claim(item: pb.ResourceClaim) -> DeviceClaim:
    status = item.status
    allocation = status.allocation
    allocations = tuple(
        Allocation(
            _pool(result.driver, result.pool),
            sys.intern(text(result.device)),
            amounts(result.consumedCapacity) if result.shareID else None,
        )
        for result in allocation.devices.results[:]
        if not result.adminAccess
    )
    reach = _allocated_reach(allocation)
    return DeviceClaim(
        _wants[item.spec], status.HasField("allocation"), allocations, reach, len(status.reservedFor)
    )


def decode_template(item: pb.ResourceClaimTemplate) -> Wanted:
    return _wants[item.spec.spec]


def decode_taint_rule(item: pb.DeviceTaintRule) -> TaintRule | None:
    """One with no selector at all is taken to bar every device, which offers no false room."""
    chosen = item.spec.deviceSelector
    return (
        TaintRule(text(chosen.driver), text(chosen.pool), text(chosen.device))
        if _repels(item.spec.taint)
        else None
    )
