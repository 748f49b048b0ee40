"""Nodes that the scheduler would accept, but on which the pod would not run or would not last."""

from exporter.accounting.nodes import LINUX
from exporter.placement.constraints import Constraints
from exporter.placement.filters import node_affinity
from exporter.placement.filters.checks import Fixed
from exporter.placement.nodesets import Nodes, grouped
from exporter.placement.scene import Scene


def _by_os(scene: Scene) -> dict[str, Nodes]:
    return grouped(node.os for node in scene.index.nodes)


def _checks(scene: Scene, os: str) -> list[Fixed]:
    def objection(index: int) -> str:
        node = scene.index.nodes[index]
        if node.deleting:
            return "being deleted"
        return node.serverless or ("" if node.os == os else f"runs {node.os}")

    objections = grouped(map(objection, range(len(scene.index.nodes))))
    return [Fixed(reason, scene.index.all ^ nodes) for reason, nodes in objections.items() if reason]


def findings(scene: Scene, pod: Constraints) -> list[Fixed]:
    """A pod is a Linux one unless it says otherwise, or selects only nodes that are not."""
    os = pod.os
    if not os:
        chosen = node_affinity.selected(scene, pod)
        systems = [name for name, nodes in scene.once(_by_os).items() if nodes & chosen]
        os = systems[0] if chosen != scene.index.all and len(systems) == 1 else LINUX
    return scene.once(_checks, os)
