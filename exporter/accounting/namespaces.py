"""Totals by namespace, kept in step with the nodes' accounts."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.amounts import add_to
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import CPU, MEMORY, Amounts, is_device
from exporter.accounting.records import PodRecord
from exporter.accounting.sums import Turnover
from exporter.accounting.swap import is_swap_eligible
from exporter.accounting.workloads import Workload


class NamespaceAccount(NamedTuple):
    """Of the namespace's pods on nodes."""

    name: str
    requests: Mapping[str, Amounts]  # By pool: cpu, memory and devices.
    unbounded_pods: Amounts
    mixed_swap_workloads: int


class _Running:
    """One namespace's totals as they change."""

    __slots__ = ("off_swap", "on_swap", "requests", "unbounded")

    def __init__(self) -> None:
        self.requests: dict[str, dict[str, int]] = {}  # By pool.
        self.unbounded: dict[tuple[str, ...], int] = {}  # Pods, by the resources that they leave unbounded.
        self.on_swap: dict[Workload, int] = {}  # Swap-eligible pods on nodes with swap, and without.
        self.off_swap: dict[Workload, int] = {}

    def book(self, pool: str, requests: Amounts, sign: int) -> None:
        booked = self.requests.setdefault(pool, {})
        for resource, amount in requests.items():
            add_to(booked, resource, sign * amount)
        if not booked:
            del self.requests[pool]

    def count(self, pod: PodRecord, node: Node, sign: int) -> None:
        size, standing = pod
        self.book(node.pool, size.requests, sign)
        add_to(self.unbounded, size.unbounded.resources, sign)
        if (
            standing.controller
            and not standing.daemon
            and node.swap is not None
            and is_swap_eligible(pod, node)
        ):
            add_to(self.on_swap if node.swap else self.off_swap, standing.controller, sign)

    def account(self, name: str) -> NamespaceAccount:
        requests = {
            pool: {CPU: booked.get(CPU, 0), MEMORY: booked.get(MEMORY, 0)}
            | {resource: booked[resource] for resource in sorted(booked) if is_device(resource)}
            for pool, booked in sorted(self.requests.items())
        }
        unbounded = {
            resource: sum(pods for resources, pods in self.unbounded.items() if resource in resources)
            for resource in BOUNDABLE
        }
        return NamespaceAccount(name, requests, unbounded, len(self.on_swap.keys() & self.off_swap.keys()))


class NamespaceTotals:
    def __init__(self) -> None:
        self._running: defaultdict[str, _Running] = defaultdict(_Running)
        self._accounts: dict[str, NamespaceAccount] = {}
        self._changed: set[str] = set()

    def move(self, old: Account | None, new: Account | None, change: Turnover) -> None:
        """One node's account has taken the place of another."""
        for account, pods, sign in ((new, change.came, 1), (old, change.went, -1)):
            if account:
                for pod in pods:
                    self._of(pod.standing.namespace).count(pod, account.node, sign)
                for namespace, held in account.idle_devices.items():
                    self._of(namespace).book(account.node.pool, held, sign)

    def _of(self, namespace: str) -> _Running:
        self._changed.add(namespace)
        return self._running[namespace]

    def accounts(self) -> dict[str, NamespaceAccount]:
        """One that has not changed since the last call is the same object."""
        for name in self._changed:
            if self._running[name].requests:
                self._accounts[name] = self._running[name].account(name)
            else:
                del self._running[name]
                self._accounts.pop(name, None)
        self._changed.clear()
        return dict(self._accounts)
