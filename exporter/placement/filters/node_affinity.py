"""NodeAffinity: the node selector, and required node affinity."""

from collections.abc import Iterator, Sequence

from exporter.accounting.selectors import NodeTerm, Selector
from exporter.placement.constraints import Constraints
from exporter.placement.filters.checks import Finding, Fixed
from exporter.placement.nodesets import Nodes, union
from exporter.placement.scene import Scene

_REASON = "node selector or affinity"


def meeting_a_term(scene: Scene, terms: Sequence[NodeTerm] | None) -> Nodes:
    """A term with no requirement matches nothing."""
    index = scene.index
    if terms is None:
        return index.all
    return union(
        index.selected(term.labels) & index.selected(term.names, by_name=True)
        for term in terms
        if term.labels or term.names
    )


def _selected(scene: Scene, selector: Selector, terms: Sequence[NodeTerm] | None) -> Nodes:
    return scene.index.selected(selector) & meeting_a_term(scene, terms)


def selected(scene: Scene, pod: Constraints) -> Nodes:
    return scene.once(_selected, pod.node_selector, pod.node_terms)


def named_nodes(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    """If every term names its nodes, the scheduler sets the others aside before any filter."""
    naming = [tuple(rule for rule in term.names if rule.operator == "In") for term in pod.node_terms or ()]
    if naming and all(naming):
        yield Fixed(_REASON, union(scene.index.selected(rules, by_name=True) for rules in naming))


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    if pod.node_selector or pod.node_terms is not None:
        yield Fixed(_REASON, selected(scene, pod))
