"""From the results of several trials to one verdict."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from exporter.placement.cluster import Cluster
from exporter.placement.moves import within_rules
from exporter.placement.preemption import could_preempt
from exporter.placement.rules import Pod
from exporter.placement.steps import Steps
from exporter.placement.trials import Trial, Verdict

ORDER_DOUBT = "finds a node in some orders of scheduling, and none in others"
PREEMPTION_DOUBT = "finds a node only by preempting other pods"


class Outcome(StrEnum):
    MOVES = "moves"
    ROOM = "room"  # Some node passes every filter but that for resources.
    RULES = "rules"  # None does.
    UNCERTAIN = "uncertain"
    YIELDS = "yields"
    GONE = "gone"


class Refused(NamedTuple):
    pod: Pod
    outcome: Outcome
    doubts: tuple[str, ...] = ()


class Result(NamedTuple):
    trial: Trial
    refused: list[Refused]

    @property
    def stranded(self) -> int:
        return sum(refused.outcome is not Outcome.UNCERTAIN for refused in self.refused)


def result_of(cluster: Cluster, trial: Trial, left: Sequence[Pod]) -> Steps[Result]:
    """`left` are the pods for which the trial found no node."""
    known: dict[object, tuple[Outcome, tuple[str, ...]]] = {}
    refused = []
    for pod in left:
        if pod.likeness not in known:
            if pod.rules.doubts:
                known[pod.likeness] = Outcome.UNCERTAIN, pod.rules.doubts
            elif could_preempt(cluster, trial.state, pod):
                known[pod.likeness] = Outcome.UNCERTAIN, (PREEMPTION_DOUBT,)
            else:
                known[pod.likeness] = Outcome.ROOM if within_rules(trial.state, pod) else Outcome.RULES, ()
        refused.append(Refused(pod, *known[pod.likeness]))
        yield
    return Result(trial, refused)


class Judgement:
    """Takes the trials one at a time, and keeps only the luckiest and the unluckiest."""

    def __init__(self, first: Result) -> None:
        self.luckiest = self.unluckiest = first

    def add(self, result: Result) -> None:
        self.luckiest = min(self.luckiest, result, key=_badness)
        self.unluckiest = max(self.unluckiest, result, key=_badness)

    @property
    def verdict(self) -> Verdict:
        if self.luckiest.stranded:
            return Verdict.NO
        return Verdict.MAYBE if self.unluckiest.refused else Verdict.YES

    def refused(self) -> dict[str, tuple[Refused, Trial]]:
        """By key: the pods that the luckiest trial refuses, and as uncertain those of the unluckiest."""
        found = {entry.pod.key: (entry, self.luckiest.trial) for entry in self.luckiest.refused}
        if _badness(self.unluckiest) > _badness(self.luckiest):
            for pod, _, doubts in self.unluckiest.refused:
                entry = Refused(pod, Outcome.UNCERTAIN, doubts or (ORDER_DOUBT,))
                found.setdefault(pod.key, (entry, self.unluckiest.trial))
        return found


def _badness(result: Result) -> tuple[int, int]:
    return result.stranded, len(result.refused)
