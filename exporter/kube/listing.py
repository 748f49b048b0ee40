"""The kinds that are listed."""

from typing import Generic, NamedTuple, TypeVar

from exporter.kube import schema_pb2 as pb
from exporter.kube.decode import FINISHED_PHASES

Item = TypeVar("Item", pb.Node, pb.Pod)


class Kind(NamedTuple, Generic[Item]):
    resource: str
    item: type[Item]
    items: type[pb.NodeList | pb.PodList]
    selector: str
    probe_path: str  # Where a list by name reads one key from etcd.


NODES = Kind("nodes", pb.Node, pb.NodeList, "", "/api/v1/nodes")
PODS = Kind(
    "pods",
    pb.Pod,
    pb.PodList,
    ",".join(f"status.phase!={phase}" for phase in FINISHED_PHASES),
    "/api/v1/namespaces/default/pods",
)


def narrowed(kind: Kind[Item], selector: str) -> Kind[Item]:
    return kind._replace(selector=f"{kind.selector},{selector}".lstrip(","))
