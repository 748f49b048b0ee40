"""PodTopologySpread, for constraints that say DoNotSchedule."""

from collections.abc import Iterator, Sequence

from exporter.accounting.selectors import NOTHING, selects
from exporter.placement.constraints import Constraints, Spread
from exporter.placement.filters import node_affinity, taints
from exporter.placement.filters.checks import Changing, Finding, Fixed
from exporter.placement.filters.cordon import tolerates_cordon
from exporter.placement.nodesets import Nodes, union
from exporter.placement.scene import Scene
from exporter.placement.state import State
from exporter.placement.tallies import Criteria

_MOST_HAVENS = 10


class _Skew(Changing):
    __slots__ = ("_heeds_loss", "_most_ahead", "_scene", "_spread", "_tally")

    def __init__(self, scene: Scene, pod: Constraints, spread: Spread, eligible: Nodes) -> None:
        self.reason, self.topics = "topology spread", [pod.namespace]
        self._scene, self._spread = scene, spread
        # An empty selector counts no pod, although it matches the one that is being placed.
        criteria = Criteria(pod.namespace, spread.selector or NOTHING, terminating=False)
        self._tally = scene.tally(criteria, spread.key, eligible)
        self._most_ahead = spread.max_skew - selects(spread.selector, pod.labels)
        self._heeds_loss = spread.honours_taints and not tolerates_cordon(pod)  # A lost node stays, cordoned.

    def passing(self, state: State) -> Nodes:
        tally = self._tally
        if self._heeds_loss and state.lost:
            tally = self._scene.tally(tally.criteria, self._spread.key, tally.among & ~state.lost)
        by_count = state.counts(tally).by_count
        eligible, number = tally.topology.touched(tally.among)
        none_is_empty = by_count and union(by_count.values()) == eligible
        least = min(by_count) if none_is_empty and number >= self._spread.min_domains else 0
        too_full = 0
        for count, domains in by_count.items():
            if count > least + self._most_ahead:
                too_full |= domains
        return self._scene.index.all ^ tally.topology.nodes_of(too_full)

    def havens(self, state: State) -> Sequence[Nodes]:
        """The domain with the fewest pods always passes, but it could be any of them."""
        domains = self._tally.topology.domains
        if self._spread.min_domains > 1 or len(domains) > _MOST_HAVENS:
            return ()
        return [nodes for nodes in domains.values() if nodes & self._tally.among]


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    labelled = scene.index.all
    for spread in pod.spreads:
        labelled &= scene.index.topology(spread.key).labelled
    for spread in pod.spreads:
        eligible = labelled & node_affinity.selected(scene, pod) if spread.honours_affinity else labelled
        for check in taints.findings(scene, pod) if spread.honours_taints else ():
            eligible &= check.nodes
        yield Fixed("no topology label to spread by", scene.index.topology(spread.key).labelled)
        yield _Skew(scene, pod, spread, eligible)
