"""TaintToleration. A node is taken to carry the taints that its conditions and cordon imply."""

from collections.abc import Sequence

from exporter.accounting.nodes import READY, Node
from exporter.accounting.taints import Taint
from exporter.placement.constraints import Constraints, Toleration
from exporter.placement.filters.checks import Fixed
from exporter.placement.filters.cordon import CORDON
from exporter.placement.nodesets import Nodes, grouped
from exporter.placement.scene import Scene

# As the node lifecycle controller sets them.
_IMPLIED = {
    (READY, "false"): "not-ready",
    (READY, "unknown"): "unreachable",
    ("MemoryPressure", "true"): "memory-pressure",
    ("DiskPressure", "true"): "disk-pressure",
    ("PIDPressure", "true"): "pid-pressure",
    ("NetworkUnavailable", "true"): "network-unavailable",
}


def _taints_of(node: Node) -> tuple[Taint, ...]:
    if not node.obstacles:
        return node.taints
    names = [_IMPLIED.get((kind, condition.status)) for kind, condition in node.conditions.items()]
    implied = [Taint(f"node.kubernetes.io/{name}", "", "NoSchedule") for name in names if name]
    return (*node.taints, *implied, *([CORDON] if node.cordoned else []))


def _by_taints(scene: Scene) -> dict[tuple[Taint, ...], Nodes]:
    return grouped(map(_taints_of, scene.index.nodes))


def _checks(scene: Scene, tolerations: Sequence[Toleration]) -> list[Fixed]:
    refused: dict[str, Nodes] = {}
    for taints, nodes in scene.once(_by_taints).items():
        for taint in taints:
            if not any(toleration.tolerates(taint) for toleration in tolerations):
                refused[taint.key] = refused.get(taint.key, 0) | nodes
                break
    return [Fixed(f"taint {key}", scene.index.all ^ nodes) for key, nodes in refused.items()]


def findings(scene: Scene, pod: Constraints) -> list[Fixed]:
    return scene.once(_checks, pod.tolerations)
