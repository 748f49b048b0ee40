"""All that is kept of a node, and the rules for its pool, swap and schedulability."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.quantity import Amounts, is_device
from exporter.accounting.taints import Taint
from exporter.accounting.versions import minor_version

READY = "Ready"
PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure")
STATUSES = ("true", "false", "unknown")
LINUX = "linux"
WINDOWS = "windows"

_KARPENTER_LABELS = ("karpenter.sh/nodepool", "karpenter.sh/provisioner-name")
WELL_KNOWN_POOL_KEYS = (
    *_KARPENTER_LABELS,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "kops.k8s.io/instancegroup",
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "worker.gardener.cloud/pool",
    "hypershift.openshift.io/nodePool",
    "ibm-cloud.kubernetes.io/worker-pool-name",
)
_CONTROL_PLANE_LABELS = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_ZONE_LABELS = ("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone")
_INSTANCE_LABELS = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")

_OS_LABELS = ("kubernetes.io/os", "beta.kubernetes.io/os")

_FIRST_MINOR_TO_REPORT_SWAP = 33


class Labelling(NamedTuple):
    """Which node labels name the pool, and which are kept for `headroom_node_info`."""

    pool: Sequence[str] = WELL_KNOWN_POOL_KEYS
    kept: Sequence[str] = ()


class Condition(NamedTuple):
    status: str  # One of STATUSES.
    since: int | None


class Node(NamedTuple):
    name: str
    labels: Mapping[str, str]
    pool: str
    zone: str
    os: str
    serverless: str  # `fargate` or `virtual` for a node that is no machine with room to offer; else empty.
    karpenter: bool
    instance_type: str
    kubelet_version: str
    kept_labels: tuple[str, ...]  # The values for `Labelling.kept`.
    capacity: Amounts
    allocatable: Amounts
    swap: int | None  # None where the kubelet cannot tell.
    conditions: Mapping[str, Condition]
    cordoned: bool
    deleting: bool
    taints: tuple[Taint, ...]  # Those that keep pods away, sorted.
    obstacles: tuple[str, ...]  # Why it is not schedulable; empty if it is.
    dynamic: tuple[str, ...] = ()  # In an account, the resources that come by Dynamic Resource Allocation.


def make_node(
    *,
    name: str,
    labelling: Labelling,
    labels: Mapping[str, str],
    capacity: Amounts,
    allocatable: Amounts,
    kubelet_version: str = "",
    operating_system: str = "",
    swap: int | None = None,
    conditions: Iterable[tuple[str, str, int | None]] = (),
    taints: Iterable[Taint] = (),
    cordoned: bool = False,
    deleting: bool = False,
) -> Node:
    known = _conditions(conditions)
    repelling = tuple(sorted({taint for taint in taints if taint.repels}))
    if swap is None and (minor_version(kubelet_version) or 0) >= _FIRST_MINOR_TO_REPORT_SWAP:
        swap = 0  # Such a kubelet leaves the field out when there is no swap.
    os = _first(labels, _OS_LABELS).lower() or operating_system.lower() or LINUX
    serverless = _serverless(labels, repelling)
    return Node(
        name=name,
        labels=labels,
        pool=_labelled_pool(labels, labelling.pool) or serverless or _pool_by_role(labels, os),
        os=os,
        serverless=serverless,
        karpenter=any(key in labels for key in _KARPENTER_LABELS),
        zone=_first(labels, _ZONE_LABELS),
        instance_type=_first(labels, _INSTANCE_LABELS),
        kubelet_version=kubelet_version,
        kept_labels=tuple(labels.get(key, "") for key in labelling.kept),
        capacity=capacity,
        allocatable=allocatable,
        swap=swap,
        conditions=known,
        cordoned=cordoned,
        deleting=deleting,
        taints=repelling,
        obstacles=_obstacles(known, repelling, cordoned=cordoned, deleting=deleting),
    )


def _first(labels: Mapping[str, str], keys: Iterable[str]) -> str:
    return next(filter(None, map(labels.get, keys)), "")


def _labelled_pool(labels: Mapping[str, str], keys: Iterable[str]) -> str:
    for key in keys:
        if key in labels:
            return labels[key] or key.rpartition("/")[2]  # A role label says it all in its key.
    return ""


def _pool_by_role(labels: Mapping[str, str], os: str) -> str:
    if any(key in labels for key in _CONTROL_PLANE_LABELS):
        return "control-plane"
    return WINDOWS if os == WINDOWS else "unpooled"


def _serverless(labels: Mapping[str, str], taints: Iterable[Taint]) -> str:
    """A Fargate node is made for one pod, and a virtual kubelet reports a made-up size."""
    if labels.get("eks.amazonaws.com/compute-type") == "fargate":
        return "fargate"
    has_provider = any(taint.key == "virtual-kubelet.io/provider" for taint in taints)
    return "virtual" if has_provider or labels.get("type") == "virtual-kubelet" else ""


def withdrawn(node: Node, resource: str) -> int:
    """Devices that the node has but does not offer: their plugin is down, or calls them unhealthy."""
    if not is_device(resource) or resource in node.dynamic:  # Partitions overlap, so not all can be had.
        return 0
    return max(0, node.capacity.get(resource, 0) - node.allocatable.get(resource, 0))


def _conditions(reported: Iterable[tuple[str, str, int | None]]) -> dict[str, Condition]:
    conditions: dict[str, Condition] = {}
    for kind, status, since in reported:
        conditions.setdefault(
            kind, Condition({"True": "true", "False": "false"}.get(status, "unknown"), since)
        )
    return dict.fromkeys((READY, *PRESSURES), Condition("unknown", None)) | conditions


def _obstacles(
    conditions: Mapping[str, Condition], taints: Iterable[Taint], *, cordoned: bool, deleting: bool
) -> tuple[str, ...]:
    found = []
    if conditions[READY].status != "true":
        found.append("NotReady" if conditions[READY].status == "false" else "ReadyUnknown")
    if cordoned:
        found.append("Cordoned")
    if deleting:
        found.append("Deleting")
    found += [
        kind
        for kind in (*PRESSURES, "NetworkUnavailable")
        if kind in conditions and conditions[kind].status == "true"
    ]
    # Each of the above brings a lifecycle taint with it, so taints are named only when they are news.
    if not found:
        found = [f"taint {taint.key}" for taint in taints if taint.is_lifecycle]
    return tuple(dict.fromkeys(found))
