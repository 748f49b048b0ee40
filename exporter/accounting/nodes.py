"""All that is kept of a node, and the rules for its pool, swap and schedulability."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.quantity import Amounts
from exporter.accounting.versions import minor_version

READY = "Ready"
PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure")
STATUSES = ("true", "false", "unknown")

POOL_LABELS = (
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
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
)
_CONTROL_PLANE_LABELS = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_ZONE_LABELS = ("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone")
_INSTANCE_LABELS = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")

_LIFECYCLE_PREFIXES = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")
_LIFECYCLE_KEYS = ("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/unregistered")
_FIRST_MINOR_TO_REPORT_SWAP = 33


class Labelling(NamedTuple):
    """Which node labels name the pool, and which are kept for `headroom_node_info`."""

    pool: Sequence[str] = POOL_LABELS
    kept: Sequence[str] = ()


class Taint(NamedTuple):
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"


class Condition(NamedTuple):
    status: str  # One of STATUSES.
    since: int | None


class Node(NamedTuple):
    name: str
    pool: str
    zone: str
    instance_type: str
    kubelet_version: str
    kept_labels: tuple[str, ...]  # The values for `Labelling.kept`.
    capacity: Amounts
    allocatable: Amounts
    swap: int | None  # None where the kubelet cannot tell.
    conditions: Mapping[str, Condition]
    cordoned: bool
    taints: tuple[Taint, ...]  # Those that keep pods away, sorted.
    obstacles: tuple[str, ...]  # Why it is not schedulable; empty if it is.


def make_node(
    *,
    name: str,
    labelling: Labelling,
    labels: Mapping[str, str],
    capacity: Amounts,
    allocatable: Amounts,
    kubelet_version: str = "",
    swap: int | None = None,
    conditions: Iterable[tuple[str, str, int | None]] = (),
    taints: Iterable[Taint] = (),
    cordoned: bool = False,
    deleting: bool = False,
) -> Node:
    known = _conditions(conditions)
    repelling = tuple(sorted({taint for taint in taints if taint.effect in ("NoSchedule", "NoExecute")}))
    if swap is None and (minor_version(kubelet_version) or 0) >= _FIRST_MINOR_TO_REPORT_SWAP:
        swap = 0  # Such a kubelet leaves the field out when there is no swap.
    control_plane = any(key in labels for key in _CONTROL_PLANE_LABELS)
    return Node(
        name=name,
        pool=_first(labels, labelling.pool) or ("control-plane" if control_plane else "unpooled"),
        zone=_first(labels, _ZONE_LABELS),
        instance_type=_first(labels, _INSTANCE_LABELS),
        kubelet_version=kubelet_version,
        kept_labels=tuple(labels.get(key, "") for key in labelling.kept),
        capacity=capacity,
        allocatable=allocatable,
        swap=swap,
        conditions=known,
        cordoned=cordoned,
        taints=repelling,
        obstacles=_obstacles(known, repelling, cordoned=cordoned, deleting=deleting),
    )


def _first(labels: Mapping[str, str], keys: Iterable[str]) -> str:
    return next(filter(None, map(labels.get, keys)), "")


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
    return tuple(found) or tuple(
        dict.fromkeys(
            f"taint {key}"
            for key, _, _ in taints
            if key.startswith(_LIFECYCLE_PREFIXES) or key in _LIFECYCLE_KEYS
        )
    )
