"""`kube-headroom describe NODE`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exporter.accounting.accounts import Account
from exporter.accounting.device_accounts import users_by_claim
from exporter.accounting.eviction import eviction_order, pressure_on
from exporter.accounting.nodes import PRESSURES, WINDOWS, Node
from exporter.accounting.quantity import CPU, MEMORY, PODS, STORAGE, Amounts
from exporter.accounting.records import PodRecord
from exporter.accounting.swap import is_swap_eligible, swap_allowance
from exporter.api import kinds
from exporter.api.usage import SWAP, Usage
from exporter.cli.arguments import option
from exporter.cli.figures import (
    Totals,
    amount,
    bar,
    in_base_units,
    node_json,
    responsible,
    since_when,
    withdrawals,
    workload_json,
)
from exporter.cli.reports import Report, not_found
from exporter.cli.terminal import BOLD, DIM, RED, YELLOW, Cell, Row, Screen, print_json

_TITLES = {CPU: "CPU", MEMORY: "MEM", STORAGE: "DISK"}
_UNKNOWN = {
    "MemoryPressure": "metrics.k8s.io does not give their use",
    "DiskPressure": "the API does not tell how much disk each pod uses",
    "PIDPressure": "the API does not tell how many processes each pod has",
}


@dataclass(frozen=True)
class Describe(Report):
    name = "describe"
    summary = "show a node's pods: whose they are, what they book, and which is evicted first"

    node: str = option(metavar="NODE")

    def run(self) -> int:
        account, usage = self._read(self.node.removeprefix("node/"))
        pressure = pressure_on(account.node)
        keys = eviction_order(pressure, account.pods, usage.pods) if pressure else sorted(account.pods)
        is_exact = pressure == "MemoryPressure" and usage.pods.keys() >= account.pods.keys()
        if self.output == "json":
            order = {"pressure": pressure, "estimate": not is_exact} if pressure else None
            pods = [_pod_json(account, key, usage.pods.get(key)) for key in keys]
            about = node_json(account, account.resources, usage.nodes.get(account.node.name))
            print_json(about | {"evictionOrder": order, "pods": pods, "devices": _devices(account)})
            return 0
        screen = Screen()
        _print_node(screen, account, usage.nodes.get(account.node.name, {}))
        _print_totals(screen, account, usage.nodes.get(account.node.name, {}))
        _print_devices(screen, _devices(account))
        if not keys:
            screen.line("No pods.")
            return 0
        if pressure:
            caveat = "" if is_exact else f" It is an estimate, as {_UNKNOWN[pressure]}."
            screen.paragraph(f"Pods are in order of eviction.{caveat}", YELLOW)
        _print_owners(screen, account, keys, usage.pods)
        _print_sizes(screen, account, keys, usage.pods)
        return 0

    def _read(self, name: str) -> tuple[Account, Usage]:
        narrow = [kinds.NODES.narrowed("metadata.name", name), kinds.PODS.narrowed("spec.nodeName", name)]
        ledger, usage = self.read_with_usage([*narrow, *kinds.DEVICE_KINDS], name)
        accounts = self.statement_of(ledger).accounts
        if name in accounts:
            return accounts[name], usage
        raise not_found(
            "node", name, self.read([kinds.NODES]).statement().accounts if self.is_live else accounts
        )


def _allowance(account: Account, pod: PodRecord) -> int | None:
    """None if the pod cannot swap here."""
    return (
        swap_allowance(account.node, [pod.footprint.swappable])
        if is_swap_eligible(pod, account.node)
        else None
    )


def _pod_json(account: Account, key: str, use: Amounts | None) -> dict[str, Any]:
    size, standing = pod = account.pods[key]
    return {
        "namespace": standing.namespace,
        "name": key.partition("/")[2],
        "workload": workload_json(pod.workload(key, account.node.name)),
        "daemon": standing.daemon,
        "qos": size.qos,
        "priority": standing.priority,
        "critical": standing.critical,
        "swapAllowanceBytes": _allowance(account, pod),
        "requests": in_base_units({name: value for name, value in size.requests.items() if name != PODS}),
        "limits": in_base_units(size.limits) | dict.fromkeys(size.unbounded.resources),
        "unbounded": dict(zip(*size.unbounded, strict=True)),
        "use": in_base_units(use) if use else None,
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
    found = []
    for kind in PRESSURES:
        status, since = node.conditions[kind].status, since_when(node, kind)
        if status != "false":
            found.append(
                kind + (" unknown" if status == "unknown" else "") + (f" since {since}" if since else "")
            )
    return ", ".join(found) or "none"


def _print_node(screen: Screen, account: Account, use: Amounts) -> None:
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
    screen.paragraph(f"Pressure:     {_pressure(node)}")
    screen.line(f"Taints:       {', '.join(map(str, node.taints)) or 'none'}")
    in_use = f"; {amount(MEMORY, use[SWAP])} in use" if SWAP in use else ""
    screen.line(f"Swap:         {_swap(account)}{in_use}")
    if missing := withdrawals(node):
        screen.line(f"Devices:      {', '.join(missing)}", YELLOW)
    screen.line()


def _print_totals(screen: Screen, account: Account, use: Amounts) -> None:
    totals = Totals.of([account])
    rows: list[Row] = [
        ["RESOURCE", "ALLOCATABLE", "REQUESTS", "", *(["USE"] if use else []), "FREE", "LIMITS"]
    ]
    for name in account.resources:
        offered, booked, free, declared = (
            amount(name, amounts.get(name, 0))
            for amounts in (totals.allocatable, totals.requests, account.free, totals.limits)
        )
        limits = Cell("" if name == PODS else declared)
        if totals.is_unbounded_only_by_daemons(name):
            limits = Cell(f"unbounded only by DaemonSets ({declared} declared)")
        elif count := account.unbounded_pods.get(name):
            limits = Cell(f"unbounded ({count}/{account.requests[PODS]} pods, {declared} declared)", YELLOW)
        used = [amount(name, use[name]) if name in use else ""] if use else []
        if totals.is_unoffered(name):
            rows.append([name, "?", booked, "", *used, "?", limits])
        else:
            rows.append([name, offered, booked, bar(screen, totals.share(name)), *used, free, limits])
    screen.table("<" + ">" * (len(rows[0]) - 2) + "<", rows)
    screen.line()


def _devices(account: Account) -> list[dict[str, Any]]:
    if account.devices is None:
        return []
    users, listed = users_by_claim(account.pods), []
    claims_on = account.devices.holders()
    for unit in account.devices.stock.units:
        claims = claims_on.get(unit.id, [])
        idle_state = "free" if account.devices.stock.can_take(unit) else "unavailable"
        listed.append(
            {
                "driver": unit.pool[0],
                "pool": unit.pool[1],
                "name": unit.device.name,
                "classes": sorted(unit.classes - account.catalogue.withheld.keys()),
                "state": "used" if claims else idle_state,
                "claims": claims,
                "pods": [key for claim in claims for key in users.get(claim, ())],
            }
        )
    return listed


def _print_devices(screen: Screen, devices: Sequence[dict[str, Any]]) -> None:
    if devices:
        rows: list[Row] = [["DEVICE", "CLASSES", "HELD BY"]]
        for device in devices:
            holders = device["pods"] or [f"the claim {claim}" for claim in device["claims"]]
            held = Cell(", ".join(holders)) if holders else Cell(device["state"], DIM)
            rows.append([f"{device['driver']}/{device['name']}", ", ".join(device["classes"]), held])
        screen.table("<<<", rows)
        screen.line()


def _print_owners(screen: Screen, account: Account, keys: Sequence[str], use: Mapping[str, Amounts]) -> None:
    has_swap_use = any(SWAP in used for used in use.values())
    rows: list[Row] = [
        ["POD", "QOS", "PRIORITY", "MAY SWAP", *(["SWAP USE"] if has_swap_use else []), "WORKLOAD"]
    ]
    for key in keys:
        pod = account.pods[key]
        workload, allowance = pod.workload(key, account.node.name), _allowance(account, pod)
        swap = [allowance, use.get(key, {}).get(SWAP)] if has_swap_use else [allowance]
        priority = "critical" if pod.standing.critical else str(pod.standing.priority)
        swaps = ["-" if size is None else amount(MEMORY, size) for size in swap]
        rows.append([key, pod.footprint.qos, priority, *swaps, f"{workload.kind.lower()}/{workload.name}"])
    screen.table("<<" + ">" * (len(rows[0]) - 3) + "<", rows)
    screen.line()


def _print_sizes(screen: Screen, account: Account, keys: Sequence[str], use: Mapping[str, Amounts]) -> None:
    # Hardly any pod bounds its storage, so that is shown only on a node where some pod mentions it.
    shown = [
        name
        for name in account.resources
        if name in (CPU, MEMORY) or (name != PODS and (name in account.requests or name in account.limits))
    ]
    measured = (CPU, MEMORY) if use else ()
    heading = ["POD"]
    for name in shown:
        title = _TITLES.get(name)
        heading += [f"{title} USE"] if name in measured else []
        heading += [f"{title} REQ", f"{title} LIMIT"] if title else [name.rpartition("/")[2].upper()]
    rows: list[Row] = [[*heading, "NO LIMIT IN"]]
    for key in keys:
        size, used = account.pods[key].footprint, use.get(key, {})
        cells: list[Cell | str] = [key]
        for name in shown:
            if name in measured:
                cells.append(amount(name, used[name]) if name in used else "?")
            cells.append(amount(name, size.requests.get(name, 0)))
            if name in size.unbounded.resources:
                cells.append(Cell("unbounded", YELLOW))
            elif name in _TITLES:
                cells.append(amount(name, size.limits.get(name, 0)))
        rows.append([*cells, responsible(dict(zip(*size.unbounded, strict=True)), shown)])
    screen.table("<" + ">" * (len(heading) - 1) + "<", rows)
