"""What becomes of the pods of some nodes if those are drained or lost."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from exporter.accounting.records import PodRecord
from exporter.placement.bounds import surely_placed
from exporter.placement.cluster import Cluster
from exporter.placement.crowds import Crowd
from exporter.placement.judging import Judgement, Outcome, Result, result_of
from exporter.placement.moves import refusals, release
from exporter.placement.nodesets import Nodes, members
from exporter.placement.rivals import Head, Rivals, is_remade
from exporter.placement.rules import Pod
from exporter.placement.steps import Steps, batches
from exporter.placement.trials import WORST, Strategy, Trial, Verdict, strategies, worst_of

NO_CONTROLLER = "has no controller, so nothing would make it again"


class Fate(NamedTuple):
    key: str
    record: PodRecord
    home: int
    outcome: Outcome
    doubts: tuple[str, ...] = ()
    to: int | None = None  # In one of the trials.
    refusals: Mapping[str, int] = {}


class Loss(NamedTuple):
    verdict: Verdict
    fates: list[Fate]  # DaemonSet and mirror pods go with their nodes, and have none.


class Losses:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._rivals = Rivals(cluster, in_a_loss=True)

    def of(self, lost: Nodes, *, explain: bool) -> Steps[Loss]:
        """Without `explain`, pods that move get no fate, and the others no refusals."""
        cluster = self._cluster
        movers: list[Pod] = []
        others: list[tuple[PodRecord, int]] = []
        fates = []
        for batch in batches(cluster.residents(lost)):
            for key, record, home in batch:
                terminating = cluster.constraints(record).terminating
                if is_remade(record, terminating=terminating) and not record.standing.yields:
                    movers.append(cluster.pod(key, record, home))
                    continue
                others.append((record, home))
                if record.standing.daemon:
                    continue
                if record.standing.yields:
                    fates.append(Fate(key, record, home, Outcome.YIELDS))
                else:
                    fates.append(
                        Fate(key, record, home, Outcome.GONE, () if terminating else (NO_CONTROLLER,))
                    )
            yield
        judgement = yield from self._judge(lost, movers, others, explain=explain)
        fates += yield from self._fates(movers, judgement, explain=explain)
        doubted = Verdict.MAYBE if any(fate.doubts for fate in fates) else Verdict.YES
        return Loss(worst_of([doubted, judgement.verdict if judgement else Verdict.YES]), fates)

    def _judge(
        self, lost: Nodes, movers: Sequence[Pod], others: Sequence[tuple[PodRecord, int]], *, explain: bool
    ) -> Steps[Judgement | None]:
        cluster = self._cluster
        heads = {}
        for strategy in strategies(cluster, len(movers)):
            heads[strategy] = yield from self._rivals.head(strategy)
        usable = cluster.index.all ^ lost
        distinct = {id(head): head for head in heads.values()}.values()
        if all(
            surely_placed(cluster, head.state, usable, movers, _firsts(head, lost, movers))
            for head in distinct
        ):
            heads = {WORST: heads[WORST]} if explain else {}  # One trial, only to show where pods might go.
        judgement = None
        for strategy, head in heads.items():
            result = yield from self._try(strategy, head, lost, movers, others)
            if not explain:  # Where a zone's pods went takes much memory, and nobody will ask.
                result = result._replace(trial=Trial(cluster, head.state, strategy))
            if judgement is None:
                judgement = Judgement(result)
            else:
                judgement.add(result)
        return judgement

    def _try(
        self,
        strategy: Strategy,
        head: Head,
        lost: Nodes,
        movers: Sequence[Pod],
        others: Sequence[tuple[PodRecord, int]],
    ) -> Steps[Result]:
        cluster = self._cluster
        trial = Trial(cluster, head.state, strategy)
        trial.state.lost, trial.state.usable = lost, cluster.index.all ^ lost
        firsts = _firsts(head, lost, movers)
        leaving = Crowd()
        for batch in batches(chain(movers, firsts)):
            for pod in batch:
                if (node := head.moved.get(pod.key, pod.home)) is not None:
                    leaving.add(pod.rules.constraints, node)
                    release(trial.state, pod, node)
            yield
        for record, home in others:
            leaving.add(cluster.constraints(record), home)
        yield from leaving.journal(cluster.scene, trial.state, -1)
        # A rival that has no node yet may get one as soon as some pod has moved, and before the next does.
        unplaced = yield from trial.place_all(firsts)
        left = yield from trial.place_all([*unplaced, *movers])
        rivals = {pod.key for pod in unplaced}
        return (yield from result_of(cluster, trial, [pod for pod in left if pod.key not in rivals]))

    def _fates(
        self, movers: Sequence[Pod], judgement: Judgement | None, *, explain: bool
    ) -> Steps[list[Fate]]:
        refused = judgement.refused() if judgement else {}
        placed = judgement.luckiest.trial.placed if judgement else {}
        reasons: dict[object, Mapping[str, int]] = {}
        fates = []
        for pod in movers:
            assert pod.home is not None
            if pod.key in refused:
                (_, outcome, doubts), trial = refused[pod.key]
                alike = pod.likeness, id(trial)
                if alike not in reasons:
                    reasons[alike] = refusals(self._cluster, trial.state, pod) if explain else {}
                fates.append(Fate(pod.key, pod.record, pod.home, outcome, doubts, None, reasons[alike]))
                yield
            elif pod.rules.doubts:
                fates.append(Fate(pod.key, pod.record, pod.home, Outcome.UNCERTAIN, pod.rules.doubts))
            elif explain:
                fates.append(Fate(pod.key, pod.record, pod.home, Outcome.MOVES, to=placed[pod.key]))
        return fates


def _firsts(head: Head, lost: Nodes, movers: Sequence[Pod]) -> list[Pod]:
    """The rivals that this loss sets moving again."""
    if not head.moved:
        return []
    asked = {pod.key for pod in movers}
    guests = [pod for node in members(lost) for pod in head.guests.get(node, ())]
    return [pod for pod in (*guests, *head.freed_by(movers)) if pod.key not in asked]
