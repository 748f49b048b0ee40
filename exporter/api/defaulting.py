"""What the API server would fill in for a hand-typed manifest. It changes nothing in a served object."""

from collections.abc import Iterable

from exporter.accounting.pods import Resources, peak, settable_on_pod
from exporter.accounting.quantity import Amounts, is_hugepages
from exporter.accounting.records import CRITICAL_PRIORITY
from exporter.accounting.shapes import check_container_resource
from exporter.api import schema_pb2 as pb
from exporter.api.from_json import encode_amount
from exporter.api.messages import requirements
from exporter.api.pods import containers
from exporter.memo import Memo

_RESTART_POLICIES = ("Always", "OnFailure", "Never")
TAINT_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
SYSTEM_PRIORITIES = {
    "system-cluster-critical": CRITICAL_PRIORITY,
    "system-node-critical": CRITICAL_PRIORITY + 1000,
}


def encode_requirements(resources: Resources) -> bytes:
    def entries(milli: Amounts) -> Iterable[bytes]:
        return [encode_amount(name, f"{value}m") for name, value in sorted(milli.items())]

    return pb.Requirements(
        requests=entries(resources.requests), limits=entries(resources.limits)
    ).SerializeToString()


def _default_container(block: bytes) -> bytes:
    requests, limits = requirements[block]
    for name in (*requests, *limits):
        check_container_resource(name)
    return (
        block
        if limits.keys() <= requests.keys()
        else encode_requirements(Resources({**limits, **requests}, limits))
    )


_container_defaults = Memo(_default_container, max_bytes=2**21)


def check_one_of(field: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise ValueError(f"{field}: {value[:40]!r} is not one of {', '.join(allowed)}")


def default_pod(pod: pb.Pod) -> None:
    """Raises ValueError for what the server would refuse and we could only miscount."""
    spec = pod.spec
    if not spec.containers:
        raise ValueError("spec.containers is missing or empty; is the file cut short?")
    for field in ("initContainers", "containers"):
        for index, container in enumerate(getattr(spec, field)[:]):
            where = f"spec.{field}[{index}]"
            check_one_of(f"{where}.restartPolicy", container.restartPolicy or "Never", _RESTART_POLICIES)
            try:
                container.resources = _container_defaults[container.resources]
            except ValueError as error:
                raise ValueError(f"{where}.resources: {error}") from None
            for port in container.ports[:] if spec.hostNetwork else ():
                port.hostPort = port.hostPort or port.containerPort
    if not spec.HasField("priority"):
        spec.priority = SYSTEM_PRIORITIES.get(spec.priorityClassName, 0)
    if spec.resources:
        _default_pod_level(pod)


def _default_pod_level(pod: pb.Pod) -> None:
    """A pod-level request that is left out is its containers' total, or failing that the pod's limit."""
    requests, limits = requirements[pod.spec.resources]
    if not limits:
        return
    parts = containers(pod)
    summed = peak(parts, [container.sizing.spec.requests for container in parts])
    inherited = {
        name: value for name, value in summed.items() if settable_on_pod(name) and not is_hugepages(name)
    }
    pod.spec.resources = encode_requirements(Resources({**limits, **inherited, **requests}, limits))


def default_node(node: pb.Node) -> None:
    for index, taint in enumerate(node.spec.taints):
        check_one_of(f"spec.taints[{index}].effect", taint.effect, TAINT_EFFECTS)
    if not node.status.allocatable:
        node.status.allocatable.extend(node.status.capacity)
