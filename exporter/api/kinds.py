"""Every kind that is read. Watches, one-off reads, saved files, metrics and RBAC all follow from this."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exporter.accounting.nodes import Labelling
from exporter.api import schema_pb2 as pb
from exporter.api.defaulting import default_node, default_pod
from exporter.api.nodes import decode_node
from exporter.api.pods import FINISHED_PHASES, decode_pod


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

KINDS = [NODES, PODS]
