"""Whether a refused pod could get a node by preempting others. Which ones it would is not modelled."""

from collections.abc import Iterator
from itertools import islice

from exporter.accounting.amounts import total
from exporter.accounting.quantity import Amounts
from exporter.placement.cluster import Cluster
from exporter.placement.moves import candidates, leave, within_rules
from exporter.placement.nodesets import Nodes, grouped, members
from exporter.placement.rules import Pod
from exporter.placement.scene import Scene
from exporter.placement.state import State

_MOST_TRIED = 20  # If more nodes than this would have the room, one of them is taken to pass the rules too.


def _with_victims(scene: Scene, priority: int) -> Nodes:
    lowest = scene.once(_lowest_priorities)
    return sum(nodes for least, nodes in lowest.items() if least is not None and least < priority)


def _lowest_priorities(scene: Scene) -> dict[int | None, Nodes]:
    return grouped(
        min((pod.standing.priority for pod in account.as_asked.values()), default=None)
        for account in scene.accounts
    )


def _freed(scene: Scene, node: int, priority: int) -> Amounts:
    pods = scene.accounts[node].pods.values()
    return total(
        size.requests for size, standing in pods if standing.priority < priority and not standing.yields
    )


def could_preempt(cluster: Cluster, state: State, pod: Pod) -> bool:
    if not pod.rules.constraints.may_preempt:
        return False
    scene, priority = cluster.scene, pod.record.standing.priority

    def with_room() -> Iterator[int]:
        nodes = candidates(state, pod) & scene.once(_with_victims, priority)
        if pod.rules.demand:  # No pod is preempted for its devices.
            nodes &= pod.rules.demand.passing(state)
        for node in members(nodes):
            freed = scene.once(_freed, node, priority)
            requests = pod.record.footprint.requests.items()
            if all(state.room[name].free[node] + freed.get(name, 0) >= amount for name, amount in requests):
                yield node

    passing = within_rules(state, pod)
    nodes = []
    for node in islice(with_room(), _MOST_TRIED + 1):
        if passing >> node & 1:
            return True
        nodes.append(node)
    return len(nodes) > _MOST_TRIED or any(
        _passes_without_victims(cluster, state, pod, node) for node in nodes
    )


def _passes_without_victims(cluster: Cluster, state: State, pod: Pod, node: int) -> bool:
    cleared = state.branch()
    for key, record, _ in cluster.residents(1 << node):
        if record.standing.priority < pod.record.standing.priority:
            leave(cleared, cluster.pod(key, record, node), node)
    return bool(within_rules(cleared, pod) >> node & 1)
