"""What the default admission plugins do to a new pod: LimitRanger, Priority and RuntimeClass."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from exporter.accounting.pods import Resources, peak
from exporter.accounting.quantity import Amounts
from exporter.api import schema_pb2 as pb
from exporter.api.defaulting import SYSTEM_PRIORITIES, encode_requirements
from exporter.api.messages import amounts, labels_of, requirements
from exporter.api.pods import containers

Objects = Mapping[str, Mapping[str, Any]]


class Admitted(NamedTuple):
    doubts: list[str]
    rejection: str  # Why the pod is refused, if it is.


class _RejectedError(Exception):
    pass


def admit(pod: pb.Pod, objects: Objects) -> Admitted:
    """Changes the pod, which has had the API's defaults."""
    doubts: list[str] = []
    try:
        doubts += _apply_limit_ranges(pod, objects)
        doubts += _apply_priority(pod.spec, objects)
        doubts += _apply_runtime_class(pod.spec, objects)
    except _RejectedError as error:
        return Admitted(doubts, f"would have its pods refused: {error}")
    return Admitted(doubts, "")


def _apply_limit_ranges(pod: pb.Pod, objects: Objects) -> list[str]:
    ranges: Mapping[str, pb.LimitRange] = objects.get("limitranges", {})
    items = [
        (found.metadata.name, item)
        for key, found in sorted(ranges.items())
        if key.startswith(f"{pod.metadata.namespace}/")
        for item in found.spec.limits
    ]
    for _, item in items:
        for container in (*pod.spec.initContainers, *pod.spec.containers) if item.type == "Container" else ():
            default_limits = {**amounts(item.max), **amounts(item.default)}
            default_requests = {**amounts(item.min), **default_limits, **amounts(item.defaultRequest)}
            requests, limits = requirements[container.resources]
            container.resources = encode_requirements(
                Resources({**default_requests, **requests}, {**default_limits, **limits})
            )
    parts = containers(pod)
    sizes = [part.sizing.spec for part in parts]
    for part, (requests, limits) in zip(parts, sizes, strict=True):
        if over := [name for name, amount in requests.items() if amount > limits.get(name, amount)]:
            raise _RejectedError(f"container {part.name} requests more {over[0]} than its limit")
    level = requirements[pod.spec.resources]
    whole = Resources(
        {**peak(parts, [size.requests for size in sizes]), **level.requests},
        {**peak(parts, [size.limits for size in sizes]), **level.limits},
    )
    for name, item in items:
        _check_bounds(name, item, {"Container": sizes, "Pod": [whole]}.get(item.type, []))
    unsized = any({"cpu", "memory"} - size.requests.keys() for size in sizes)
    if unsized and "limitranges" not in objects:
        return ["leaves requests to defaults, and limitranges could not be read"]
    return []


def _check_bounds(name: str, item: pb.LimitRange.Item, sizes: Iterable[Resources]) -> None:
    def reject(bound: str, breaches: Amounts) -> None:
        if breaches:
            raise _RejectedError(f"{min(breaches)} breaks the {item.type} {bound} of LimitRange {name}")

    for requests, limits in sizes:
        reject(
            "min", {key: least for key, least in amounts(item.min).items() if requests.get(key, -1) < least}
        )
        reject(
            "max", {key: most for key, most in amounts(item.max).items() if limits.get(key, most + 1) > most}
        )
        ratios = amounts(item.maxLimitRequestRatio).items()
        reject(
            "maxLimitRequestRatio",
            {
                key: ratio
                for key, ratio in ratios
                if not 0 < 1000 * limits.get(key, 0) <= ratio * requests.get(key, 0)
            },
        )


def _not_found(kind: str, name: str, resource: str, objects: Objects) -> list[str]:
    return [
        f"names the {kind} {name}, which {'was not found' if resource in objects else 'could not be read'}"
    ]


def _apply_priority(spec: pb.PodSpec, objects: Objects) -> list[str]:
    classes: Mapping[str, pb.PriorityClass] = objects.get("priorityclasses", {})
    name = spec.priorityClassName
    if name:
        chosen = classes.get(name)
    else:
        defaults = [found for found in classes.values() if found.globalDefault]
        chosen = min(defaults, key=lambda found: found.value, default=None)
    if chosen is not None:
        spec.priority, spec.preemptionPolicy = chosen.value, chosen.preemptionPolicy
    elif name and name not in SYSTEM_PRIORITIES:
        return _not_found("PriorityClass", name, "priorityclasses", objects)
    return []


def _apply_runtime_class(spec: pb.PodSpec, objects: Objects) -> list[str]:
    if not spec.runtimeClassName:
        return []
    runtime: pb.RuntimeClass | None = objects.get("runtimeclasses", {}).get(spec.runtimeClassName)
    if runtime is None:
        return _not_found("RuntimeClass", spec.runtimeClassName, "runtimeclasses", objects)
    spec.overhead[:] = runtime.overhead.podFixed
    selected = labels_of(spec.nodeSelector)
    for label in runtime.scheduling.nodeSelector:
        if selected.get(label.key, label.value) != label.value:
            raise _RejectedError(f"its nodeSelector and that of its RuntimeClass differ on {label.key}")
    spec.nodeSelector.extend(runtime.scheduling.nodeSelector)
    spec.tolerations.extend(runtime.scheduling.tolerations)
    return []
