"""From a Pod object to what the ledger keeps."""

import sys
from typing import Any

from exporter.accounting.footprint import Footprint, footprint
from exporter.accounting.pods import Container, Pod, Role, Sizing
from exporter.accounting.records import Pending, PodRecord, Standing, make_standing
from exporter.accounting.tables import Placed
from exporter.accounting.workloads import Workload, controlled_by
from exporter.api import schema_pb2 as pb
from exporter.api.messages import amounts, parse, requirements, text
from exporter.memo import Memo

FINISHED_PHASES = ("Succeeded", "Failed")
TEMPLATE_HASH = "pod-template-hash"
_PLACING_FIELDS: tuple[Any, ...] = (
    "volumes",
    "nodeSelector",
    "affinity",
    "tolerations",
    "topologySpreadConstraints",
)
_MIRROR_ANNOTATION = "kubernetes.io/config.mirror"


def _sizing(spec: bytes, status: pb.ContainerStatus | pb.PodStatus | None) -> Sizing:
    if status is None:
        return Sizing(requirements[spec], {}, None)
    actuated = requirements[status.resources] if status.HasField("resources") else None
    return Sizing(requirements[spec], amounts(status.allocatedResources), actuated)


def containers(pod: pb.Pod) -> list[Container]:
    spec, status = pod.spec, pod.status
    statuses = {entry.name: entry for entry in status.containerStatuses[:] + status.initContainerStatuses[:]}
    roles = [(c, Role.SIDECAR if c.restartPolicy == "Always" else Role.INIT) for c in spec.initContainers[:]]
    roles += [(c, Role.APP) for c in spec.containers[:]]
    return [Container(text(c.name), role, _sizing(c.resources, statuses.get(c.name))) for c, role in roles]


def _reason(pod: pb.Pod, condition_type: str) -> str:
    """Of duplicates, the first counts."""
    for condition in pod.status.conditions[:]:
        if condition.type == condition_type:
            return condition.reason
    return ""


def sizes_of(pod: pb.Pod) -> Pod:
    spec = pod.spec
    infeasible = _reason(pod, "PodResizePending") == "Infeasible"
    return Pod(containers(pod), _sizing(spec.resources, pod.status), amounts(spec.overhead), infeasible)


def _footprint(data: bytes) -> tuple[Footprint, bool]:
    """And whether any container has a host port."""
    pod = parse(pb.Pod, data)
    everything = pod.spec.containers[:] + pod.spec.initContainers[:]
    return footprint(sizes_of(pod)), any(
        port.hostPort for container in everything for port in container.ports[:]
    )


def _controller(meta: pb.PodMeta, namespace: str) -> Workload | None:
    for owner in meta.ownerReferences[:]:
        if owner.controller:
            hashes = [label.value for label in meta.labels[:] if label.key == TEMPLATE_HASH]
            return controlled_by(
                namespace, sys.intern(text(owner.kind)), text(owner.name), text(hashes[0]) if hashes else ""
            )
    return None


def _device_claims(pod: pb.Pod) -> tuple[str, ...]:
    status = pod.status
    names = [entry.resourceClaimName for entry in pod.spec.resourceClaims[:]]
    names += [entry.resourceClaimName for entry in status.resourceClaimStatuses[:]]
    return tuple(
        text(name) for name in (*names, status.extendedResourceClaimStatus.resourceClaimName) if name
    )


def _standing(data: bytes) -> Standing:
    pod = parse(pb.Pod, data)
    meta, spec = pod.metadata, pod.spec
    if meta.HasField("deletionTimestamp"):
        pending = None
    elif spec.schedulingGates:
        pending = Pending.GATED
    else:
        pending = (
            Pending.UNSCHEDULABLE if _reason(pod, "PodScheduled") == "Unschedulable" else Pending.WAITING
        )
    namespace = sys.intern(text(meta.namespace))
    return make_standing(
        namespace=namespace,
        controller=_controller(meta, namespace),
        mirror=_MIRROR_ANNOTATION in [annotation.key for annotation in meta.annotations[:]],
        priority=spec.priority,
        pending=pending,
        nominated=text(pod.status.nominatedNodeName),
        device_claims=_device_claims(pod),
        constraints=data,
    )


_footprints = Memo(_footprint, max_bytes=2**22)
_standings = Memo(_standing, max_bytes=2**22)


def _record(data: bytes) -> PodRecord | None:
    """Sizes and standing are cached apart: autoscaled pods differ in one, stateful ones in the other."""
    sized = parse(pb.Pod, data)
    if sized.status.phase in FINISHED_PHASES:
        return None
    sized.ClearField("metadata")
    sized.status.ClearField("resourceClaimStatuses")
    sized.status.ClearField("extendedResourceClaimStatus")
    for field in _PLACING_FIELDS:
        sized.spec.ClearField(field)
    size, has_host_ports = _footprints[sized.SerializeToString()]
    rest = parse(pb.Pod, data)
    rest.status.ClearField("containerStatuses")
    rest.status.ClearField("initContainerStatuses")
    rest.status.ClearField("allocatedResources")
    rest.status.ClearField("resources")
    if not has_host_ports:
        rest.spec.ClearField("containers")
        rest.spec.ClearField("initContainers")
    return PodRecord(size, _standings[rest.SerializeToString()])


_records = Memo(_record, max_bytes=2**22)


def decode_pod(pod: pb.Pod) -> Placed | None:
    """None for a pod that has finished. This consumes `pod`, which should have no unknown fields.

    Stripped of its name, version and node, a pod has the same bytes as its replicas, which are decoded once.
    """
    meta, spec = pod.metadata, pod.spec
    node = spec.nodeName
    meta.name = meta.resourceVersion = spec.nodeName = ""
    if node and pod.status.nominatedNodeName:
        pod.status.nominatedNodeName = ""  # Older servers leave it on a pod that has been bound.
    if node and spec.HasField("affinity") and _is_daemon(meta):
        spec.affinity.ClearField("nodeAffinity")  # It names the node, and such a pod never moves.
    record = _records[pod.SerializeToString()]
    return None if record is None else (node, record)


def _is_daemon(meta: pb.PodMeta) -> bool:
    return any(owner.controller and owner.kind == "DaemonSet" for owner in meta.ownerReferences[:])
