"""All that is kept of a pod. Replicas share one footprint."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from exporter.accounting.pods import (
    Pod,
    Resources,
    Role,
    container_resources,
    pod_level_resources,
    pod_resources,
)
from exporter.accounting.quantity import CPU, MEMORY, PODS, STORAGE, Amounts, to_units
from exporter.accounting.versions import Resize

BOUNDABLE = (CPU, MEMORY, STORAGE)
CRITICAL_PRIORITY = 2_000_000_000


class Pending(Enum):
    """Why a pod has no node."""

    UNSCHEDULABLE = "unschedulable"
    GATED = "gated"
    WAITING = "waiting"
    LOW_PRIORITY = "low_priority"  # A placeholder is meant to wait, so it is no unmet demand.


class Unbounded(NamedTuple):
    resources: tuple[str, ...]
    containers: tuple[tuple[str, ...], ...]  # For each of the resources, the containers responsible.


class Footprint(NamedTuple):
    namespace: str
    requests: Amounts
    limits: Amounts
    unbounded: Unbounded
    daemon: bool  # A DaemonSet or mirror pod: it goes with its node and never moves.
    swappable: tuple[int, ...]  # The memory request of each container that LimitedSwap would let swap.
    pending: Pending | None  # What it counts as while it has no node; None if it will never get one.
    yields: bool  # Its priority is negative, so any ordinary pod may take its room.
    nominated: str  # The node on which the scheduler is making room for it, if any.


def footprint(
    pod: Pod,
    rule: Resize,
    *,
    namespace: str,
    daemonset: bool = False,
    mirror: bool = False,
    priority: int = 0,
    pending: Pending | None = Pending.WAITING,
    nominated: str = "",
) -> Footprint:
    each = container_resources(pod, rule)
    level = pod_level_resources(pod, rule)
    total = pod_resources(pod, each, level, rule)
    requests = to_units(total.requests)
    requests[PODS] = 1
    may_swap = not mirror and priority < CRITICAL_PRIORITY and not _guaranteed(level)
    yields = priority < 0 and not mirror  # Preempting a mirror pod does not stop it.
    return Footprint(
        namespace,
        requests,
        to_units(total.limits),
        _unbounded(pod, each, level),
        daemonset or mirror,
        _swappable(pod, each) if may_swap else (),
        Pending.LOW_PRIORITY if yields and pending else pending,
        yields,
        nominated,
    )


def _unbounded(pod: Pod, each: Sequence[Resources], level: Resources) -> Unbounded:
    resources, containers = [], []
    for resource in BOUNDABLE:
        if level.limits.get(resource):
            continue
        bare = [c.name for c, own in zip(pod.containers, each, strict=True) if not own.limits.get(resource)]
        # One storage limit bounds the pod: the kubelet holds all of it to the sum of those declared.
        if len(bare) == len(each) if resource == STORAGE else bare:
            resources.append(resource)
            containers.append(tuple(bare))
    return _shared(tuple(resources), tuple(containers))


_shared = lru_cache(maxsize=1024)(Unbounded)


def _guaranteed(level: Resources) -> bool:
    """Only pod-level resources can make a pod Guaranteed when a container's request is not its limit."""
    return all(level.limits.get(name, 0) == level.requests.get(name) != 0 for name in (CPU, MEMORY))


def _swappable(pod: Pod, each: Sequence[Resources]) -> tuple[int, ...]:
    return tuple(
        -(-request // 1000)
        for container, own in zip(pod.containers, each, strict=True)
        if container.role is not Role.INIT
        and (request := own.requests.get(MEMORY))
        and request != own.limits.get(MEMORY)
    )
