"""All that is kept of a pod. Replicas share one footprint."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from exporter.accounting.pods import (
    Pod,
    Resources,
    Role,
    container_resources,
    is_settled,
    pod_level_resources,
    pod_resources,
)
from exporter.accounting.quantity import CPU, MEMORY, PODS, STORAGE, Amounts, to_units, whole_units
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


class Standing(NamedTuple):
    """What a footprint depends on besides sizes."""

    namespace: str
    daemonset: bool
    mirror: bool
    priority: int
    pending: Pending | None
    nominated: str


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
    by_rule: "Mapping[Resize, Footprint] | None" = (
        None  # Only while releases differ about it, as in a resize.
    )


def footprint(pod: Pod, standing: Standing) -> Footprint:
    by_spec, total = _footprint_under(Resize.IGNORED, pod, standing)
    if is_settled(pod, total):
        return by_spec
    by_rule = {rule: _footprint_under(rule, pod, standing)[0] for rule in Resize}
    if all(variant == by_spec for variant in by_rule.values()):
        return by_spec
    return by_spec._replace(by_rule=by_rule)


def _footprint_under(rule: Resize, pod: Pod, standing: Standing) -> tuple[Footprint, Resources]:
    each = container_resources(pod, rule)
    level = pod_level_resources(pod, rule)
    total = pod_resources(pod, each, level, rule)
    requests = to_units(total.requests)
    requests[PODS] = 1
    may_swap = not standing.mirror and standing.priority < CRITICAL_PRIORITY and not _guaranteed(level)
    yields = standing.priority < 0 and not standing.mirror  # Preempting a mirror pod does not stop it.
    result = Footprint(
        namespace=standing.namespace,
        requests=requests,
        limits=to_units(total.limits),
        unbounded=_unbounded(pod, each, level),
        daemon=standing.daemonset or standing.mirror,
        swappable=_swappable(pod, each) if may_swap else (),
        pending=Pending.LOW_PRIORITY if yields and standing.pending else standing.pending,
        yields=yields,
        nominated=standing.nominated,
    )
    return result, total


def _unbounded(pod: Pod, each: Sequence[Resources], level: Resources) -> Unbounded:
    resources, containers = [], []
    for resource in BOUNDABLE:
        if level.limits.get(resource):
            continue
        bare = [c.name for c, held in zip(pod.containers, each, strict=True) if not held.limits.get(resource)]
        # One storage limit bounds the pod: the kubelet holds all of it to the sum of those declared.
        is_bounded = len(bare) < len(each) if resource == STORAGE else not bare
        if not is_bounded:
            resources.append(resource)
            containers.append(tuple(bare))
    return _shared(tuple(resources), tuple(containers))


_shared = lru_cache(maxsize=1024)(Unbounded)


def _guaranteed(level: Resources) -> bool:
    """Only pod-level resources can make a pod Guaranteed when a container's request is not its limit."""
    return all(
        level.limits.get(name) and level.limits[name] == level.requests.get(name) for name in (CPU, MEMORY)
    )


def _swappable(pod: Pod, each: Sequence[Resources]) -> tuple[int, ...]:
    swappable = []
    for container, held in zip(pod.containers, each, strict=True):
        request = held.requests.get(MEMORY)
        if request and request != held.limits.get(MEMORY) and container.role is not Role.INIT:
            swappable.append(whole_units(request))
    return tuple(swappable)
