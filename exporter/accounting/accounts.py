"""A node together with the totals of its pods."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from exporter.accounting.footprint import BOUNDABLE, Footprint
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import MEMORY, Amounts, in_order


class Account(NamedTuple):
    node: Node
    resources: tuple[str, ...]  # The standard ones, and any other that the node has or is asked for.
    requests: Amounts
    daemon_requests: Amounts
    limits: Amounts
    unbounded_pods: Amounts
    free: Amounts
    movable: Amounts  # The requests that would need a new home if the node were lost.
    swap_eligible_pods: int
    swap_allowance: int | None  # None on a node with no swap.

    def differs_only_in_totals(self, old: "Account | None") -> bool:
        return old is not None and old.node is self.node and old.resources == self.resources


def total(amounts: Iterable[Amounts]) -> dict[str, int]:
    result: dict[str, int] = {}
    get = result.get
    for own in amounts:
        for name, value in own.items():
            result[name] = get(name, 0) + value
    return result


def make_account(node: Node, pods: Collection[Footprint]) -> Account:
    daemon = total([pod.requests for pod in pods if pod.daemon])
    movable = total([pod.requests for pod in pods if not pod.daemon])
    requests = total((daemon, movable))
    unbounded = [resource for pod in pods for resource in pod.unbounded.resources]
    swappable = [pod.swappable for pod in pods if pod.swappable]
    return Account(
        node,
        in_order(node.capacity, node.allocatable, requests),
        requests,
        daemon,
        total([pod.limits for pod in pods]),
        {resource: unbounded.count(resource) for resource in BOUNDABLE},
        {name: max(0, value - requests.get(name, 0)) for name, value in node.allocatable.items()},
        movable,
        len(swappable),
        _swap_allowance(node, swappable),
    )


def _swap_allowance(node: Node, swappable: Iterable[tuple[int, ...]]) -> int | None:
    """LimitedSwap grants each container the share of swap that its request is of the node's memory."""
    swap, memory = node.swap, node.capacity.get(MEMORY)
    if not swap or not memory:
        return None
    return sum([request * swap // memory for pod in swappable for request in pod])
