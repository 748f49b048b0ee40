"""Judging one pod in one state, and moving it."""

from collections import Counter
from typing import NamedTuple

from exporter.accounting.quantity import PODS, Amounts
from exporter.placement.cluster import Cluster
from exporter.placement.filters import devices
from exporter.placement.filters.checks import Changing, Fixed
from exporter.placement.nodesets import Nodes, members
from exporter.placement.rules import AFTER_RESOURCES, BEFORE_RESOURCES, Filter, Pod
from exporter.placement.state import State
from exporter.placement.tallies import Move


class Miss(NamedTuple):
    node: str
    lacks: Amounts


def arrive(state: State, pod: Pod, node: int) -> None:
    state.journal.write(pod.rules.topics, Move(pod.rules.constraints, (node,), 1))
    for resource, amount in pod.needs.items():
        state.room[resource].add(node, -amount)
    if pod.rules.demand and (met := pod.rules.demand.take(state, node)):
        stock, state.taken[pod.key] = met
        state.restock(node, stock)


def leave(state: State, pod: Pod, node: int) -> None:
    state.journal.write(pod.rules.topics, Move(pod.rules.constraints, (node,), -1))
    release(state, pod, node)


def release(state: State, pod: Pod, node: int) -> None:
    """Give back its room and devices. The caller journals its leaving."""
    held = state.taken.pop(pod.key, pod.devices)
    if state.lost >> node & 1:
        return
    if not pod.record.standing.yields:  # The room of such a pod counts already.
        for resource, amount in pod.needs.items():
            state.room[resource].add(node, amount)
    if held:
        stock = state.stock(node).copy()
        for allocation in held:
            stock.release(allocation)
        state.restock(node, stock)


def candidates(state: State, pod: Pod) -> Nodes:
    """The nodes that pass every fixed check."""
    nodes = pod.rules.allowed & state.usable
    return nodes if pod.pinned is None else nodes & 1 << pod.pinned


def within_rules(state: State, pod: Pod) -> Nodes:
    """The nodes that pass every filter but those for resources and free devices."""
    nodes = candidates(state, pod)
    for check in pod.rules.changing:
        if nodes:
            nodes &= check.passing(state)
    return nodes


def displaces_placeholders(pod: Pod) -> bool:
    return pod.rules.constraints.may_preempt and not pod.record.standing.yields


def free_for(cluster: Cluster, state: State, pod: Pod, node: int, resource: str) -> int:
    kept = 0 if displaces_placeholders(pod) else cluster.yielded.get(node, {}).get(resource, 0)
    return state.room[resource].free[node] - kept


def lacking(cluster: Cluster, state: State, pod: Pod, node: int) -> Amounts:
    gaps = {
        name: amount - free_for(cluster, state, pod, node, name)
        for name, amount in pod.record.footprint.requests.items()
    }
    return {name: gap for name, gap in gaps.items() if gap > 0}


def feasible(cluster: Cluster, state: State, pod: Pod) -> Nodes:
    """Nodes that would take the pod: not always all of them, but none only if there are none."""
    nodes = within_rules(state, pod)
    if pod.rules.demand:
        nodes &= pod.rules.demand.passing(state)
    if cluster.yielded and not displaces_placeholders(pod):
        for node in cluster.yielded:
            if nodes >> node & 1 and lacking(cluster, state, pod, node):
                nodes ^= 1 << node
    return state.room.enough_of(pod.needs, nodes) if nodes else 0


def refusals(cluster: Cluster, state: State, pod: Pod) -> dict[str, int]:
    """Nodes by reason, commonest first. As in the scheduler, a node counts under each short resource."""
    counts: Counter[str] = Counter()
    situated = pod.rules.situated
    left = cluster.index.all if pod.pinned is None else 1 << pod.pinned

    def keep(reason: str, passing: Nodes) -> None:
        nonlocal left
        counts[reason] += (left & ~passing).bit_count()
        left &= passing

    def apply(filters: list[Filter]) -> None:
        for examine in filters:
            for finding in examine(cluster.scene, situated):
                if isinstance(finding, Fixed):
                    keep(finding.reason, finding.nodes)
                elif isinstance(finding, Changing):
                    keep(finding.reason, finding.passing(state))

    keep("drained", ~state.lost)
    keep("not selected", state.usable)
    apply(BEFORE_RESOURCES)
    reached = left
    for resource, amount in pod.record.footprint.requests.items():
        having = state.room[resource].having(amount, reached)
        for node in cluster.yielded:
            if free_for(cluster, state, pod, node, resource) < amount:
                having &= ~(1 << node)
        counts["too many pods" if resource == PODS else f"insufficient {resource}"] = (
            reached ^ having
        ).bit_count()
        left &= having
    apply(AFTER_RESOURCES)
    if pod.rules.demand:
        keep(devices.REASON, pod.rules.demand.passing(state))
    return {reason: nodes for reason, nodes in counts.most_common() if nodes}


def nearest_miss(cluster: Cluster, state: State, pod: Pod) -> Miss | None:
    """Of the nodes that only lack room, the one that lacks the smallest share of what is asked."""
    nodes = within_rules(state, pod) & (pod.rules.demand.passing(state) if pod.rules.demand else -1)
    misses = [
        Miss(cluster.index.nodes[node].name, lacking(cluster, state, pod, node)) for node in members(nodes)
    ]
    return min(
        (miss for miss in misses if miss.lacks),
        key=lambda miss: (sum(gap / pod.needs[name] for name, gap in miss.lacks.items()), miss.node),
        default=None,
    )
