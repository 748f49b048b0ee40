"""Every kind that is read. Watches, one-off reads, saved files, metrics and RBAC all follow from this."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exporter.accounting.nodes import Labelling
from exporter.api import schema_pb2 as pb
from exporter.api.budgets import decode_budget
from exporter.api.defaulting import default_node, default_pod
from exporter.api.devices import (
    decode_class,
    decode_device_claim,
    decode_slice,
    decode_taint_rule,
    decode_template,
)
from exporter.api.messages import labels_of
from exporter.api.nodes import decode_node
from exporter.api.pods import FINISHED_PHASES, decode_pod
from exporter.api.storage import decode_claim, decode_csi_node, decode_volume


class Kind(NamedTuple):
    group: str  # Empty for the core API.
    version: str
    resource: str  # Also the name of its table in the ledger.
    message: type[Any]  # Named as the kind is, and with a `metadata` field.
    decode: Callable[[Any, Labelling], Any]  # To what is kept of an object, or None for nothing.
    namespaced: bool = False
    required: bool = False  # Without it the exporter is blind, and a report fails.
    watched: bool = True  # By `serve`. Otherwise only the reports that need it read it.
    selector: str = ""  # A field selector that spares the server sending what `decode` would drop.
    default: Callable[[Any], None] | None = None  # Fills in what the server would, for a saved file.

    @property
    def name(self) -> str:
        return self.message.__name__

    def path(self, namespace: str = "") -> str:
        root = f"/apis/{self.group}" if self.group else "/api"
        scope = f"/namespaces/{namespace}" if namespace and self.namespaced else ""
        return f"{root}/{self.version}{scope}/{self.resource}"

    def narrowed(self, field: str, value: str) -> "Kind":
        escaped = value.translate({ord(special): f"\\{special}" for special in "\\,="})
        return self._replace(selector=f"{self.selector},{field}={escaped}".lstrip(","))


NODES = Kind("", "v1", "nodes", pb.Node, decode_node, required=True, default=default_node)
PODS = Kind(
    "",
    "v1",
    "pods",
    pb.Pod,
    lambda pod, _: decode_pod(pod),
    namespaced=True,
    required=True,
    selector=",".join(f"status.phase!={phase}" for phase in FINISHED_PHASES),
    default=default_pod,
)

PLACEMENT_KINDS = [
    Kind("", "v1", "namespaces", pb.Namespace, lambda item, _: labels_of(item.metadata.labels[:])),
    Kind(
        "",
        "v1",
        "persistentvolumeclaims",
        pb.PersistentVolumeClaim,
        lambda item, _: decode_claim(item),
        namespaced=True,
    ),
    Kind("", "v1", "persistentvolumes", pb.PersistentVolume, lambda item, _: decode_volume(item)),
    Kind("storage.k8s.io", "v1", "csinodes", pb.CSINode, lambda item, _: decode_csi_node(item)),
]
BUDGETS = Kind(
    "policy",
    "v1",
    "poddisruptionbudgets",
    pb.PodDisruptionBudget,
    lambda item, _: decode_budget(item),
    namespaced=True,
    watched=False,
)
# These are few, and only `admission` reads them, so they are kept as they come.
ADMISSION_KINDS = [
    Kind("scheduling.k8s.io", "v1", "priorityclasses", pb.PriorityClass, lambda item, _: item, watched=False),
    Kind("", "v1", "limitranges", pb.LimitRange, lambda item, _: item, namespaced=True, watched=False),
    Kind("node.k8s.io", "v1", "runtimeclasses", pb.RuntimeClass, lambda item, _: item, watched=False),
]

_DRA = "resource.k8s.io", "v1"
DEVICE_KINDS = [
    Kind(*_DRA, "resourceslices", pb.ResourceSlice, lambda item, _: decode_slice(item)),
    Kind(
        *_DRA, "resourceclaims", pb.ResourceClaim, lambda item, _: decode_device_claim(item), namespaced=True
    ),
    Kind(*_DRA, "deviceclasses", pb.DeviceClass, lambda item, _: decode_class(item)),
    Kind(*_DRA, "devicetaintrules", pb.DeviceTaintRule, lambda item, _: decode_taint_rule(item)),
]
CLAIM_TEMPLATES = Kind(
    *_DRA,
    "resourceclaimtemplates",
    pb.ResourceClaimTemplate,
    lambda item, _: decode_template(item),
    namespaced=True,
    watched=False,
)

KINDS = [NODES, PODS, *PLACEMENT_KINDS, *DEVICE_KINDS, BUDGETS, CLAIM_TEMPLATES, *ADMISSION_KINDS]
