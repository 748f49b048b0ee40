"""InterPodAffinity: required affinity, and required anti-affinity in both directions."""

from collections.abc import Iterable, Iterator, Sequence

from exporter.accounting.selectors import Selector, selects
from exporter.placement.constraints import Constraints, PodTerm
from exporter.placement.filters.checks import Changing, Doubt, Finding, KeepApart
from exporter.placement.nodesets import Nodes
from exporter.placement.scene import Scene
from exporter.placement.state import State
from exporter.placement.tallies import EVERY_POD, Criteria

NAMESPACES = "namespaces"
_NAME_LABEL = "kubernetes.io/metadata.name"
_UNKNOWN_LABELS = Doubt("meets a namespaceSelector, and the labels of some namespaces are not known")


def _selected_namespaces(scene: Scene, selector: Selector) -> tuple[frozenset[str], frozenset[str]]:
    """Those that it selects, and those of which that cannot be told."""
    known = scene.objects.get(NAMESPACES, {})
    unknown = scene.namespaces - known.keys() if any(rule.key != _NAME_LABEL for rule in selector) else set()
    chosen = [
        name for name in scene.namespaces if selects(selector, {**known.get(name, {}), _NAME_LABEL: name})
    ]
    return frozenset(chosen), frozenset(unknown)


def _namespaces(scene: Scene, term: PodTerm) -> frozenset[str]:
    if term.namespace_selector is None:
        return frozenset(term.namespaces)
    chosen, _ = scene.once(_selected_namespaces, term.namespace_selector)
    return chosen.union(term.namespaces) if term.namespaces else chosen


def _untold(scene: Scene, term: PodTerm) -> frozenset[str]:
    return (
        scene.once(_selected_namespaces, term.namespace_selector)[1]
        if term.namespace_selector
        else frozenset()
    )


def _matching_all(scene: Scene, terms: Sequence[PodTerm]) -> Criteria:
    selector = tuple(rule for term in terms for rule in term.selector)
    namespaces = frozenset.intersection(*(_namespaces(scene, term) for term in terms))
    if len(namespaces) == 1:
        return Criteria(min(namespaces), selector)
    return Criteria(EVERY_POD, selector, namespaces)


class _Together(Changing):
    """Only pods that match all of a pod's terms count, for any of them."""

    def __init__(self, scene: Scene, pod: Constraints) -> None:
        # A nominated pod may never come, so it can keep others away but not draw them.
        criteria = _matching_all(scene, pod.affinity)._replace(nominated=False)
        self.reason, self.topics = "pod affinity", [criteria.topic]
        self._tallies = [scene.tally(criteria, term.key) for term in pod.affinity]
        self._matches_itself = criteria.topic in (EVERY_POD, pod.namespace) and criteria.met_by(
            pod._replace(nominated=False)
        )
        self._labelled = scene.index.all
        for tally in self._tallies:
            self._labelled &= tally.topology.labelled

    def passing(self, state: State) -> Nodes:
        occupied = [state.counts(tally).occupied for tally in self._tallies]
        nodes = self._labelled
        if any(occupied) or not self._matches_itself:  # The first of a group may go anywhere.
            for domains in occupied:
                nodes &= domains
        return nodes


def _terms_by_target(scene: Scene) -> dict[tuple[str, ...], list[PodTerm]]:
    """Anti-affinity terms, by a label that they need. Those that need none are under ()."""
    by_target: dict[tuple[str, ...], list[PodTerm]] = {}
    for term in scene.anti_affinities:
        needed = next((rule for rule in term.selector if rule.operator == "In"), None)
        for target in {(needed.key, value) for value in needed.values} if needed else [()]:
            by_target.setdefault(target, []).append(term)
    return by_target


def _terms_against(scene: Scene, pod: Constraints) -> Iterable[PodTerm]:
    by_target = scene.once(_terms_by_target)
    likely = [term for target in ((), *pod.labels.items()) for term in by_target.get(target, ())]
    return [term for term in likely if selects(term.selector, pod.labels)]


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    everywhere = scene.index.all
    if any(_untold(scene, term) for term in (*pod.affinity, *pod.anti_affinity)):
        yield _UNKNOWN_LABELS
    if pod.affinity:
        yield _Together(scene, pod)
    for term in pod.anti_affinity:
        yield KeepApart("pod anti-affinity", scene.tally(_matching_all(scene, [term]), term.key), everywhere)
    for term in _terms_against(scene, pod):
        if pod.namespace in _untold(scene, term):
            yield _UNKNOWN_LABELS
        if pod.namespace in _namespaces(scene, term):
            # Each pod announces its anti-affinity terms as topics.
            yield KeepApart("another pod's anti-affinity", scene.tally(Criteria(term), term.key), everywhere)
