"""What adds up over a node's pods. Counting only those that came and went cuts a scrape to a third."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from exporter.accounting.amounts import shifted, total
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import MEMORY, Amounts
from exporter.accounting.records import PodRecord
from exporter.accounting.swap import is_swap_eligible, swap_allowance


class Turnover(NamedTuple):
    came: Sequence[PodRecord]
    went: Sequence[PodRecord]


def turnover(before: Mapping[str, PodRecord], after: Mapping[str, PodRecord]) -> Turnover:
    """A pod that has changed is among both."""
    return Turnover(
        [pod for key, pod in after.items() if before.get(key) is not pod],
        [pod for key, pod in before.items() if after.get(key) is not pod],
    )


def counts_alike(first: Node, second: Node) -> bool:
    """Whether a pod adds the same to its node's and its namespace's totals on both."""
    return first is second or _bearing(first) == _bearing(second)


def _bearing(node: Node) -> tuple[object, ...]:
    return node.pool, node.swap, node.os, node.capacity.get(MEMORY)


class Sums(NamedTuple):
    """No amount is zero, so sums that were adjusted equal those counted afresh."""

    daemon: Amounts  # The requests of DaemonSet and mirror pods.
    movable: Amounts  # Those of other pods that do not yield.
    yielding: Amounts  # Those of the rest.
    daemon_yielding: Amounts
    limits: Amounts
    unbounded: Amounts
    daemon_unbounded: Amounts
    swap: Amounts  # Eligible `pods`, and the `bytes` that they are allowed.


NO_SUMS = Sums(*[{}] * len(Sums._fields))


def adjusted(sums: Sums, pods: Sequence[PodRecord], node: Node, sign: int) -> Sums:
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
        *[shifted(old, total(part), sign) if part else old for old, part in zip(sums, parts, strict=True)]
    )


@cache
def _one_each(resources: tuple[str, ...]) -> Amounts:
    return dict.fromkeys(resources, 1)
