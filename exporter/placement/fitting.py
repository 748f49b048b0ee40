"""Whether the workloads in some manifests fit together, and how many pods of each would fit alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.workloads import Workload
from exporter.placement.cluster import Cluster
from exporter.placement.judging import Judgement, Outcome, Result, result_of
from exporter.placement.launches import Launch, Manifest
from exporter.placement.moves import candidates, feasible, free_for, refusals
from exporter.placement.nodesets import Nodes, members
from exporter.placement.rivals import Rivals
from exporter.placement.rules import Pod
from exporter.placement.state import State
from exporter.placement.steps import finish
from exporter.placement.trials import Strategy, Trial, Verdict, strategies


class Fit(NamedTuple):
    workload: Workload
    replicas: int
    placed: int
    fits: int  # How many more of its pods the cluster as it is would take, in the lowest trial.
    nodes: Mapping[str, int]  # Where its new pods go in one trial.
    refusals: Mapping[str, int]
    verdict: Verdict
    why: list[str]  # Each a predicate of the workload.


class Fitting:
    def __init__(self, cluster: Cluster, manifests: Sequence[Manifest], usable: Nodes) -> None:
        self._cluster = cluster
        self._usable = usable
        running = _running(cluster, {manifest.workload for manifest in manifests})
        self._launches = [
            Launch(cluster, manifest, running[manifest.workload], usable) for manifest in manifests
        ]
        # A pending pod that a manifest replaces is no rival.
        old = {pod.key for launch in self._launches for pod in launch.old}
        kept = {pod.key for launch in self._launches for pod in launch.kept}
        self._rivals = Rivals(cluster, in_a_loss=False, excluded=old - kept)

    def answer(self) -> list[Fit]:
        pods = sum(len(launch.pairs) for launch in self._launches)
        first, *others = strategies(self._cluster, pods)
        judgement = Judgement(self._try(first))
        for strategy in others:
            judgement.add(self._try(strategy))
        return [self._fit(launch, judgement) for launch in self._launches]

    def _trial(self, strategy: Strategy) -> Trial:
        trial = Trial(self._cluster, finish(self._rivals.head(strategy)).state, strategy)
        trial.state.usable = self._usable
        return trial

    def _try(self, strategy: Strategy) -> Result:
        trial = self._trial(strategy)
        rollouts = [launch.start(trial) for launch in self._launches if not launch.manifest.rejection]
        makers: dict[str, int] = {}
        waiting: list[Pod] = []
        moving = True
        while moving:
            for number, rollout in enumerate(rollouts):
                for pod in rollout.make():
                    makers[pod.key] = number
                    waiting.append(pod)
            waiting = finish(trial.place_all(waiting))
            stuck = Counter(makers[pod.key] for pod in waiting)
            moving = any([rollout.retire(stuck[number]) for number, rollout in enumerate(rollouts)])  # noqa: C419
        return finish(result_of(self._cluster, trial, waiting))

    def _fit(self, launch: Launch, judgement: Judgement) -> Fit:
        cluster, manifest = self._cluster, launch.manifest
        if manifest.rejection:
            return Fit(manifest.workload, launch.replicas, 0, 0, {}, {}, Verdict.NO, [manifest.rejection])
        new = [pod for _, pod in launch.pairs]
        every_refusal = judgement.refused()
        refused = [every_refusal[pod.key] for pod in new if pod.key in every_refusal]
        refused.sort(key=lambda pair: pair[0].outcome is Outcome.UNCERTAIN)
        trial = refused[0][1] if refused else judgement.luckiest.trial
        nodes = Counter(
            cluster.index.nodes[trial.placed[pod.key]].name for pod in new if pod.key in trial.placed
        )
        placed = nodes.total() + sum(pod.home is not None for pod in launch.kept)
        why = [doubt for entry, _ in refused for doubt in entry.doubts] + [
            doubt for pod in new for doubt in pod.rules.doubts
        ]
        if any(pod.home is None for pod in launch.kept):
            why.append("has pending pods that this does not replace")
        verdict = Verdict.MAYBE if why else Verdict.YES
        if refused and refused[0][0].outcome is not Outcome.UNCERTAIN:
            verdict, why = Verdict.NO, [_shortfall(launch, placed)]
        reasons = refusals(cluster, trial.state, refused[0][0].pod) if refused else {}
        fits = self._fits_alone(launch)
        return Fit(
            manifest.workload,
            launch.replicas,
            placed,
            fits,
            dict(sorted(nodes.items())),
            reasons,
            verdict,
            list(dict.fromkeys(why)),
        )

    def _fits_alone(self, launch: Launch) -> int:
        cluster, pod = self._cluster, launch.sample
        if launch.manifest.workload.kind == "DaemonSet":
            return sum(bool(feasible(cluster, cluster.root, new)) for old, new in launch.pairs if old is None)
        counts = []
        tried: set[int] = set()
        for strategy in strategies(cluster, self._by_room(cluster.root, pod)):
            start = finish(self._rivals.head(strategy)).state
            if pod.rules.changing or pod.rules.demand:
                trial, count = self._trial(strategy), 0
                while trial.place(pod) is not None:
                    count += 1
                counts.append(count)
            elif id(start) not in tried:  # Nothing but room limits it, so the order is of no account.
                tried.add(id(start))
                counts.append(self._by_room(start, pod))
        return min(counts)

    def _by_room(self, state: State, pod: Pod) -> int:
        return sum(
            max(
                0,
                min(
                    free_for(self._cluster, state, pod, node, name) // amount
                    for name, amount in pod.needs.items()
                ),
            )
            for node in members(candidates(state, pod) & self._usable)
        )


def _shortfall(launch: Launch, placed: int) -> str:
    if not launch.old or not launch.manifest.update or not launch.manifest.update.replaces:
        return f"has no node for {launch.replicas - placed} of {launch.replicas} pods"
    surge, unavailable = launch.pace
    return (
        f"would deadlock in its rollout with {placed} of {launch.replicas} pods replaced "
        f"(maxSurge {surge}, maxUnavailable {unavailable})"
    )


def _running(cluster: Cluster, wanted: set[Workload]) -> dict[Workload, list[Pod]]:
    found: dict[Workload, list[Pod]] = {workload: [] for workload in wanted}
    namespaces = {workload.namespace for workload in wanted}
    places = [(number, account.as_asked) for number, account in enumerate(cluster.scene.accounts)]
    for home, pods in [*places, *((None, waiting.pods) for waiting in cluster.statement.pending.values())]:
        for key, record in pods.items():
            if record.standing.namespace in namespaces and record.workload(key, "") in found:
                found[record.workload(key, "")].append(cluster.pod(key, record, home))
    return {
        workload: sorted(
            (pod for pod in pods if not pod.rules.constraints.terminating),
            key=lambda pod: (pod.home is None, pod.key),
        )
        for workload, pods in found.items()
    }
