"""How many pods each node's and each zone's loss would strand."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from exporter.placement.cluster import Cluster
from exporter.placement.judging import Outcome
from exporter.placement.losses import Losses
from exporter.placement.nodesets import grouped, members
from exporter.placement.steps import Steps

REASONS = (Outcome.ROOM, Outcome.RULES, Outcome.UNCERTAIN)


class Stranded(NamedTuple):
    place: str  # The node or zone.
    pool: str
    pods: tuple[int, ...]  # For each of REASONS.

    @property
    def by_reason(self) -> Mapping[Outcome, int]:
        return dict(zip(REASONS, self.pods, strict=True))


def by_node(cluster: Cluster, losses: Losses, names: Iterable[str]) -> Steps[dict[str, Stranded]]:
    found = {}
    for name in names:
        number = cluster.index.numbers[name]
        node = cluster.index.nodes[number]
        if not node.serverless:
            loss = yield from losses.of(1 << number, explain=False)
            outcomes = [fate.outcome for fate in loss.fates]
            found[name] = Stranded(name, node.pool, tuple(map(outcomes.count, REASONS)))
        yield
    return found


def by_zone(cluster: Cluster, losses: Losses) -> Steps[list[Stranded]]:
    """By the pool that the pods are in."""
    nodes, found = cluster.index.nodes, []
    for zone, lost in sorted(grouped("" if node.serverless else node.zone for node in nodes).items()):
        if zone:
            loss = yield from losses.of(lost, explain=False)
            counts = Counter((nodes[fate.home].pool, fate.outcome) for fate in loss.fates)
            for pool in sorted({nodes[number].pool for number in members(lost)}):
                found.append(Stranded(zone, pool, tuple(counts[pool, reason] for reason in REASONS)))
    return found
