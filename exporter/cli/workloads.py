"""`kube-headroom workloads`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.amounts import total
from exporter.accounting.quantity import CPU, MEMORY, PODS, Amounts, is_device
from exporter.accounting.shapes import check_container_resource
from exporter.accounting.workload_accounts import WorkloadAccount, workload_accounts
from exporter.api import kinds
from exporter.cli.arguments import option
from exporter.cli.figures import bar, brief, in_base_units, responsible, workload_json
from exporter.cli.reports import PoolReport
from exporter.cli.terminal import DIM, YELLOW, Cell, Row, Screen, print_json


def _sort_key(text: str) -> str:
    if text not in ("name", PODS):
        check_container_resource(text)
    return text


@dataclass(frozen=True)
class Workloads(PoolReport):
    name = "workloads"
    summary = "list workloads: what they book, what they leave unbounded, and whether they can swap"

    namespace: str | None = option(
        "-n", "--namespace", metavar="NAME", help="only this namespace (default: all)"
    )
    unbounded: bool = option(
        "--unbounded", action="store_true", help="only those with no cpu or memory limit somewhere"
    )
    mixed_swap: bool = option(
        "--mixed-swap",
        action="store_true",
        help="only those with pods that could swap on nodes with and without swap",
    )
    by: str | None = option(
        "--by", choices=("namespace",), help="give each namespace's share of each pool instead"
    )
    sort: str = option(
        "--sort",
        type=_sort_key,
        default="name",
        metavar="name|RESOURCE",
        help="order by name, or largest request first (default: %(default)s)",
    )

    def run(self) -> int:
        accounts = self.chosen_accounts(self.statement([kinds.NODES, kinds.PODS, *kinds.DEVICE_KINDS]))
        found = [entry for entry in workload_accounts(accounts, self.namespace) if self._is_wanted(entry)]
        if self.by:
            shares = self._shares(accounts, found)
            if self.output == "json":
                print_json({"namespaces": [share.as_json() for share in shares]})
            else:
                _print_shares(Screen(), shares, self._shown(share.requests for share in shares))
            return 0
        if self.sort != "name":
            found.sort(key=lambda entry: -{**entry.requests, PODS: entry.pods}.get(self.sort, 0))
        if self.output == "json":
            print_json({"workloads": list(map(_as_json, found))})
        else:
            _print_workloads(Screen(), found, self._shown(entry.requests for entry in found))
        return 0

    def _is_wanted(self, entry: WorkloadAccount) -> bool:
        is_unbounded = CPU in entry.unbounded or MEMORY in entry.unbounded
        return (is_unbounded or not self.unbounded) and (entry.has_mixed_swap or not self.mixed_swap)

    def _shown(self, requests: Iterable[Amounts]) -> list[str]:
        devices = sorted({name for booked in requests for name in booked if is_device(name)})
        sorted_by = [] if self.sort in ("name", PODS) else [self.sort]
        return list(dict.fromkeys([CPU, MEMORY, *devices, *sorted_by]))

    def _shares(self, accounts: Sequence[Account], found: Sequence[WorkloadAccount]) -> list["_Share"]:
        wanted = {entry.workload for entry in found}
        booked: dict[tuple[str, str], list[Amounts]] = {}
        offered: dict[str, list[Amounts]] = {}
        for account in accounts:
            node = account.node
            offered.setdefault(node.pool, []).append(node.allocatable)
            for key, pod in account.pods.items():
                if pod.workload(key, node.name) in wanted:
                    booked.setdefault((node.pool, pod.standing.namespace), []).append(pod.footprint.requests)
        sizes = {pool: total(amounts) for pool, amounts in offered.items()}
        shares = [
            _Share(pool, namespace, total(booked[pool, namespace]), sizes[pool])
            for pool, namespace in sorted(booked)
        ]
        return sorted(shares, key=lambda share: (share.pool, -share.requests.get(self.sort, 0)))


class _Share(NamedTuple):
    pool: str
    namespace: str
    requests: Amounts
    allocatable: Amounts  # Of the pool.

    def of(self, resource: str) -> float | None:
        offered = self.allocatable.get(resource)
        return self.requests.get(resource, 0) / offered if offered else None

    def as_json(self) -> dict[str, Any]:
        requests = {name: amount for name, amount in self.requests.items() if name != PODS}
        return {
            "namespace": self.namespace,
            "pool": self.pool,
            "pods": self.requests[PODS],
            "requests": in_base_units(requests),
            "share": {name: self.of(name) for name in requests},
        }


def _as_json(entry: WorkloadAccount) -> dict[str, Any]:
    swap = entry.swap
    return {
        **workload_json(entry.workload),
        "pods": entry.pods,
        "qos": entry.qos,
        "requests": in_base_units(entry.requests),
        "limits": in_base_units(entry.limits) | dict.fromkeys(entry.unbounded),
        "unbounded": entry.unbounded,
        "swap": {
            "eligible": sum(swap),
            "onSwap": swap.on_swap,
            "offSwap": swap.off_swap,
            "unknown": swap.unknown,
        },
    }


def _title(resource: str) -> str:
    return resource.rpartition("/")[2].upper()


def _print_workloads(screen: Screen, found: Sequence[WorkloadAccount], resources: Sequence[str]) -> None:
    if not found:
        screen.line("No workloads.")
        return
    heading = [
        title
        for name in resources
        for title in ([_title(name)] if is_device(name) else [_title(name), "LIMIT"])
    ]
    rows: list[Row] = [["WORKLOAD", "PODS", "QOS", *heading, "SWAP", "NO LIMIT IN"]]
    for entry in found:
        cells: list[Cell | str] = []
        for name in resources:
            cells.append(brief(name, entry.requests.get(name, 0)))
            if name in entry.unbounded:
                cells.append(Cell("none", YELLOW))
            elif not is_device(name):
                cells.append(brief(name, entry.limits.get(name, 0)))
        eligible, unsure = sum(entry.swap), "?" if entry.swap.unknown else ""
        swap = Cell(
            f"{entry.swap.on_swap}/{eligible}{unsure}" if eligible else "-",
            YELLOW if entry.has_mixed_swap else "",
        )
        rows.append(
            [
                str(entry.workload),
                str(entry.pods),
                entry.qos,
                *cells,
                swap,
                responsible(entry.unbounded, resources),
            ]
        )
    screen.table("<><" + ">" * (len(heading) + 1) + "<", rows)
    screen.line()
    screen.line(
        "Totals over all pods.  SWAP: of the pods that could swap, those on nodes with swap.  ? unknown.", DIM
    )


def _print_shares(screen: Screen, shares: Sequence[_Share], resources: Sequence[str]) -> None:
    if not shares:
        screen.line("No workloads.")
        return
    rows: list[Row] = [
        ["NAMESPACE", "POOL", "PODS", *(title for name in resources for title in (_title(name), ""))]
    ]
    for share in shares:
        cells: list[Cell | str] = []
        for name in resources:
            part = share.of(name)
            cells += [brief(name, share.requests.get(name, 0)), "" if part is None else bar(screen, part)]
        rows.append([share.namespace, share.pool, str(share.requests[PODS]), *cells])
    screen.table("<<" + ">" * (2 * len(resources) + 1), rows)
    screen.line()
    screen.line("Requests, and their share of the pool's allocatable.", DIM)
