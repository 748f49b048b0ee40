"""A node together with the totals of its pods."""

from collections.abc import Mapping
from typing import NamedTuple

from exporter.accounting.amounts import left, shifted, total
from exporter.accounting.device_accounts import as_served, with_devices
from exporter.accounting.device_ledger import Catalogue, NodeDevices
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import MEMORY, STANDARD, Amounts, in_order, is_device
from exporter.accounting.records import PodRecord
from exporter.accounting.sums import NO_SUMS, Sums, Turnover, adjusted, counts_alike, turnover

_NO_DEVICES: Mapping[str, Amounts] = {}


class Account(NamedTuple):
    node: Node
    as_asked: Mapping[str, PodRecord]  # Its pods by `namespace/name`, with the devices that they ask for.
    devices: NodeDevices | None
    held_devices: Mapping[str, Amounts]  # By pod.
    idle_devices: Mapping[str, Amounts]  # By namespace: held by claims that no pod here uses.
    catalogue: Catalogue
    nominees: Mapping[str, PodRecord]  # Pending pods for which room is held here.
    sums: Sums
    resources: tuple[str, ...]  # The standard ones, and any other that the node has or is asked for.
    requests: Amounts
    daemon_requests: Amounts
    limits: Amounts
    free: Amounts  # Allocatable less requests.
    spare: Amounts  # What is free, and what pods of negative priority would yield.
    room: Amounts  # What a new pod can have: the spare, less what is held for nominated pods.
    movable: Amounts  # The requests that would need a new home if the node were lost.
    swap_eligible_pods: int
    swap_allowance: int | None  # None on a node with no swap.

    @property
    def pods(self) -> Mapping[str, PodRecord]:
        """With the devices that they hold."""
        return as_served(self.as_asked, self.node, self.held_devices)

    @property
    def unbounded_pods(self) -> Amounts:
        return {resource: self.sums.unbounded.get(resource, 0) for resource in BOUNDABLE}

    @property
    def daemon_unbounded_pods(self) -> Amounts:
        return {resource: self.sums.daemon_unbounded.get(resource, 0) for resource in BOUNDABLE}

    @property
    def unseen(self) -> tuple[str, ...]:
        """Devices that its pods ask for, which it may well have by way of DRA that is not counted."""
        if len(self.resources) == len(STANDARD) or (self.catalogue.is_read and not self.catalogue.withheld):
            return ()
        node = self.node
        return tuple(
            name
            for name in self.resources
            if is_device(name) and name not in node.allocatable and not node.capacity.get(name)
        )

    def differs_only_in_totals(self, old: "Account | None") -> bool:
        return (
            old is not None
            and (old.node, old.resources, old.catalogue) == (self.node, self.resources, self.catalogue)
            and old.unseen == self.unseen
        )


def make_account(
    node: Node,
    as_asked: Mapping[str, PodRecord],
    nominees: Mapping[str, PodRecord],
    devices: NodeDevices | None,
    catalogue: Catalogue,
    *,
    old: Account | None,
) -> tuple[Account, Turnover]:
    """With the pods that must be counted in and out to get from the node's `old` account to this one."""
    in_use = idle = _NO_DEVICES
    if devices:
        node, in_use, idle = with_devices(node, as_asked, devices, catalogue)
    pods = as_served(as_asked, node, in_use)
    if old and counts_alike(old.node, node):
        change = turnover(old.pods, pods)
        sums = adjusted(adjusted(old.sums, change.came, node, 1), change.went, node, -1)
    else:
        change = Turnover(list(pods.values()), list(old.pods.values()) if old else ())
        sums = adjusted(NO_SUMS, change.came, node, 1)
    requests = total((sums.daemon, sums.movable, sums.yielding, *idle.values()))
    spare = free = left(node.allocatable, requests)
    if sums.yielding or sums.daemon_yielding:
        firm = shifted(requests, total((sums.yielding, sums.daemon_yielding)), -1)
        never_preempted_for = {name: free.get(name, 0) for name in node.dynamic}
        spare = {**left(node.allocatable, firm), **never_preempted_for}
    held = total([size.requests for size, standing in nominees.values() if not standing.yields])
    account = Account(
        node=node,
        as_asked=as_asked,
        devices=devices,
        held_devices=in_use,
        idle_devices=idle,
        catalogue=catalogue,
        nominees=nominees,
        sums=sums,
        resources=in_order(node.capacity, node.allocatable, requests),
        requests=requests,
        daemon_requests=sums.daemon,
        limits=sums.limits,
        free=free,
        spare=spare,
        room=left(spare, held) if held else spare,
        movable=sums.movable,
        swap_eligible_pods=sums.swap.get("pods", 0),
        swap_allowance=sums.swap.get("bytes", 0) if node.swap and node.capacity.get(MEMORY) else None,
    )
    return account, change
