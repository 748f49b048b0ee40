"""Totals by workload, for a report."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.amounts import total
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import PODS, Amounts
from exporter.accounting.records import PodRecord
from exporter.accounting.swap import is_swap_eligible
from exporter.accounting.workloads import Workload


class SwapUse(NamedTuple):
    """A workload's swap-eligible pods, by whether their nodes have swap."""

    on_swap: int
    off_swap: int
    unknown: int


class WorkloadAccount(NamedTuple):
    workload: Workload
    pods: int
    qos: str  # `Mixed` while its pods differ, as they may in a rollout.
    requests: Amounts
    limits: Amounts
    unbounded: Mapping[str, Sequence[str]]  # By resource, the containers that leave it so.
    swap: SwapUse

    @property
    def has_mixed_swap(self) -> bool:
        """A DaemonSet is meant to run on nodes of every sort."""
        return bool(self.swap.on_swap and self.swap.off_swap) and self.workload.kind != "DaemonSet"


def workload_accounts(accounts: Iterable[Account], namespace: str | None) -> list[WorkloadAccount]:
    members: dict[Workload, list[tuple[PodRecord, Node]]] = {}
    for account in accounts:
        for key, pod in account.pods.items():
            if namespace in (None, pod.standing.namespace):
                members.setdefault(pod.workload(key, account.node.name), []).append((pod, account.node))
    return [_account(workload, members[workload]) for workload in sorted(members)]


def _account(workload: Workload, members: Sequence[tuple[PodRecord, Node]]) -> WorkloadAccount:
    sizes = [pod.footprint for pod, _ in members]
    classes = {size.qos for size in sizes}
    requests = total([size.requests for size in sizes])
    bare: dict[str, set[str]] = {}
    for unbounded in {size.unbounded for size in sizes}:
        for resource, containers in zip(*unbounded, strict=True):
            bare.setdefault(resource, set()).update(containers)
    swaps = Counter(
        None if node.swap is None else node.swap > 0 for pod, node in members if is_swap_eligible(pod, node)
    )
    return WorkloadAccount(
        workload=workload,
        pods=requests.pop(PODS),
        qos=classes.pop() if len(classes) == 1 else "Mixed",
        requests=requests,
        limits=total([size.limits for size in sizes]),
        unbounded={resource: sorted(bare[resource]) for resource in BOUNDABLE if resource in bare},
        swap=SwapUse(on_swap=swaps[True], off_swap=swaps[False], unknown=swaps[None]),
    )
