"""From a Pod object to what the ledger keeps."""

import sys

from exporter.accounting.footprint import Footprint, Pending, Standing, footprint
from exporter.accounting.pods import Container, Pod, Role, Sizing
from exporter.accounting.tables import Placed
from exporter.api import schema_pb2 as pb
from exporter.api.messages import amounts, parse, requirements, text
from exporter.memo import Memo

FINISHED_PHASES = ("Succeeded", "Failed")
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


def _footprint(data: bytes) -> Footprint | None:
    pod = parse(pb.Pod, data)
    meta, spec, status = pod.metadata, pod.spec, pod.status
    if status.phase in FINISHED_PHASES:
        return None
    # Backwards, so that of duplicates the first counts.
    reasons = {condition.type: condition.reason for condition in status.conditions[::-1]}
    if meta.HasField("deletionTimestamp"):
        pending = None
    elif spec.schedulingGates:
        pending = Pending.GATED
    else:
        pending = Pending.UNSCHEDULABLE if reasons.get("PodScheduled") == "Unschedulable" else Pending.WAITING
    sizes = Pod(
        containers(pod),
        _sizing(spec.resources, status),
        amounts(spec.overhead),
        infeasible=reasons.get("PodResizePending") == "Infeasible",
    )
    standing = Standing(
        namespace=sys.intern(text(meta.namespace)),
        daemonset=any(owner.controller and owner.kind == "DaemonSet" for owner in meta.ownerReferences[:]),
        mirror=_MIRROR_ANNOTATION in [annotation.key for annotation in meta.annotations[:]],
        priority=spec.priority,
        pending=pending,
        nominated=text(status.nominatedNodeName),
    )
    return footprint(sizes, standing)


_footprints = Memo(_footprint, max_bytes=2**23)


def decode_pod(pod: pb.Pod) -> Placed | None:
    """None for a pod that has finished. This consumes `pod`, which should have no unknown fields.

    Stripped of its name, version and node, a pod has the same bytes as its replicas, which are decoded once.
    """
    meta, spec = pod.metadata, pod.spec
    node = spec.nodeName
    meta.name = meta.resourceVersion = spec.nodeName = ""
    shared = _footprints[pod.SerializeToString()]
    return None if shared is None else (node, shared)
