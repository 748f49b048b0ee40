"""Amounts as the reports show them, in tables and in JSON."""

import time
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.amounts import total
from exporter.accounting.nodes import PRESSURES, Node, withdrawn
from exporter.accounting.quantity import CPU, MEMORY, PODS, STORAGE, Amounts, is_device, is_hugepages, to_base
from exporter.accounting.workloads import Workload
from exporter.cli.terminal import GREEN, RED, YELLOW, Cell, Screen

_BAR = 5
_LAST_SECOND = 253_402_300_800  # The year 10000.
_WIDE = 130
_UNITS = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")


class Totals(NamedTuple):
    """Of one node or several."""

    capacity: Amounts
    allocatable: Amounts
    requests: Amounts
    limits: Amounts
    unbounded_pods: Amounts
    daemon_unbounded_pods: Amounts

    @classmethod
    def of(cls, accounts: Sequence[Account]) -> "Totals":
        return cls(
            total([account.node.capacity for account in accounts]),
            total([account.node.allocatable for account in accounts]),
            total([account.requests for account in accounts]),
            total([account.limits for account in accounts]),
            total([account.unbounded_pods for account in accounts]),
            total([account.daemon_unbounded_pods for account in accounts]),
        )

    def share(self, resource: str) -> float:
        """Requests as a share of allocatable."""
        offered, booked = self.allocatable.get(resource, 0), self.requests.get(resource, 0)
        return booked / offered if offered else float(booked > 0 and not self.is_unoffered(resource))

    def is_unoffered(self, resource: str) -> bool:
        """Pods run with this device although no node is seen to have it, so its share is unknown."""
        return (
            is_device(resource)
            and resource in self.requests
            and resource not in {**self.capacity, **self.allocatable}
        )

    def is_unbounded_only_by_daemons(self, resource: str) -> bool:
        return 0 < self.unbounded_pods.get(resource, 0) == self.daemon_unbounded_pods[resource]

    def as_json(self, resources: Iterable[str]) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "allocatable": to_base(name, self.allocatable.get(name, 0)),
                "requests": to_base(name, self.requests.get(name, 0)),
                "limits": None if name == PODS else to_base(name, self.limits.get(name, 0)),
                "unboundedPods": self.unbounded_pods.get(name, 0),
                "daemonUnboundedPods": self.daemon_unbounded_pods.get(name, 0),
            }
            for name in resources
        }


def amount(resource: str, units: int) -> str:
    """Exact for cpu and counts. Bytes have one decimal in the largest unit that suits."""
    if resource == CPU:
        return f"{units}m" if units % 1000 else str(units // 1000)
    if resource not in (MEMORY, STORAGE) and not is_hugepages(resource):
        return str(units)
    power = min(max(units.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{units / 1024**power:.1f}".removesuffix(".0") + _UNITS[power]


def brief(resource: str, units: int) -> str:
    """About three digits, for wide tables."""
    text = f"{units / 1000:.2f}" if resource == CPU else amount(resource, units)
    number = text.rstrip("KMGTPEi")
    value = float(number)
    return (f"{value:.0f}" if value >= 100 else f"{value:.3g}") + text[len(number) :]


def bar(screen: Screen, share: float) -> Cell:
    filled = min(round(share * _BAR), _BAR)
    full, empty = "█░" if screen.blocks else "#."
    style = RED if share >= 0.9 else YELLOW if share >= 0.75 else GREEN
    return Cell(f"{full * filled}{empty * (_BAR - filled)} {share:4.0%}", style)


def short_names(screen: Screen, nodes: Iterable[str]) -> dict[str, str]:
    """On a narrow terminal, host names without their domain, if they stay distinct and are no addresses."""
    hosts = {name: name.partition(".")[0] for name in nodes}
    uses = Counter(hosts.values())
    is_narrow = screen.width is not None and screen.width < _WIDE
    return {
        name: host if is_narrow and uses[host] == 1 and not host.isdigit() else name
        for name, host in hosts.items()
    }


def in_base_units(amounts: Amounts) -> dict[str, float]:
    return {name: to_base(name, value) for name, value in amounts.items()}


def since_when(node: Node, condition: str) -> str | None:
    """None if the node does not say, or gives a time that no calendar has."""
    since = node.conditions[condition].since
    if since is None or not 0 < since < _LAST_SECOND:
        return None
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(since))


def responsible(unbounded: Mapping[str, Sequence[str]], shown: Container[str]) -> str:
    """The containers that lack a limit, each with those of the shown resources that it lacks one for."""
    lacking: dict[str, list[str]] = {}
    for resource, containers in unbounded.items():
        for container in containers if resource in shown else ():
            lacking.setdefault(container, []).append(resource)
    return ", ".join(f"{container} ({', '.join(resources)})" for container, resources in lacking.items())


def workload_json(workload: Workload) -> dict[str, str]:
    return {"kind": workload.kind, "namespace": workload.namespace, "name": workload.name}


def withdrawals(node: Node) -> list[str]:
    return [
        f"{count} of {has} {name} withdrawn"
        for name, has in sorted(node.capacity.items())
        if (count := withdrawn(node, name))
    ]


def node_json(account: Account, resources: Iterable[str], use: Amounts | None) -> dict[str, Any]:
    node = account.node
    figures = Totals.of([account]).as_json(resources)
    for name in filter(is_device, figures):
        figures[name]["withdrawn"] = withdrawn(node, name)
    return {
        "name": node.name,
        "pool": node.pool,
        "zone": node.zone,
        "instanceType": node.instance_type,
        "kubeletVersion": node.kubelet_version,
        "schedulable": not node.obstacles,
        "reasons": list(node.obstacles),
        "pressure": {kind: node.conditions[kind].status for kind in PRESSURES},
        "pressureSince": {
            kind: since_when(node, kind) for kind in PRESSURES if node.conditions[kind].status == "true"
        },
        "use": in_base_units(use) if use else None,
        "swapBytes": node.swap,
        "resources": figures,
    }
