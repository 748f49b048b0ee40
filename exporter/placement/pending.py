"""Why pending pods wait."""

from collections.abc import Mapping
from typing import NamedTuple

from exporter.accounting.records import Pending
from exporter.accounting.workloads import Workload
from exporter.placement.cluster import Cluster
from exporter.placement.filters.volumes import claims_of
from exporter.placement.judging import Outcome, result_of
from exporter.placement.moves import Miss, leave, nearest_miss, refusals
from exporter.placement.rules import Pod
from exporter.placement.steps import finish
from exporter.placement.trials import WORST, Trial

FITS = "fits"


class Diagnosis(NamedTuple):
    """About a workload's pending pods that are in the same state. The details are the first one's."""

    workload: Workload
    state: str  # FITS, `uncertain`, `unschedulable`, `low_priority` or `gated`.
    pods: int
    refusals: Mapping[str, int] = {}
    nearest: Miss | None = None
    doubts: tuple[str, ...] = ()


def diagnose(cluster: Cluster, namespace: str | None) -> list[Diagnosis]:
    """Each workload is tried on its own, in the cluster as it is."""
    by_workload: dict[Workload, list[Pod]] = {}
    for waiting in cluster.statement.pending.values():
        for key, record in sorted(waiting.pods.items()):
            if namespace in (None, record.standing.namespace):
                by_workload.setdefault(record.workload(key, ""), []).append(cluster.pod(key, record))
    return [
        found
        for workload in sorted(by_workload)
        for found in _diagnose(cluster, workload, by_workload[workload])
    ]


def _doubts(cluster: Cluster, pod: Pod) -> tuple[str, ...]:
    claims = claims_of(cluster.scene, pod.rules.constraints).items()
    unbound = [
        f"waits for the claim {name} to be bound" for name, claim in claims if claim and not claim.is_bound
    ]
    return (*pod.rules.doubts, *unbound)


def _diagnose(cluster: Cluster, workload: Workload, pods: list[Pod]) -> list[Diagnosis]:
    trial = Trial(cluster, cluster.root, WORST)
    ungated = [pod for pod in pods if not pod.rules.constraints.gated]
    for pod in ungated:
        nominated = cluster.index.numbers.get(pod.record.standing.nominated)
        if nominated is not None and not pod.record.standing.yields:
            leave(trial.state, pod, nominated)  # The room that is held is held for it.
    result = finish(result_of(cluster, trial, finish(trial.place_all(ungated))))
    refused = {entry.pod.key: entry for entry in result.refused}
    groups: dict[str, list[Pod]] = {}
    for pod in pods:
        entry = refused.get(pod.key)
        if pod.rules.constraints.gated:
            state = Pending.GATED.value
        elif entry is None:
            state = Outcome.UNCERTAIN.value if _doubts(cluster, pod) else FITS
        elif entry.outcome is Outcome.UNCERTAIN:
            state = Outcome.UNCERTAIN.value
        else:
            state = (Pending.LOW_PRIORITY if pod.record.standing.yields else Pending.UNSCHEDULABLE).value
        groups.setdefault(state, []).append(pod)
    diagnoses = []
    for state, (first, *rest) in groups.items():
        diagnosis = Diagnosis(workload, state, 1 + len(rest))
        if entry := refused.get(first.key):
            reasons, nearest = (
                refusals(cluster, trial.state, first),
                nearest_miss(cluster, trial.state, first),
            )
            diagnosis = diagnosis._replace(refusals=reasons, nearest=nearest, doubts=entry.doubts)
        elif state == Outcome.UNCERTAIN:
            diagnosis = diagnosis._replace(doubts=_doubts(cluster, first))
        diagnoses.append(diagnosis)
    return diagnoses
