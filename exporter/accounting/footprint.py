"""What a pod books and may use. Pods of the same size share one footprint."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from exporter.accounting.pods import (
    NO_RESOURCES,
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
from exporter.memo import one_copy

BOUNDABLE = (CPU, MEMORY, STORAGE)
GUARANTEED, BURSTABLE, BEST_EFFORT = "Guaranteed", "Burstable", "BestEffort"


class Unbounded(NamedTuple):
    resources: tuple[str, ...]
    containers: tuple[tuple[str, ...], ...]  # For each of the resources, the containers responsible.


class Footprint(NamedTuple):
    requests: Amounts
    limits: Amounts
    unbounded: Unbounded
    qos: str
    swappable: tuple[int, ...]  # The memory request of each container whose size would let it swap.
    by_rule: "Mapping[Resize, Footprint] | None" = None  # Only while releases differ, as in a resize.


def footprint(pod: Pod) -> Footprint:
    by_spec, total = _footprint_under(Resize.IGNORED, pod)
    if is_settled(pod, total):
        return by_spec
    by_rule = {rule: _footprint_under(rule, pod)[0] for rule in Resize}
    if all(variant == by_spec for variant in by_rule.values()):
        return by_spec
    return by_spec._replace(by_rule=by_rule)


def _footprint_under(rule: Resize, pod: Pod) -> tuple[Footprint, Resources]:
    each = container_resources(pod, rule)
    level = pod_level_resources(pod, rule)
    total = pod_resources(pod, each, level, rule)
    requests = to_units(total.requests)
    requests[PODS] = 1
    qos = qos_class(pod)
    swappable = _swappable(pod, each) if qos == BURSTABLE else ()
    return Footprint(requests, to_units(total.limits), _unbounded(pod, each, level), qos, swappable), total


def _unbounded(pod: Pod, each: Sequence[Resources], level: Resources) -> Unbounded:
    resources, containers = [], []
    named_limits = [(c.name, held.limits) for c, held in zip(pod.containers, each, strict=True)]
    for resource in BOUNDABLE:
        if level.limits.get(resource):
            continue
        bare = []
        for name, limits in named_limits:
            if not limits.get(resource):
                bare.append(name)
        # One storage limit bounds the pod: the kubelet holds all of it to the sum of those declared.
        is_bounded = len(bare) < len(each) if resource == STORAGE else not bare
        if not is_bounded:
            resources.append(resource)
            containers.append(tuple(bare))
    return _shared(tuple(resources), tuple(containers))


@lru_cache(maxsize=1024)
def _shared(resources: tuple[str, ...], containers: tuple[tuple[str, ...], ...]) -> Unbounded:
    return Unbounded(one_copy(resources), tuple(map(one_copy, containers)))


def qos_class(pod: Pod) -> str:
    """`ComputePodQOS` in pkg/apis/core/helper/qos, 1.34. The pod's own figures, if any, decide."""
    level = pod.sizing.spec
    specs = [level] if level != NO_RESOURCES else [container.sizing.spec for container in pod.containers]
    guaranteed, asks = True, False
    for requests, limits in specs:
        for name in (CPU, MEMORY):
            request, limit = requests.get(name, 0), limits.get(name, 0)
            guaranteed = guaranteed and request == limit != 0
            asks = asks or bool(request or limit)
    if not asks:
        return BEST_EFFORT
    return GUARANTEED if guaranteed else BURSTABLE


def _swappable(pod: Pod, each: Sequence[Resources]) -> tuple[int, ...]:
    swappable = []
    for container, held in zip(pod.containers, each, strict=True):
        request = held.requests.get(MEMORY)
        if request and request != held.limits.get(MEMORY) and container.role is not Role.INIT:
            swappable.append(whole_units(request))
    return tuple(swappable)
