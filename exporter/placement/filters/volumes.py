"""VolumeRestrictions, NodeVolumeLimits, VolumeBinding and VolumeZone, in that order.

A claim that is not bound is taken to be provisioned wherever its pod lands.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from exporter.accounting.quantity import Amounts
from exporter.accounting.selectors import NodeTerm
from exporter.placement.constraints import Claim, Constraints, Volume
from exporter.placement.filters.checks import Changing, Doubt, Finding, Fixed
from exporter.placement.filters.node_affinity import meeting_a_term
from exporter.placement.nodesets import EACH_NODE, Nodes, union
from exporter.placement.scene import Scene
from exporter.placement.state import State
from exporter.placement.tallies import Criteria, Topic

CLAIMS, VOLUMES, CSI_NODES = "persistentvolumeclaims", "persistentvolumes", "csinodes"
SLOTS = "attachable-volumes-csi-"  # With a driver's name, its attach limit as a resource.
_UNLIMITED = 2**40
# Each label that places a volume, and the node label that stands in where a node lacks it.
TOPOLOGY_LABELS = {
    "topology.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region": "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
}


class _SoleUser(Changing):
    """ReadWriteOncePod."""

    def __init__(self, scene: Scene, topic: Topic) -> None:
        self.reason, self.topics = "volume in use", [topic]
        self._users = scene.tally(Criteria(topic), EACH_NODE)
        self._everywhere = scene.index.all

    def passing(self, state: State) -> Nodes:
        return 0 if state.counts(self._users).occupied else self._everywhere


class _AttachLimit(Changing):
    def __init__(self, scene: Scene, *slots: tuple[str, int]) -> None:
        self.reason, self.topics = "volume attach limit", ()
        self._slots = dict(slots)
        self._everywhere = scene.index.all

    def passing(self, state: State) -> Nodes:
        return state.room.having(self._slots, self._everywhere)

    def havens(self, state: State) -> Sequence[Nodes]:
        return [self._everywhere]  # The slots are among the pod's needs, and are proved with those.


def claims_of(scene: Scene, pod: Constraints) -> dict[str, Claim | None]:
    known = scene.objects.get(CLAIMS, {})
    return {name: known.get(f"{pod.namespace}/{name}") for name in pod.claims}


def topics(scene: Scene, pod: Constraints) -> list[Topic]:
    claims = claims_of(scene, pod).items()
    return [(CLAIMS, pod.namespace, name) for name, claim in claims if claim and claim.one_pod_only]


def _limited_drivers(scene: Scene) -> list[str]:
    return sorted({driver for limits in scene.objects.get(CSI_NODES, {}).values() for driver in limits})


def _drivers_by_class(scene: Scene) -> dict[str | None, str]:
    return {volume.storage_class: volume.driver for volume in scene.objects.get(VOLUMES, {}).values()}


def _drivers(scene: Scene, volume: Volume | None, storage_class: str | None) -> list[str]:
    """Those whose limits a volume counts against. For a new one of a class that has none yet, that is all."""
    driver = volume.driver if volume else scene.once(_drivers_by_class).get(storage_class)
    return [name for name in scene.once(_limited_drivers) if driver in (name, None)]


def _slots(scene: Scene, claims: Iterable[Claim | None], new_volumes: Iterable[str | None] = ()) -> Amounts:
    volumes = scene.objects.get(VOLUMES, {})
    wanted = [(volumes.get(claim.volume), claim.storage_class) for claim in claims if claim]
    wanted += [(None, storage_class) for storage_class in new_volumes]
    return scene.once(
        _counted, *(driver for volume, name in wanted for driver in _drivers(scene, volume, name))
    )


def _counted(_: Scene, *drivers: str) -> Amounts:
    return Counter(SLOTS + driver for driver in drivers)


def slots_needed(scene: Scene, pod: Constraints) -> Amounts:
    return _slots(scene, claims_of(scene, pod).values(), pod.new_volumes)


def _ephemeral_claims(scene: Scene) -> dict[str, list[Claim]]:
    by_pod: dict[str, list[Claim]] = {}
    for key, claim in scene.objects.get(CLAIMS, {}).items():
        if claim.pod:
            by_pod.setdefault(f"{key.partition('/')[0]}/{claim.pod}", []).append(claim)
    return by_pod


def slots_free(scene: Scene, node: str, pods: Mapping[str, Constraints]) -> Amounts:
    """Given the pods on it that have volumes. A claim that several share takes one slot."""
    shared = {
        (pod.namespace, name): claim for pod in pods.values() for name, claim in claims_of(scene, pod).items()
    }
    ephemeral = [claim for key in pods for claim in scene.once(_ephemeral_claims).get(key, ())]
    taken = _slots(scene, [*shared.values(), *ephemeral])
    limits = scene.objects.get(CSI_NODES, {}).get(node, {})
    return {
        SLOTS + driver: limits.get(driver, _UNLIMITED) - taken.get(SLOTS + driver, 0)
        for driver in scene.once(_limited_drivers)
    }


def _reaching(scene: Scene, terms: Sequence[NodeTerm]) -> Nodes:
    """The scheduler holds a volume's terms against a node's labels alone."""
    if any(term.names and not term.labels for term in terms):
        return scene.index.all
    return meeting_a_term(scene, [NodeTerm(term.labels) for term in terms])


def _in_zone(scene: Scene, key: str, values: str) -> Nodes:
    """A node with no zone or region label at all passes."""
    index, wanted = scene.index, values.split("__")
    stand_in = TOPOLOGY_LABELS[key]
    unplaced = index.all ^ union(index.topology(label).labelled for label in TOPOLOGY_LABELS)
    return unplaced | index.where(lambda node: node.labels.get(key, node.labels.get(stand_in)) in wanted)


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    if not (pod.claims or pod.new_volumes):
        return
    if unread := [kind for kind in (CLAIMS, VOLUMES, CSI_NODES) if kind not in scene.objects]:
        yield Doubt(f"has volumes, and {' and '.join(unread)} could not be read")
        return
    volumes: list[Volume] = []
    for name, claim in claims_of(scene, pod).items():
        if claim is None:
            yield Doubt(f"names the claim {name}, which was not found")
        elif claim.volume in scene.objects[VOLUMES]:
            volumes.append(scene.objects[VOLUMES][claim.volume])
        elif claim.volume:
            yield Doubt(f"needs the volume {claim.volume}, which was not found")
    yield from (_SoleUser(scene, topic) for topic in topics(scene, pod))
    if slots := slots_needed(scene, pod):
        yield scene.once(_AttachLimit, *slots.items())
    for volume in volumes:
        if volume.node_terms is not None:
            yield Fixed("volume node affinity", scene.once(_reaching, volume.node_terms))
    for volume in volumes:
        yield from (Fixed("volume zone", scene.once(_in_zone, *label)) for label in volume.topology)
