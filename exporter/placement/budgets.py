"""Disruption budgets that would stop a drain, by the rules of the eviction API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.selectors import Selector, selects
from exporter.placement.cluster import Cluster
from exporter.placement.constraints import Constraints
from exporter.placement.losses import Fate
from exporter.placement.trials import Verdict

BUDGETS = "poddisruptionbudgets"


class Portion(NamedTuple):
    """A number of pods, or a percentage of them."""

    number: int
    is_percent: bool = False

    def of(self, pods: int, *, round_up: bool = True) -> int:
        if not self.is_percent:
            return self.number
        return (self.number * pods + (99 if round_up else 0)) // 100


class Tallied(NamedTuple):
    expected: int
    desired: int
    healthy: int


class Budget(NamedTuple):
    selector: Selector
    min_available: Portion | None
    max_unavailable: Portion | None
    frees_unhealthy: bool  # Its `unhealthyPodEvictionPolicy` is AlwaysAllow.
    status: Tallied | None  # None until its controller has caught up with it.


class Objection(NamedTuple):
    budgets: tuple[str, ...]  # Each as `namespace/name`.
    verdict: Verdict
    problem: str
    pods: list[str]


def _tally(budget: Budget, neighbours: Iterable[Constraints]) -> Tallied:
    pods = [pod for pod in neighbours if selects(budget.selector, pod.labels) and not pod.terminating]
    desired = budget.min_available.of(len(pods)) if budget.min_available else 0
    if budget.max_unavailable:
        desired = max(0, len(pods) - budget.max_unavailable.of(len(pods)))
    return Tallied(len(pods), desired, sum(pod.ready for pod in pods))


def _problem(budget: Budget, tallied: Tallied, pod: Constraints) -> tuple[Verdict, str] | None:
    expected, desired, healthy = tallied
    if not pod.ready and (budget.frees_unhealthy or healthy >= desired > 0):
        return None
    if desired >= expected:
        return Verdict.NO, f"can never allow an eviction: it wants {desired} of {expected} pods healthy"
    if healthy <= desired:
        return (
            Verdict.MAYBE,
            f"allows no eviction until more pods are healthy: {healthy} are, and it wants {desired}",
        )
    return None


def objections(cluster: Cluster, fates: Sequence[Fate]) -> list[Objection]:
    budgets: Mapping[str, Budget] = cluster.statement.objects.get(BUDGETS, {})
    by_namespace: dict[str, list[str]] = {}
    for key in sorted(budgets):
        by_namespace.setdefault(key.partition("/")[0], []).append(key)
    tallies: dict[str, Tallied] = {}
    found: dict[tuple[tuple[str, ...], Verdict, str], list[str]] = {}
    for fate in fates:
        pod = cluster.constraints(fate.record)
        covering = tuple(
            key for key in by_namespace.get(pod.namespace, ()) if selects(budgets[key].selector, pod.labels)
        )
        if not covering or pod.terminating or not pod.started:  # The API asks no budget about such a pod.
            continue
        if len(covering) > 1:
            found.setdefault(
                (covering, Verdict.NO, "cover the same pod, which the API then refuses to evict"), []
            ).append(fate.key)
            continue
        (key,) = covering
        if key not in tallies:
            tallies[key] = budgets[key].status or _tally(budgets[key], cluster.neighbours(pod.namespace))
        if problem := _problem(budgets[key], tallies[key], pod):
            found.setdefault((covering, *problem), []).append(fate.key)
    return [Objection(*about, pods) for about, pods in found.items()]
