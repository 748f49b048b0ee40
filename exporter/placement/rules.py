"""A pod's constraints as checks. They are worked out once, and shared by the pods that have the same."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from exporter.accounting.devices import Allocation
from exporter.accounting.quantity import Amounts
from exporter.accounting.records import PodRecord
from exporter.placement.constraints import Constraints, PodClaim
from exporter.placement.filters import (
    cordon,
    devices,
    host_ports,
    machines,
    node_affinity,
    pod_affinity,
    spread,
    taints,
    volumes,
)
from exporter.placement.filters.checks import Changing, Doubt, Finding, Fixed
from exporter.placement.scene import Scene
from exporter.placement.tallies import EVERY_POD, Topic

Filter = Callable[[Scene, Constraints], Iterable[Finding]]

# The order of the scheduler's default profile. A node counts under the first filter that refuses it.
BEFORE_RESOURCES: list[Filter] = [
    node_affinity.named_nodes,
    cordon.findings,
    taints.findings,
    node_affinity.findings,
    machines.findings,
    host_ports.findings,
]
AFTER_RESOURCES: list[Filter] = [volumes.findings, spread.findings, pod_affinity.findings, devices.findings]


class Situation(NamedTuple):
    """The fields of a pod's constraints that depend on more than its spec."""

    os: str
    extended: tuple[tuple[str, int], ...]
    device_claims: tuple[PodClaim, ...]
    is_bound: bool


class Rules:
    __slots__ = ("_situation", "allowed", "changing", "constraints", "demand", "doubts", "slots", "topics")

    def __init__(self, scene: Scene, constraints: Constraints, situation: Situation) -> None:
        self.constraints = constraints
        self._situation = scene.shared(situation)
        pod = self.situated
        self.topics = topics_of(scene, pod)
        self.slots = volumes.slots_needed(scene, pod) if pod.claims or pod.new_volumes else None
        self.demand = devices.demand_of(scene, pod)
        self.changing: tuple[Changing, ...] = ()
        self.doubts = pod.doubts
        allowed = scene.index.all
        for examine in BEFORE_RESOURCES + AFTER_RESOURCES:
            for finding in examine(scene, pod):
                if isinstance(finding, Fixed):
                    allowed &= finding.nodes
                elif isinstance(finding, Doubt):
                    self.doubts += (finding.text,)
                else:
                    self.changing += (finding,)
        self.allowed = scene.shared(allowed)  # The nodes that pass every fixed check.

    @property
    def situated(self) -> Constraints:
        """What the filters are given."""
        return self.constraints._replace(**self._situation._asdict())


def topics_of(scene: Scene, pod: Constraints) -> tuple[Topic, ...]:
    """Under which a pod's moves are journalled."""
    topics: tuple[Topic, ...] = (pod.namespace, EVERY_POD, *pod.anti_affinity)
    if pod.ports or pod.claims:
        topics += (*host_ports.topics(pod), *volumes.topics(scene, pod))
    return topics


class Pod(NamedTuple):
    """One pod in a question."""

    key: str
    record: PodRecord
    rules: Rules
    needs: Amounts  # Its requests, and slots for its volumes.
    home: int | None = None  # The node that it is on.
    pinned: int | None = None  # The one node that it is for, as a new DaemonSet pod is.
    devices: Sequence[Allocation] = ()  # Those that it holds at home.

    @property
    def likeness(self) -> tuple[int, int, int | None]:
        """Pods with the same are treated the same in any state."""
        return id(self.rules), id(self.record.footprint), self.pinned
