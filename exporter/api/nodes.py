"""From a Node object to what the ledger keeps."""

from exporter.accounting.amounts import shared
from exporter.accounting.nodes import Labelling, Node, make_node
from exporter.accounting.quantity import to_units
from exporter.accounting.taints import Taint
from exporter.api import schema_pb2 as pb
from exporter.api.messages import amounts, labels_of, text


def decode_node(node: pb.Node, labelling: Labelling) -> Node:
    meta, spec, status = node.metadata, node.spec, node.status
    info = status.nodeInfo
    return make_node(
        name=text(meta.name),
        labelling=labelling,
        labels=labels_of(meta.labels[:]),
        capacity=shared(to_units(amounts(status.capacity))),
        allocatable=shared(to_units(amounts(status.allocatable))),
        kubelet_version=text(info.kubeletVersion),
        operating_system=text(info.operatingSystem),
        swap=max(0, info.swap.capacity) if info.swap.HasField("capacity") else None,
        conditions=[
            (text(condition.type), condition.status, condition.lastTransitionTime.seconds or None)
            for condition in status.conditions[:]
        ],
        taints=[Taint(text(taint.key), text(taint.value), text(taint.effect)) for taint in spec.taints[:]],
        cordoned=spec.unschedulable,
        deleting=meta.HasField("deletionTimestamp"),
    )
