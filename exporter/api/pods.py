"""From a Pod object to what the ledger keeps."""

import sys
from typing import Any

from exporter.accounting.footprint import footprint
from exporter.accounting.pods import Container, Pod, Role, Sizing
from exporter.accounting.records import Pending, PodRecord, Standing, make_standing
from exporter.accounting.tables import Placed
from exporter.accounting.workloads import Workload, controlled_by
from exporter.api import schema_pb2 as pb
from exporter.api.messages import amounts, parse, requirements, text
from exporter.memo import Cache, Memo, one_copy

FINISHED_PHASES = ("Succeeded", "Failed")
TEMPLATE_HASH = "pod-template-hash"
_SIZE_STATUS_FIELDS: tuple[Any, ...] = (
    "containerStatuses",
    "initContainerStatuses",
    "allocatedResources",
    "resources",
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
    found = []
    for usual_role, group in ((Role.INIT, spec.initContainers), (Role.APP, spec.containers)):
        for container in group[:]:
            is_sidecar = usual_role is Role.INIT and container.restartPolicy == "Always"
            name = container.name
            sizing = _sizing(container.resources, statuses.get(name))
            found.append(Container(text(name), Role.SIDECAR if is_sidecar else usual_role, sizing))
    return found


def _reason(pod: pb.Pod, condition_type: str) -> str:
    """Of duplicates, the first counts."""
    for condition in pod.status.conditions[:]:
        if condition.type == condition_type:
            return condition.reason
    return ""


def _sizes_of(pod: pb.Pod) -> Pod:
    spec = pod.spec
    infeasible = _reason(pod, "PodResizePending") == "Infeasible"
    overhead = amounts(spec.overhead) if spec.overhead else {}
    return Pod(containers(pod), _sizing(spec.resources, pod.status), overhead, infeasible)


def _has_host_ports(spec: pb.PodSpec) -> bool:
    for container in spec.containers[:] + spec.initContainers[:]:
        for port in container.ports[:]:
            if port.hostPort:
                return True
    return False


def _controller(meta: pb.PodMeta, namespace: str) -> Workload | None:
    for owner in meta.ownerReferences[:]:
        if owner.controller:
            hashes = [label.value for label in meta.labels[:] if label.key == TEMPLATE_HASH]
            return controlled_by(
                namespace, sys.intern(text(owner.kind)), text(owner.name), text(hashes[0]) if hashes else ""
            )
    return None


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
        device_claims=tuple(
            text(entry.resourceClaimName) for entry in spec.resourceClaims[:] if entry.resourceClaimName
        ),
        constraints=_for_placement(pod),
    )


def _for_placement(pod: pb.Pod) -> bytes:
    """This consumes `pod`. What placement does not read is two fifths of its bytes."""
    pod.metadata.ClearField("annotations")
    pod.metadata.ClearField("ownerReferences")
    if conditions := pod.status.conditions:
        readiness = [condition.status for condition in conditions[:] if condition.type == "Ready"]
        del conditions[:]
        conditions.add(type="Ready", status=text(readiness[0]) if readiness else "False")
    return pod.SerializeToString()


_standings = Memo(_standing, max_bytes=2**22)
_records: Cache[PodRecord] = Cache(max_bytes=2**22)


def _record(pod: pb.Pod) -> PodRecord:
    """Sizes and standing are shared apart: autoscaled pods differ in one, stateful ones in the other."""
    size = footprint(_sizes_of(pod))
    spec, status = pod.spec, pod.status
    for field in _SIZE_STATUS_FIELDS:
        status.ClearField(field)
    if not _has_host_ports(spec):
        spec.ClearField("containers")
        spec.ClearField("initContainers")
    return PodRecord(size, _standings[pod.SerializeToString()])


def _with_own_claims(pod: pb.Pod) -> PodRecord:
    """But for the claims that were made for it, such a pod is like its replicas."""
    status = pod.status
    made = {text(entry.name): text(entry.resourceClaimName) for entry in status.resourceClaimStatuses}
    made = {entry: claim for entry, claim in made.items() if claim}
    extended = text(status.extendedResourceClaimStatus.resourceClaimName)
    status.ClearField("resourceClaimStatuses")
    status.ClearField("extendedResourceClaimStatus")
    data = pod.SerializeToString()
    size, shared = _records.get(data) or _records.keep(data, _record(pod))
    claims = (*made.values(), *shared.device_claims, *([extended] if extended else []))
    return PodRecord(size, shared._replace(device_claims=claims, made_for=one_copy(tuple(made))))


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
    data = pod.SerializeToString()
    record = _records.get(data)
    if record is None:
        status = pod.status
        if status.phase in FINISHED_PHASES:
            return None
        if status.resourceClaimStatuses or status.HasField("extendedResourceClaimStatus"):
            return node, _with_own_claims(pod)
        record = _records.keep(data, _record(pod))
    return node, record


def _is_daemon(meta: pb.PodMeta) -> bool:
    return any(owner.controller and owner.kind == "DaemonSet" for owner in meta.ownerReferences[:])
