"""`kube-headroom nodes`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import CPU, MEMORY, PODS, STANDARD, to_base
from exporter.cli.figures import Totals, bar, brief, node_json, withdrawals
from exporter.cli.sources import chosen_pools, not_found
from exporter.cli.terminal import BOLD, DIM, RED, YELLOW, Cell, Row, Screen, print_json


class _Group(NamedTuple):
    pool: Pool
    accounts: list[Account]  # Those that are shown, in order.
    totals: Totals


def run(options: argparse.Namespace) -> int:
    pools = chosen_pools(options)
    wanted = list(dict.fromkeys(options.resource or ()))
    known = {name for pool in pools for name in pool.resources}.union(STANDARD)
    for name in wanted if options.sort == "name" else [*wanted, options.sort]:
        if name not in known:
            raise not_found("resource", name, known)
    groups = _arrange(pools, wanted, options.sort)
    if options.output == "json":
        print_json({"pools": [_pool_json(group, wanted) for group in groups]})
    else:
        _print_table(
            groups, wanted or [name for name in dict.fromkeys([CPU, MEMORY, options.sort]) if name != "name"]
        )
    return 0


def _machines(accounts: Sequence[Account]) -> list[Account]:
    return [account for account in accounts if not account.node.serverless]


def _arrange(pools: Sequence[Pool], wanted: Sequence[str], order: str) -> list[_Group]:
    groups = []
    for pool in pools:
        accounts = [own for own in pool.accounts if all(name in own.resources for name in wanted)]
        accounts.sort(key=lambda own: own.node.name)
        if order != "name":
            accounts.sort(key=lambda own: -Totals.of([own]).share(order))
        if accounts:
            groups.append(_Group(pool, accounts, Totals.of(_machines(accounts) or accounts)))
    return groups if order == "name" else sorted(groups, key=lambda group: -group.totals.share(order))


def _pool_json(group: _Group, wanted: Sequence[str]) -> dict[str, Any]:
    pool = group.pool
    resources = group.totals.as_json(wanted or pool.resources)
    for name, figures in resources.items():
        figures["free"] = to_base(name, pool.free(name))
        figures["largestFree"] = to_base(name, pool.largest_free(name))
        figures["freeAfterLoss"] = {
            lost: to_base(name, left) for lost, left in pool.free_after_loss(name).items()
        }
    nodes = []
    for own in group.accounts:
        reasons = list(pool.closed_because(own))
        nodes.append(node_json(own, wanted or own.resources) | {"open": not reasons, "reasons": reasons})
    taints = list(map(str, pool.taints))
    return {"name": pool.name, "os": pool.os, "taints": taints, "resources": resources, "nodes": nodes}


def _short_names(accounts: Sequence[Account]) -> dict[str, str]:
    """Host names without their domain, where that leaves them distinct and they are not addresses."""
    hosts = {own.node.name: own.node.name.partition(".")[0] for own in accounts}
    uses = Counter(hosts.values())
    return {name: host for name, host in hosts.items() if uses[host] == 1 and not host.isdigit()}


def _figures(screen: Screen, totals: Totals, resources: Sequence[str], style: str = "") -> list[Cell]:
    cells = []
    for name in resources:
        booked, offered = (brief(name, own.get(name, 0)) for own in (totals.requests, totals.allocatable))
        booked = booked.removesuffix(offered.lstrip("0123456789."))  # A unit that both share is written once.
        cells += [Cell(f"{booked}/{offered}", style), bar(screen, totals.share(name))]
        if name != PODS:
            limit = brief(name, totals.limits.get(name, 0))
            cells.append(
                Cell(f"{limit}+", YELLOW) if totals.unbounded_pods.get(name) else Cell(f"{limit} ", style)
            )
    return cells


def _swap(accounts: Sequence[Account]) -> str:
    known = [own.node.swap for own in accounts if own.node.swap is not None]
    if not known:
        return "?"
    return (brief(MEMORY, sum(known)) if any(known) else "-") + ("" if len(known) == len(accounts) else "?")


def _status(pool: Pool, account: Account) -> Cell:
    closed, missing = pool.closed_because(account), withdrawals(account.node)
    if closed or missing:
        return Cell(", ".join([*closed, *missing]), RED if closed else YELLOW)
    return Cell("ok", DIM)


def _print_table(groups: Sequence[_Group], resources: Sequence[str]) -> None:
    screen = Screen()
    everyone = [own for group in groups for own in group.accounts]
    if not everyone:
        return screen.line("No nodes.")
    names = _short_names(everyone) if screen.width and screen.width < 130 else {}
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
        open_nodes = sum(not pool.closed_because(own) for own in accounts)
        all_open += open_nodes
        rows.append(summary(pool.name, accounts, totals, open_nodes))
        for own in accounts:
            name = f"  {names.get(own.node.name, own.node.name)}"
            rows.append(
                [name, *_figures(screen, Totals.of([own]), resources), _swap([own]), _status(pool, own)]
            )
    if len(groups) > 1:
        machines = _machines(everyone)
        rows.append(summary("TOTAL", machines, Totals.of(machines), all_open))
    screen.table("<" + ">" * len(heading) + "<", rows)
    screen.line()
    return screen.line(
        "Requests/allocatable.  + some pod has no limit, so this is a floor.  ? swap unknown.", DIM
    )
