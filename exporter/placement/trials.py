"""Trials. The scheduler's order and its choice among nodes cannot be known, so several are tried."""

import random
from collections.abc import Iterable, Sequence
from enum import Enum, StrEnum
from typing import NamedTuple

from exporter.accounting.quantity import CPU, MEMORY
from exporter.placement.cluster import Cluster
from exporter.placement.moves import arrive, feasible
from exporter.placement.nodesets import Nodes, members
from exporter.placement.room import FEW
from exporter.placement.rules import Pod
from exporter.placement.state import State
from exporter.placement.steps import Steps, batches

_MOST_SHUFFLES = 32
_SHUFFLE_BUDGET = 1000  # Over the number of nodes or pods. In a large question luck evens out.


class Verdict(StrEnum):
    YES = "yes"
    MAYBE = "maybe"
    NO = "no"


def worst_of(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.YES)


class Order(Enum):
    HARDEST_FIRST = 1  # The pod with the fewest nodes, then the largest.
    EASIEST_FIRST = 2
    RANDOM = 3


class Choice(Enum):
    FULLEST = 1
    EMPTIEST = 2
    RANDOM = 3
    IN_THE_WAY = 4  # The fullest of the nodes that the last pod in the queue could have had.


class Strategy(NamedTuple):
    order: Order
    choice: Choice
    seed: int = 0

    @property
    def meets_rivals(self) -> bool:
        """Whether the other pods that want a node go first."""
        return self != BEST


BEST = Strategy(Order.HARDEST_FIRST, Choice.FULLEST)
WORST = Strategy(Order.EASIEST_FIRST, Choice.EMPTIEST)
UNLUCKY = Strategy(Order.EASIEST_FIRST, Choice.IN_THE_WAY)


def strategies(cluster: Cluster, pods: int) -> list[Strategy]:
    shuffles = min(max(_SHUFFLE_BUDGET // max(len(cluster.index.nodes), pods, 1), 1), _MOST_SHUFFLES)
    # The scheduler favours empty nodes, so some of the shuffled trials do too.
    choices = [Choice.RANDOM, Choice.EMPTIEST]
    shuffled = [Strategy(Order.RANDOM, choices[seed % 2], seed) for seed in range(shuffles)]
    return [WORST, BEST, *([UNLUCKY] if shuffles > 1 else []), *shuffled]


class Trial:
    def __init__(self, cluster: Cluster, start: State, strategy: Strategy) -> None:
        self.state = start.branch()
        self.placed: dict[str, int] = {}  # The node of each pod, by its key.
        self.strategy = strategy
        self.random = random.Random(strategy.seed)
        self._cluster = cluster

    def place_all(self, pods: Sequence[Pod]) -> Steps[list[Pod]]:
        """Returns the pods that found no node. A refused pod is tried again after the others."""
        queue = yield from self._ordered(pods)
        stuck: list[Pod] = []
        while True:
            again: list[Pod] = []
            refused: set[object] = set()
            placed_before = len(self.placed)
            for batch in batches(queue):
                for pod in batch:
                    likeness = pod.likeness
                    if likeness in refused or self.place(pod, queue[-1]) is None:
                        refused.add(likeness)
                        # Only another pod's arrival can help, and only through a rule about other pods.
                        (again if pod.rules.changing else stuck).append(pod)
                yield
            if not again or len(self.placed) == placed_before:
                return stuck + again
            queue = again

    def place(self, pod: Pod, last: Pod | None = None) -> int | None:
        nodes = feasible(self._cluster, self.state, pod)
        if not nodes:
            return None
        if last and self.strategy.choice is Choice.IN_THE_WAY:
            nodes = nodes & feasible(self._cluster, self.state, last) or nodes
        node = self.placed[pod.key] = self._choose(pod, nodes)
        arrive(self.state, pod, node)
        return node

    def _ordered(self, pods: Sequence[Pod]) -> Steps[list[Pod]]:
        ranks: list[float] = []
        for batch in batches(pods):
            ranks += map(self._rank, batch)
            yield
        order = sorted(range(len(pods)), key=ranks.__getitem__)
        yield
        return [pods[at] for at in order]

    def _rank(self, pod: Pod) -> float:
        if self.strategy.order is Order.RANDOM:
            return self.random.random()
        options = 1 if pod.pinned is not None else (pod.rules.allowed & self.state.usable).bit_count()
        size, _ = self._cluster.bulk(pod.needs)
        ease = options - size / (1 + size)
        return ease if self.strategy.order is Order.HARDEST_FIRST else -ease

    def _choose(self, pod: Pod, nodes: Nodes) -> int:
        choice = self.strategy.choice
        if nodes.bit_count() <= FEW:
            few = list(members(nodes))
            self.random.shuffle(few)  # The scheduler breaks ties at random.
            if choice is Choice.RANDOM:
                return few[0]
            return (max if choice is Choice.EMPTIEST else min)(
                few, key=lambda node: self._share_left(pod, node)
            )
        if choice is Choice.RANDOM:
            nodes = nodes & ((1 << self.random.randrange(nodes.bit_length())) - 1) or nodes
        else:
            column = self.state.room[self._cluster.bulk(pod.needs)[1]]
            nodes = column.emptiest(nodes) if choice is Choice.EMPTIEST else column.fullest(nodes)
        return nodes.bit_length() - 1

    def _share_left(self, pod: Pod, node: int) -> float:
        """As the scheduler's LeastAllocated score has it."""
        offered, share = self._cluster.index.nodes[node].allocatable, 0.0
        for resource in (CPU, MEMORY):
            share += (self.state.room[resource].free[node] - pod.needs.get(resource, 0)) / offered.get(
                resource, 1
            )
        return share
