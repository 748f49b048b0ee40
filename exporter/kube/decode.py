"""From API objects to what the ledger keeps."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial

from exporter.accounting.footprint import Footprint, Pending, footprint
from exporter.accounting.ledger import Ledger, Placement
from exporter.accounting.nodes import Labelling, Node, make_node
from exporter.accounting.pods import Container, Pod, Resources, Role, Sizing
from exporter.accounting.quantity import Amounts, parse_milli, to_units
from exporter.accounting.taints import Taint
from exporter.accounting.versions import Resize, resize_rule
from exporter.kube import schema_pb2 as pb
from exporter.kube.framing import parse
from exporter.memo import Memo

FINISHED_PHASES = ("Succeeded", "Failed")
_MIRROR_ANNOTATION = "kubernetes.io/config.mirror"


def text(value: str | bytes) -> str:
    """The server stores free text that is not UTF-8, and protobuf hands such a string over as bytes."""
    return value if isinstance(value, str) else value.decode(errors="replace")


def _amount(data: bytes) -> tuple[str, int]:
    amount = parse(pb.Amount, data)
    try:
        milli = parse_milli(text(amount.quantity.text))
    except ValueError:
        milli = 0  # Only a status can hold a negative amount, and there it never is the largest.
    return text(amount.name), milli


_amounts = Memo(_amount, max_bytes=2**21)


def amounts(entries: Sequence[bytes]) -> Amounts:
    return dict(map(_amounts.__getitem__, entries[:]))


def _requirements(data: bytes) -> Resources:
    block = parse(pb.Requirements, data)
    return Resources(amounts(block.requests), amounts(block.limits))


requirements = Memo(_requirements, max_bytes=2**21)


def _sizing(spec: bytes, status: pb.ContainerStatus | pb.PodStatus | None) -> Sizing:
    if status is None:
        return Sizing(requirements[spec], {}, None)
    actuated = requirements[status.resources] if status.HasField("resources") else None
    return Sizing(requirements[spec], amounts(status.allocatedResources), actuated)


def containers(pod: pb.Pod) -> list[Container]:
    spec, status = pod.spec, pod.status
    statuses = {own.name: own for own in status.containerStatuses[:] + status.initContainerStatuses[:]}
    roles = [(c, Role.SIDECAR if c.restartPolicy == "Always" else Role.INIT) for c in spec.initContainers[:]]
    roles += [(c, Role.APP) for c in spec.containers[:]]
    return [Container(text(c.name), role, _sizing(c.resources, statuses.get(c.name))) for c, role in roles]


def _footprint(rule: Resize, data: bytes) -> Footprint | None:
    pod = parse(pb.Pod, data)
    meta, spec, status = pod.metadata, pod.spec, pod.status
    if status.phase in FINISHED_PHASES:
        return None
    reasons = {own.type: own.reason for own in status.conditions[::-1]}  # Of duplicates the first counts.
    if meta.HasField("deletionTimestamp"):
        pending = None
    elif spec.schedulingGates:
        pending = Pending.GATED
    else:
        pending = Pending.UNSCHEDULABLE if reasons.get("PodScheduled") == "Unschedulable" else Pending.WAITING
    return footprint(
        Pod(
            containers(pod),
            _sizing(spec.resources, status),
            amounts(spec.overhead),
            infeasible=reasons.get("PodResizePending") == "Infeasible",
        ),
        rule,
        namespace=sys.intern(text(meta.namespace)),
        daemonset=any(owner.controller and owner.kind == "DaemonSet" for owner in meta.ownerReferences[:]),
        mirror=_MIRROR_ANNOTATION in [annotation.key for annotation in meta.annotations[:]],
        priority=spec.priority,
        pending=pending,
        nominated=text(status.nominatedNodeName),
    )


def rule_for(ledger: Ledger, server_version: str | None) -> Resize:
    """The server's version decides. Where that is not known, the newest kubelet stands in."""
    kubelets = (node.kubelet_version for node in ledger.nodes.by_name.values())
    return resize_rule([server_version] if server_version else kubelets)


class PodDecoder:
    """Stripped of its name, version and node, a pod has the same bytes as its replicas: those are the key."""

    def __init__(self, rule: Resize) -> None:
        self.rule = rule
        self._footprints = Memo(partial(_footprint, rule), max_bytes=2**23)

    def __call__(self, pod: pb.Pod) -> tuple[str, Placement | None]:
        """The pod's key and placement. This consumes `pod`, which should have no unknown fields."""
        meta, spec = pod.metadata, pod.spec
        key, node = f"{meta.namespace}/{meta.name}", spec.nodeName
        meta.name = meta.resourceVersion = spec.nodeName = ""
        shared = self._footprints[pod.SerializeToString()]
        return key, shared and (node, shared)


def _conditions(reported: Iterable[pb.NodeCondition]) -> list[tuple[str, str, int | None]]:
    return [(text(own.type), own.status, own.lastTransitionTime.seconds or None) for own in reported]


def decode_node(labelling: Labelling, node: pb.Node) -> tuple[str, Node]:
    meta, spec, status = node.metadata, node.spec, node.status
    info, name = status.nodeInfo, text(meta.name)
    return name, make_node(
        name=name,
        labelling=labelling,
        labels={label.key: text(label.value) for label in meta.labels[:]},
        capacity=to_units(amounts(status.capacity)),
        allocatable=to_units(amounts(status.allocatable)),
        kubelet_version=text(info.kubeletVersion),
        operating_system=text(info.operatingSystem),
        swap=max(0, info.swap.capacity) if info.swap.HasField("capacity") else None,
        conditions=_conditions(status.conditions[:]),
        taints=[Taint(text(own.key), text(own.value), text(own.effect)) for own in spec.taints[:]],
        cordoned=spec.unschedulable,
        deleting=meta.HasField("deletionTimestamp"),
    )
