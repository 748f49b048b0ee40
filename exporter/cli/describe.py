"""`kube-headroom describe NODE`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exporter.accounting.accounts import Account
from exporter.accounting.footprint import Footprint
from exporter.accounting.nodes import PRESSURES, WINDOWS, Node
from exporter.accounting.quantity import CPU, MEMORY, PODS, STORAGE
from exporter.accounting.records import PodRecord
from exporter.api import kinds
from exporter.cli.arguments import option
from exporter.cli.figures import Totals, amount, bar, in_base_units, node_json, withdrawals
from exporter.cli.reports import Report, not_found
from exporter.cli.terminal import BOLD, RED, YELLOW, Cell, Row, Screen, print_json

_TITLES = {CPU: "CPU", MEMORY: "MEM", STORAGE: "DISK"}


@dataclass(frozen=True)
class Describe(Report):
    name = "describe"
    summary = "show a node's pods, and which containers leave it unbounded"

    node: str = option(metavar="NODE")

    def run(self) -> int:
        account = self._account(self.node.removeprefix("node/"))
        pods = dict(sorted(account.pods.items()))
        if self.output == "json":
            listed = [_pod_json(key, pod) for key, pod in pods.items()]
            print_json(node_json(account, account.resources) | {"pods": listed})
            return 0
        screen = Screen()
        _print_node(screen, account)
        _print_totals(screen, account)
        _print_pods(screen, account, pods)
        return 0

    def _account(self, name: str) -> Account:
        narrow = [kinds.NODES.narrowed("metadata.name", name), kinds.PODS.narrowed("spec.nodeName", name)]
        accounts = self.read(narrow).statement().accounts
        if name in accounts:
            return accounts[name]
        raise not_found(
            "node", name, self.read([kinds.NODES]).statement().accounts if self.is_live else accounts
        )


def _pod_json(key: str, record: PodRecord) -> dict[str, Any]:
    pod, standing = record
    return {
        "namespace": standing.namespace,
        "name": key.partition("/")[2],
        "daemon": standing.daemon,
        "requests": in_base_units({name: value for name, value in pod.requests.items() if name != PODS}),
        "limits": in_base_units(pod.limits) | dict.fromkeys(pod.unbounded.resources),
        "unbounded": dict(zip(*pod.unbounded, strict=True)),
    }


def _swap(account: Account) -> str:
    swap = account.node.swap
    if not swap:
        return "none" if swap == 0 else "unknown: this kubelet does not report it"
    if account.node.os == WINDOWS:
        return f"{amount(MEMORY, swap)}; Windows pods do not swap"
    granted = amount(MEMORY, account.swap_allowance or 0)
    pods = account.swap_eligible_pods
    return f"{amount(MEMORY, swap)}; LimitedSwap would grant {granted} to {pods} of its pods"


def _pressure(node: Node) -> str:
    statuses = {kind: node.conditions[kind].status for kind in PRESSURES}
    found = [
        kind if status == "true" else f"{kind} unknown"
        for kind, status in statuses.items()
        if status != "false"
    ]
    return ", ".join(found) or "none"


def _print_node(screen: Screen, account: Account) -> None:
    node = account.node
    screen.line(node.name, BOLD)
    facts = {
        "pool": node.pool,
        "zone": node.zone,
        "type": node.instance_type,
        "kubelet": node.kubelet_version,
    }
    screen.line(", ".join(f"{name} {value}" for name, value in facts.items() if value))
    screen.line()
    why = ", ".join(node.obstacles)
    screen.line(f"Schedulable:  {f'no: {why}' if why else 'yes'}", RED if why else "")
    screen.line(f"Pressure:     {_pressure(node)}")
    screen.line(f"Taints:       {', '.join(map(str, node.taints)) or 'none'}")
    screen.line(f"Swap:         {_swap(account)}")
    if missing := withdrawals(node):
        screen.line(f"Devices:      {', '.join(missing)}", YELLOW)
    screen.line()


def _print_totals(screen: Screen, account: Account) -> None:
    totals = Totals.of([account])
    rows: list[Row] = [["RESOURCE", "ALLOCATABLE", "REQUESTS", "", "FREE", "LIMITS"]]
    for name in account.resources:
        offered, booked, free, declared = (
            amount(name, amounts.get(name, 0))
            for amounts in (totals.allocatable, totals.requests, account.free, totals.limits)
        )
        limits = Cell("" if name == PODS else declared)
        if count := account.unbounded_pods.get(name):
            limits = Cell(f"unbounded ({count}/{account.requests[PODS]} pods, {declared} declared)", YELLOW)
        rows.append([name, offered, booked, bar(screen, totals.share(name)), free, limits])
    screen.table("<>>>><", rows)
    screen.line()


def _print_pods(screen: Screen, account: Account, pods: Mapping[str, PodRecord]) -> None:
    if not pods:
        screen.line("No pods.")
        return
    # Hardly any pod bounds its storage, so that is shown only on a node where some pod mentions it.
    used = [
        name
        for name in account.resources
        if name in (CPU, MEMORY) or (name != PODS and (name in account.requests or name in account.limits))
    ]
    heading = ["POD"]
    for name in used:
        title = _TITLES.get(name)
        heading += [f"{title} REQ", f"{title} LIMIT"] if title else [name.rpartition("/")[2].upper()]
    rows: list[Row] = [[*heading, "NO LIMIT IN"]]
    for key, (pod, _) in pods.items():
        cells: list[Cell | str] = [key]
        for name in used:
            cells.append(amount(name, pod.requests.get(name, 0)))
            if name in pod.unbounded.resources:
                cells.append(Cell("unbounded", YELLOW))
            elif name in _TITLES:
                cells.append(amount(name, pod.limits.get(name, 0)))
        rows.append([*cells, _responsible(pod, used)])
    screen.table("<" + ">" * (len(heading) - 1) + "<", rows)


def _responsible(pod: Footprint, shown: list[str]) -> str:
    lacking: dict[str, list[str]] = {}
    for resource, containers in zip(*pod.unbounded, strict=True):
        for container in containers if resource in shown else ():
            lacking.setdefault(container, []).append(resource)
    return ", ".join(f"{container} ({', '.join(resources)})" for container, resources in lacking.items())
