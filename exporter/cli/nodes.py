"""`kube-headroom nodes`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import CPU, MEMORY, PODS, STANDARD, to_base
from exporter.accounting.shapes import check_container_resource
from exporter.cli.arguments import option
from exporter.cli.figures import Totals, bar, brief, node_json, short_names, withdrawals
from exporter.cli.placing import PLACING, cluster_of
from exporter.cli.reports import PoolReport, not_found
from exporter.cli.terminal import BOLD, DIM, RED, YELLOW, Cell, Row, Screen, print_json
from exporter.placement.cluster import finish
from exporter.placement.judging import Outcome
from exporter.placement.losses import Losses
from exporter.placement.stranding import Stranded, by_node


class _Group(NamedTuple):
    pool: Pool
    accounts: list[Account]  # Those that are shown, in order.
    totals: Totals


def _resource(text: str) -> str:
    if text != PODS:
        check_container_resource(text)
    return text


@dataclass(frozen=True)
class Nodes(PoolReport):
    name = "nodes"
    summary = "list nodes by pool: requests, limits, swap and pressure"

    resources: list[str] = option(
        "--resource",
        repeatable=True,
        type=_resource,
        metavar="NAME",
        help="show this resource, and only nodes that have it; repeatable (default: cpu and memory)",
    )
    sort: str = option(
        "--sort",
        type=lambda text: text if text == "name" else _resource(text),
        default="name",
        metavar="name|RESOURCE",
        help="order pools and nodes by name, or fullest first (default: %(default)s)",
    )

    def run(self) -> int:
        statement = self.read(PLACING).statement()
        pools = self.chosen_pools(statement)
        wanted = list(dict.fromkeys(self.resources))
        sorted_by = [] if self.sort == "name" else [self.sort]
        known = {name for pool in pools for name in pool.resources}.union(STANDARD)
        for name in [*wanted, *sorted_by]:
            if name not in known:
                raise not_found("resource", name, known)
        groups = _arrange(pools, wanted, self.sort)
        cluster = cluster_of(statement)
        shown = [account.node.name for group in groups for account in group.accounts]
        stranded = finish(by_node(cluster, Losses(cluster), shown))
        pending = {state.value: len(waiting.pods) for state, waiting in statement.pending.items()}
        if self.output == "json":
            print_json(
                {"pools": [_pool_json(group, wanted, stranded) for group in groups], "pending": pending}
            )
            return 0
        screen = Screen()
        _print_table(screen, groups, wanted or list(dict.fromkeys([CPU, MEMORY, *sorted_by])), stranded)
        if any(pending.values()):
            screen.paragraph(_pending_line(pending), YELLOW if pending["unschedulable"] else "")
        if statement.partial:
            screen.paragraph(statement.partial, YELLOW)
        return 0


def _pending_line(pending: Mapping[str, int]) -> str:
    total = sum(pending.values())
    states = ", ".join(f"{pods} {state.replace('_', ' ')}" for state, pods in pending.items() if pods)
    return f"{'1 pod is' if total == 1 else f'{total} pods are'} pending: {states}. `pending` says why."


def _machines(accounts: Sequence[Account]) -> list[Account]:
    return [account for account in accounts if not account.node.serverless]


def _arrange(pools: Sequence[Pool], wanted: Sequence[str], order: str) -> list[_Group]:
    groups = []
    for pool in pools:
        accounts = [account for account in pool.accounts if all(name in account.resources for name in wanted)]
        accounts.sort(key=lambda account: account.node.name)
        if order != "name":
            accounts.sort(key=lambda account: -Totals.of([account]).share(order))
        if accounts:
            groups.append(_Group(pool, accounts, Totals.of(_machines(accounts) or accounts)))
    return groups if order == "name" else sorted(groups, key=lambda group: -group.totals.share(order))


def _pool_json(group: _Group, wanted: Sequence[str], stranded: Mapping[str, Stranded]) -> dict[str, Any]:
    pool = group.pool
    resources = group.totals.as_json(wanted or pool.resources)
    for name, figures in resources.items():
        figures["free"] = to_base(name, pool.free(name))
        figures["largestFree"] = to_base(name, pool.largest_free(name))
        figures["freeAfterLoss"] = {
            lost: to_base(name, left) for lost, left in pool.free_after_loss(name).items()
        }
    nodes = []
    for account in group.accounts:
        reasons = list(pool.closed_because(account))
        if_lost = stranded.get(account.node.name)
        more = {"open": not reasons, "reasons": reasons, "stranded": if_lost and if_lost.by_reason}
        nodes.append(node_json(account, wanted or account.resources) | more)
    taints = list(map(str, pool.taints))
    return {"name": pool.name, "os": pool.os, "taints": taints, "resources": resources, "nodes": nodes}


def _figures(screen: Screen, totals: Totals, resources: Sequence[str], style: str = "") -> list[Cell]:
    cells = []
    for name in resources:
        booked, offered = (
            brief(name, amounts.get(name, 0)) for amounts in (totals.requests, totals.allocatable)
        )
        booked = booked.removesuffix(offered.lstrip("0123456789."))  # A unit that both share is written once.
        cells += [Cell(f"{booked}/{offered}", style), bar(screen, totals.share(name))]
        if name != PODS:
            limit = brief(name, totals.limits.get(name, 0))
            cells.append(
                Cell(f"{limit}+", YELLOW) if totals.unbounded_pods.get(name) else Cell(f"{limit} ", style)
            )
    return cells


def _swap(accounts: Sequence[Account]) -> str:
    known = [account.node.swap for account in accounts if account.node.swap is not None]
    if not known:
        return "?"
    return (brief(MEMORY, sum(known)) if any(known) else "-") + ("" if len(known) == len(accounts) else "?")


def _if_lost(stranded: Stranded | None) -> list[str]:
    if stranded is None or not any(stranded.pods):
        return []
    certain = sum(stranded.pods) - stranded.by_reason[Outcome.UNCERTAIN]
    return [f"strands {certain}" if certain else f"may strand {sum(stranded.pods)}"]


def _status(pool: Pool, account: Account, stranded: Stranded | None) -> Cell:
    closed, missing = pool.closed_because(account), withdrawals(account.node) + _if_lost(stranded)
    if closed or missing:
        return Cell(", ".join([*closed, *missing]), RED if closed else YELLOW)
    return Cell("ok", DIM)


def _print_table(
    screen: Screen, groups: Sequence[_Group], resources: Sequence[str], stranded: Mapping[str, Stranded]
) -> None:
    everyone = [account for group in groups for account in group.accounts]
    if not everyone:
        screen.line("No nodes.")
        return
    names = short_names(screen, [account.node.name for account in everyone])
    heading = ["POOL / NODE"]
    for name in resources:
        heading += [name.upper(), ""] if name == PODS else [name.upper(), "", "LIMIT "]
    rows: list[Row] = [[*heading, "SWAP", "STATUS"]]

    def summary(title: str, accounts: Sequence[Account], totals: Totals, open_nodes: int) -> Row:
        figures = _figures(screen, totals, resources, BOLD)
        return [
            Cell(title, BOLD),
            *figures,
            Cell(_swap(accounts), BOLD),
            f"{open_nodes}/{len(accounts)} open",
        ]

    all_open = 0
    for pool, accounts, totals in groups:
        open_nodes = sum(not pool.closed_because(account) for account in accounts)
        all_open += open_nodes
        rows.append(summary(pool.name, accounts, totals, open_nodes))
        for account in accounts:
            name = f"  {names[account.node.name]}"
            rows.append(
                [
                    name,
                    *_figures(screen, Totals.of([account]), resources),
                    _swap([account]),
                    _status(pool, account, stranded.get(account.node.name)),
                ]
            )
    if len(groups) > 1:
        machines = _machines(everyone)
        rows.append(summary("TOTAL", machines, Totals.of(machines), all_open))
    screen.table("<" + ">" * len(heading) + "<", rows)
    screen.line()
    screen.line("Requests/allocatable.  + some pod has no limit, so this is a floor.  ? swap unknown.", DIM)
    if any(any(found.pods) for found in stranded.values()):
        screen.line("Strands: so many pods would find no node if it were lost. `can-drain` says why.", DIM)
