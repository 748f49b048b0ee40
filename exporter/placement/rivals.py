"""The other pods that want a node, and so may take room before the pods that are asked about."""

from collections.abc import Iterable
from typing import NamedTuple

from exporter.accounting.nodes import READY
from exporter.accounting.records import Pending, PodRecord
from exporter.placement.cluster import Cluster
from exporter.placement.moves import candidates, leave
from exporter.placement.rules import Pod
from exporter.placement.state import State
from exporter.placement.steps import Steps
from exporter.placement.tallies import Topic
from exporter.placement.trials import Strategy, Trial


def is_remade(record: PodRecord, *, terminating: bool) -> bool:
    """Whether a controller would make a new pod for this one. Most have, once it is terminating."""
    controller = record.standing.controller
    if controller is None or record.standing.daemon:
        return False
    return not terminating or controller.kind == "StatefulSet"


class Head(NamedTuple):
    """The state once the rivals have gone first. Every question with the same strategy starts from it."""

    state: State
    moved: dict[str, int | None]  # Where each rival is now, if anywhere.
    guests: dict[int, list[Pod]]  # The rivals on each node.
    blocked: dict[Topic, list[Pod]]  # Those that only other pods keep out, by the topics of such pods.

    def freed_by(self, pods: Iterable[Pod]) -> list[Pod]:
        """The rivals that might fit once these pods move."""
        if not self.blocked:
            return []
        topics = dict.fromkeys(topic for pod in pods for topic in pod.rules.topics)
        return list({rival.key: rival for topic in topics for rival in self.blocked.get(topic, ())}.values())


class Rivals:
    def __init__(self, cluster: Cluster, *, in_a_loss: bool, excluded: Iterable[str] = ()) -> None:
        """Pending pods. In a loss, also the pods of nodes that are on their way out."""
        self._cluster = cluster
        self._in_a_loss = in_a_loss
        self._excluded = set(excluded)
        self._pods: list[Pod] | None = None
        self._alone = Head(cluster.root, {}, {}, {})
        self._heads: dict[Strategy, Head] = {}

    def head(self, strategy: Strategy) -> Steps[Head]:
        if self._pods is None:
            self._pods = yield from self._gather()
        if not (self._pods and strategy.meets_rivals):
            return self._alone
        if strategy not in self._heads:
            self._heads[strategy] = yield from self._go_first(self._pods, strategy)
        return self._heads[strategy]

    def _gather(self) -> Steps[list[Pod]]:
        cluster, pods = self._cluster, []
        for state in (Pending.UNSCHEDULABLE, Pending.WAITING):
            waiting = cluster.statement.pending[state].pods
            for key in sorted(waiting.keys() - self._excluded):
                holds_its_room = waiting[key].standing.nominated in cluster.index.numbers
                if not holds_its_room:
                    pods.append(cluster.pod(key, waiting[key]))
                    yield
        if self._in_a_loss:
            going = cluster.index.where(
                lambda node: (
                    not node.serverless
                    and (node.cordoned or node.deleting or node.conditions[READY].status != "true")
                )
            )
            for key, record, home in cluster.residents(going):
                if (
                    is_remade(record, terminating=cluster.constraints(record).terminating)
                    and not record.standing.yields
                ):
                    pods.append(cluster.pod(key, record, home))
                    yield
        return pods

    def _go_first(self, pods: list[Pod], strategy: Strategy) -> Steps[Head]:
        trial = Trial(self._cluster, self._cluster.root, strategy)
        for pod in pods:
            if pod.home is not None:
                leave(trial.state, pod, pod.home)
                yield
        yield from trial.place_all(pods)
        head = Head(trial.state, {}, {}, {})
        for pod in pods:
            node = head.moved[pod.key] = trial.placed.get(pod.key)
            if node is not None:
                head.guests.setdefault(node, []).append(pod)
            elif pod.rules.changing and trial.state.room.enough_of(pod.needs, candidates(trial.state, pod)):
                for topic in dict.fromkeys(topic for check in pod.rules.changing for topic in check.topics):
                    head.blocked.setdefault(topic, []).append(pod)
            yield
        return head
