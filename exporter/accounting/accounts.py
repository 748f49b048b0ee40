"""A node together with the totals of its pods."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from exporter.accounting.device_accounts import with_devices
from exporter.accounting.device_ledger import Catalogue, NodeDevices
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.nodes import WINDOWS, Node
from exporter.accounting.quantity import MEMORY, STANDARD, Amounts, in_order, is_device
from exporter.accounting.records import PodRecord

_NONE_IDLE: Mapping[str, Amounts] = {}


class Account(NamedTuple):
    node: Node
    pods: Mapping[str, PodRecord]  # By `namespace/name`.
    as_asked: Mapping[str, PodRecord]  # The same, before the devices that they hold replace those asked for.
    devices: NodeDevices | None
    idle_devices: Mapping[str, Amounts]  # By namespace: held by claims that no pod here uses.
    catalogue: Catalogue
    nominees: Mapping[str, PodRecord]  # Pending pods for which room is held here.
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
        if len(self.resources) == len(STANDARD) or (self.catalogue.is_read and not self.catalogue.withheld):
            return ()
        return tuple(
            name
            for name in self.resources
            if is_device(name) and name not in self.node.allocatable and not self.node.capacity.get(name)
        )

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


def make_account(
    node: Node,
    as_asked: Mapping[str, PodRecord],
    nominees: Mapping[str, PodRecord],
    devices: NodeDevices | None,
    catalogue: Catalogue,
) -> Account:
    by_key, idle = as_asked, _NONE_IDLE
    if devices:
        node, by_key, idle = with_devices(node, as_asked, devices, catalogue)
    pods = by_key.values()
    daemon = total([size.requests for size, standing in pods if standing.daemon])
    movable = total([size.requests for size, standing in pods if not standing.daemon])
    requests = total((daemon, movable, *idle.values()))
    spare = free = _left(node.allocatable, requests)
    if any(standing.yields for _, standing in pods):
        firm = [pod for pod in pods if not pod.standing.yields]
        movable = total([size.requests for size, standing in firm if not standing.daemon])
        spare = _left(node.allocatable, total([size.requests for size, _ in firm]))
        spare = {
            **spare,
            **{name: free.get(name, 0) for name in node.dynamic},
        }  # No pod is preempted for those.
    held = total([size.requests for size, standing in nominees.values() if not standing.yields])
    unbounded = [resource for size, _ in pods for resource in size.unbounded.resources]
    by_daemons = [
        resource for size, standing in pods if standing.daemon for resource in size.unbounded.resources
    ]
    swappable = [pod.footprint.swappable for pod in pods if is_swap_eligible(pod, node)]
    return Account(
        node=node,
        pods=by_key,
        as_asked=as_asked,
        devices=devices,
        idle_devices=idle,
        catalogue=catalogue,
        nominees=nominees,
        resources=in_order(node.capacity, node.allocatable, requests),
        requests=requests,
        daemon_requests=daemon,
        limits=total([size.limits for size, _ in pods]),
        unbounded_pods={resource: unbounded.count(resource) for resource in BOUNDABLE},
        daemon_unbounded_pods={resource: by_daemons.count(resource) for resource in BOUNDABLE},
        free=free,
        spare=spare,
        room=_left(spare, held) if held else spare,
        movable=movable,
        swap_eligible_pods=len(swappable),
        swap_allowance=swap_allowance(node, swappable),
    )


def swap_allowance(node: Node, swappable: Iterable[tuple[int, ...]]) -> int | None:
    """LimitedSwap grants each container the share of swap that its request is of the node's memory."""
    swap, memory = node.swap, node.capacity.get(MEMORY)
    if not swap or not memory:
        return None
    return sum([request * swap // memory for pod in swappable for request in pod])
