"""NodeUnschedulable."""

from collections.abc import Iterator

from exporter.accounting.taints import Taint
from exporter.placement.constraints import Constraints
from exporter.placement.filters.checks import Finding, Fixed
from exporter.placement.nodesets import Nodes
from exporter.placement.scene import Scene

CORDON = Taint("node.kubernetes.io/unschedulable", "", "NoSchedule")


def tolerates_cordon(pod: Constraints) -> bool:
    return any(toleration.tolerates(CORDON) for toleration in pod.tolerations)


def _uncordoned(scene: Scene) -> Nodes:
    return scene.index.where(lambda node: not node.cordoned)


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    uncordoned = scene.once(_uncordoned)
    if uncordoned != scene.index.all and not tolerates_cordon(pod):
        yield Fixed("cordoned", uncordoned)
