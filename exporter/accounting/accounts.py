"""A node together with the totals of its pods."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from exporter.accounting.device_accounts import with_devices
from exporter.accounting.device_ledger import Catalogue, NodeDevices
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.nodes import WINDOWS, Node
from exporter.accounting.quantity import MEMORY, STANDARD, Amounts, in_order, is_device
from exporter.accounting.records import PodRecord

K = TypeVar("K")

_NONE_IDLE: Mapping[str, Amounts] = {}


class Account(NamedTuple):
    node: Node
    pods: Mapping[str, PodRecord]  # By `namespace/name`.
    as_asked: Mapping[str, PodRecord]  # The same, before the devices that they hold replace those asked for.
    devices: NodeDevices | None
    idle_devices: Mapping[str, Amounts]  # By namespace: held by claims that no pod here uses.
    catalogue: Catalogue
    nominees: Mapping[str, PodRecord]  # Pending pods for which room is held here.
    sums: "Sums"
    resources: tuple[str, ...]  # The standard ones, and any other that the node has or is asked for.
    requests: Amounts
    daemon_requests: Amounts
    limits: Amounts
    unbounded_pods: Amounts
    daemon_unbounded_pods: Amounts
    free: Amounts  # Allocatable less requests.
    spare: Amounts  # What is free, and what pods of negative priority would yield.
    room: Amounts  # What a new pod can have: the spare, less what is held for nominated pods.
    movable: Amounts  # The requests that would need a new home if the node were lost.
    swap_eligible_pods: int
    swap_allowance: int | None  # None on a node with no swap.

    @property
    def unseen(self) -> tuple[str, ...]:
        """Devices that its pods ask for, which it may well have by way of DRA that is not counted."""
        if len(self.resources) == len(STANDARD):
            return ()
        node = self.node
        lacking = tuple(
            name
            for name in self.resources
            if is_device(name) and name not in node.allocatable and not node.capacity.get(name)
        )
        if not lacking or not self.catalogue.is_read or self.catalogue.withheld:
            return lacking
        # A saved cluster may simply lack the kinds of DRA.
        has_claims = any(pod.standing.device_claims for pod in self.pods.values())
        return lacking if has_claims and not self.catalogue.resources else ()

    def differs_only_in_totals(self, old: "Account | None") -> bool:
        return (
            old is not None
            and (old.node, old.resources, old.catalogue) == (self.node, self.resources, self.catalogue)
            and old.unseen == self.unseen
        )


def total(amounts: Iterable[Amounts]) -> dict[str, int]:
    result: dict[str, int] = {}
    get = result.get
    for part in amounts:
        for name, value in part.items():
            result[name] = get(name, 0) + value
    return result


def is_swap_eligible(pod: PodRecord, node: Node) -> bool:
    return bool(pod.footprint.swappable) and not pod.standing.critical and node.os != WINDOWS


def _left(offered: Amounts, booked: Amounts) -> Amounts:
    return {name: max(0, value - booked.get(name, 0)) for name, value in offered.items()}


class Sums(NamedTuple):
    """What adds up over pods. No amount is zero, so sums that were adjusted equal those counted afresh."""

    daemon: Amounts  # The requests of DaemonSet and mirror pods.
    movable: Amounts  # Those of other pods that do not yield.
    yielding: Amounts  # Those of the rest.
    daemon_yielding: Amounts
    limits: Amounts
    unbounded: Amounts
    daemon_unbounded: Amounts
    swap: Amounts  # Eligible `pods`, and the `bytes` that they are allowed.


_NOTHING = Sums(*[{}] * len(Sums._fields))


def _adjusted(sums: Sums, pods: Sequence[PodRecord], node: Node, sign: int) -> Sums:
    """With these pods added, or taken away."""
    if not pods:
        return sums
    parts: list[list[Amounts]] = [[] for _ in sums]
    daemon, movable, yielding, daemon_yielding, limits, unbounded, daemon_unbounded, swap = parts
    swappable = []
    for pod in pods:
        size, standing = pod
        limits.append(size.limits)
        unbounded.append(_one_each(size.unbounded.resources))
        if standing.daemon:
            daemon.append(size.requests)
            daemon_unbounded.append(unbounded[-1])
            if standing.yields:
                daemon_yielding.append(size.requests)
        else:
            (yielding if standing.yields else movable).append(size.requests)
        if is_swap_eligible(pod, node):
            swappable.append(size.swappable)
    if swappable:
        swap.append({"pods": len(swappable), "bytes": swap_allowance(node, swappable) or 0})
    return Sums(
        *[_shifted(old, total(part), sign) if part else old for old, part in zip(sums, parts, strict=True)]
    )


@cache
def _one_each(resources: tuple[str, ...]) -> Amounts:
    return dict.fromkeys(resources, 1)


def add_to(counts: dict[K, int], key: K, amount: int) -> None:
    """A count that comes to zero is dropped."""
    if after := counts.get(key, 0) + amount:
        counts[key] = after
    else:
        counts.pop(key, None)


def _shifted(amounts: Amounts, by: Amounts, sign: int) -> Amounts:
    result = {**amounts}
    for name, value in by.items():
        add_to(result, name, sign * value)
    return result


def _sums(node: Node, pods: Mapping[str, PodRecord], old: Account | None) -> Sums:
    if old is None or old.node is not node:
        return _adjusted(_NOTHING, list(pods.values()), node, 1)
    before = old.pods
    come = [pod for key, pod in pods.items() if before.get(key) is not pod]
    gone = [pod for key, pod in before.items() if pods.get(key) is not pod]
    return _adjusted(_adjusted(old.sums, come, node, 1), gone, node, -1)


def make_account(
    node: Node,
    as_asked: Mapping[str, PodRecord],
    nominees: Mapping[str, PodRecord],
    devices: NodeDevices | None,
    catalogue: Catalogue,
    *,
    old: Account | None,
) -> Account:
    """The node's `old` account only saves work."""
    pods, idle = as_asked, _NONE_IDLE
    if devices:
        node, pods, idle = with_devices(node, as_asked, devices, catalogue)
    sums = _sums(node, pods, old)
    requests = total((sums.daemon, sums.movable, sums.yielding, *idle.values()))
    spare = free = _left(node.allocatable, requests)
    if sums.yielding or sums.daemon_yielding:
        firm = _shifted(requests, total((sums.yielding, sums.daemon_yielding)), -1)
        never_preempted_for = {name: free.get(name, 0) for name in node.dynamic}
        spare = {**_left(node.allocatable, firm), **never_preempted_for}
    held = total([size.requests for size, standing in nominees.values() if not standing.yields])
    return Account(
        node=node,
        pods=pods,
        as_asked=as_asked,
        devices=devices,
        idle_devices=idle,
        catalogue=catalogue,
        nominees=nominees,
        sums=sums,
        resources=in_order(node.capacity, node.allocatable, requests),
        requests=requests,
        daemon_requests=sums.daemon,
        limits=sums.limits,
        unbounded_pods={resource: sums.unbounded.get(resource, 0) for resource in BOUNDABLE},
        daemon_unbounded_pods={resource: sums.daemon_unbounded.get(resource, 0) for resource in BOUNDABLE},
        free=free,
        spare=spare,
        room=_left(spare, held) if held else spare,
        movable=sums.movable,
        swap_eligible_pods=sums.swap.get("pods", 0),
        swap_allowance=sums.swap.get("bytes", 0) if node.swap and node.capacity.get(MEMORY) else None,
    )


def swap_allowance(node: Node, swappable: Iterable[tuple[int, ...]]) -> int | None:
    """LimitedSwap grants each container the share of swap that its request is of the node's memory."""
    swap, memory = node.swap, node.capacity.get(MEMORY)
    if not swap or not memory:
        return None
    return sum([request * swap // memory for pod in swappable for request in pod])
