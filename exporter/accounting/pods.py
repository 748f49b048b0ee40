"""A pod's requests and limits as kube-scheduler counts them. All amounts here are in thousandths.

The functions that are cited are in k8s.io/component-helpers/resource/helpers.go. Each has a twin for limits.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from exporter.accounting.quantity import CPU, MEMORY, Amounts, is_hugepages
from exporter.accounting.versions import Resize


class Resources(NamedTuple):
    requests: Amounts
    limits: Amounts


NO_RESOURCES = Resources({}, {})


class Role(Enum):
    INIT = "init"
    SIDECAR = "sidecar"
    APP = "app"


class Sizing(NamedTuple):
    """The size of a container or a whole pod: asked for, granted by the kubelet, and in force."""

    spec: Resources
    allocated: Amounts
    actuated: Resources | None


class Container(NamedTuple):
    name: str
    role: Role
    sizing: Sizing


class Pod(NamedTuple):
    containers: Sequence[Container]  # In starting order: init containers and sidecars, then the apps.
    sizing: Sizing
    overhead: Amounts
    infeasible: bool  # The kubelet has refused a resize, so the spec will never apply.


def plus(first: Amounts, second: Amounts) -> Amounts:
    if not first:
        return second
    result = {**first}
    for name, value in second.items():
        result[name] = result.get(name, 0) + value
    return result


def largest(first: Amounts, *others: Amounts) -> Amounts:
    result = {**first}
    for other in others:
        for name, value in other.items():
            if value > result.get(name, -1):
                result[name] = value
    return result


def peak(containers: Sequence[Container], amounts: Iterable[Amounts]) -> Amounts:
    """The most in use at once. An init container runs beside only the sidecars declared before it.

    `AggregateContainerRequests`, 1.34. The rule is the same from 1.29.
    """
    running: Amounts = {}
    starting = []
    for container, needed in zip(containers, amounts, strict=True):
        if container.role is Role.INIT:
            starting.append(plus(running, needed))
        else:
            running = plus(running, needed)
    return largest(running, *starting) if starting else running


def during_resize(sizing: Sizing, *, infeasible: bool) -> Resources:
    """Until a resize is over, the largest of the sizes involved is held.

    `determineContainerReqs`, 1.33 and 1.34; later `determineEffectiveRequests`.
    """
    spec, allocated, actuated = sizing
    if actuated is None or (actuated == spec and allocated == spec.requests):
        return spec
    if infeasible:
        spec = NO_RESOURCES
    return Resources(
        largest(spec.requests, actuated.requests, allocated), largest(spec.limits, actuated.limits)
    )


def container_resources(pod: Pod, rule: Resize) -> list[Resources]:
    """What each container holds, in the order of `pod.containers`.

    `AggregateContainerRequests`, 1.33 to 1.36, which reads the status of apps and sidecars only.
    """
    resizes = rule >= Resize.PER_CONTAINER
    return [
        sizing.spec if role is Role.INIT or not resizes else during_resize(sizing, infeasible=pod.infeasible)
        for _, role, sizing in pod.containers
    ]


def settable_on_pod(resource: str) -> bool:
    return resource in (CPU, MEMORY) or is_hugepages(resource)


def pod_level_resources(pod: Pod, rule: Resize) -> Resources:
    """The figures set for the pod as a whole, which replace those of its containers.

    `PodRequests`: from the spec in 1.34, and with the pod's status from 1.36.
    """
    spec = pod.sizing.spec
    if not (spec.requests or spec.limits):
        return NO_RESOURCES
    held = spec if rule < Resize.POD_LEVEL else during_resize(pod.sizing, infeasible=pod.infeasible)
    named = spec
    if rule >= Resize.WHOLE_POD:
        named = Resources(held.requests if spec.requests else {}, held.limits)
    return Resources(
        {name: held.requests.get(name, 0) for name in named.requests if settable_on_pod(name)},
        {name: held.limits.get(name, 0) for name in named.limits if settable_on_pod(name)},
    )


def _largest_total(pod: Pod) -> Resources:
    """From 1.37 the spec, the allocation and what is in force are totalled apart, then compared.

    `aggregateContainerResourcesByFn`, which `AggregateContainerRequests` calls once for each, 1.37.
    """
    specs, allocations, requests, limits = [], [], [], []
    for _, _, (spec, allocated, actuated) in pod.containers:
        fallback = NO_RESOURCES if pod.infeasible else spec
        in_force = actuated or NO_RESOURCES
        specs.append(spec)
        allocations.append(allocated or fallback.requests)
        requests.append(in_force.requests or allocated or fallback.requests)
        limits.append(in_force.limits or fallback.limits)
    # Totals that the kubelet reports for the whole pod take the place of those from its containers.
    reported = pod.sizing.actuated or NO_RESOURCES
    if pod.sizing.allocated and reported.requests:
        total_allocated, total_requests = pod.sizing.allocated, reported.requests
    else:
        total_allocated, total_requests = peak(pod.containers, allocations), peak(pod.containers, requests)
    total_limits = reported.limits or peak(pod.containers, limits)
    totals = Sizing(_peaks(pod, specs), total_allocated, Resources(total_requests, total_limits))
    return during_resize(totals, infeasible=pod.infeasible)


def _peaks(pod: Pod, each: Sequence[Resources]) -> Resources:
    if len(each) == 1:
        return each[0]
    requests, limits = [held.requests for held in each], [held.limits for held in each]
    return Resources(peak(pod.containers, requests), peak(pod.containers, limits))


def pod_resources(pod: Pod, each: Sequence[Resources], level: Resources, rule: Resize) -> Resources:
    """The pod's totals, given its `container_resources` and `pod_level_resources`.

    `PodRequests`, 1.29 to 1.37.
    """
    requests, limits = _largest_total(pod) if rule >= Resize.WHOLE_POD else _peaks(pod, each)
    if level is not NO_RESOURCES:
        requests, limits = {**requests, **level.requests}, {**limits, **level.limits}
    if pod.overhead:
        # The totals in a pod's status already hold its overhead, so 1.37 counts that twice. It is an upstream
        # bug (kubernetes/kubernetes#139627), but it is what the scheduler books.
        requests = plus(requests, pod.overhead)
        limits = plus(limits, {name: value for name, value in pod.overhead.items() if limits.get(name)})
    return Resources(requests, limits)


def is_settled(pod: Pod, total: Resources) -> bool:
    """Whether the status adds nothing to the `total` of the spec, so that every resize rule agrees."""
    if pod.infeasible:
        return False
    for _, _, (spec, allocated, actuated) in pod.containers:
        if (allocated and allocated != spec.requests) or (actuated is not None and actuated != spec):
            return False
    spec, allocated, actuated = pod.sizing
    if actuated is None:
        return True
    if pod.overhead or spec != NO_RESOURCES:
        return False
    requests = largest(total.requests, allocated, actuated.requests)
    return Resources(requests, largest(total.limits, actuated.limits)) == total
