"""`kube-headroom nodes`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exporter.accounting.pools import Pool
from exporter.accounting.quantity import CPU, MEMORY, PODS, STANDARD, to_base
from exporter.accounting.shapes import check_container_resource
from exporter.api.usage import Usage
from exporter.cli.arguments import option
from exporter.cli.figures import Totals, node_json
from exporter.cli.nodes_table import Group, NodesTable, machines
from exporter.cli.placing import PLACING, cluster_of
from exporter.cli.reports import PoolReport, not_found
from exporter.cli.terminal import YELLOW, Screen, print_json
from exporter.placement.losses import Losses
from exporter.placement.steps import finish
from exporter.placement.stranding import Stranded, by_node


def _resource(text: str) -> str:
    if text != PODS:
        check_container_resource(text)
    return text


@dataclass(frozen=True)
class Nodes(PoolReport):
    name = "nodes"
    summary = "list nodes by pool: requests, limits, swap and pressure"

    output: str = option(
        "-o", "--output", choices=("table", "wide", "json"), default="table", help="default: table"
    )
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
        ledger, usage = (
            (self.read(PLACING), Usage()) if self.output == "table" else self.read_with_usage(PLACING)
        )
        statement = self.statement_of(ledger)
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
                {
                    "pools": [_pool_json(group, wanted, stranded, usage) for group in groups],
                    "pending": pending,
                }
            )
            return 0
        screen = Screen()
        resources = wanted or list(dict.fromkeys([CPU, MEMORY, *sorted_by]))
        NodesTable(screen, resources, stranded, usage.nodes, wide=self.output == "wide").print(groups)
        if any(pending.values()):
            screen.paragraph(_pending_line(pending), YELLOW if pending["unschedulable"] else "")
        for doubt in statement.doubts:
            screen.paragraph(doubt, YELLOW)
        return 0


def _pending_line(pending: Mapping[str, int]) -> str:
    total = sum(pending.values())
    states = ", ".join(f"{pods} {state.replace('_', ' ')}" for state, pods in pending.items() if pods)
    return f"{'1 pod is' if total == 1 else f'{total} pods are'} pending: {states}. `pending` says why."


def _arrange(pools: Sequence[Pool], wanted: Sequence[str], order: str) -> list[Group]:
    groups = []
    for pool in pools:
        accounts = [account for account in pool.accounts if all(name in account.resources for name in wanted)]
        accounts.sort(key=lambda account: account.node.name)
        if order != "name":
            accounts.sort(key=lambda account: -Totals.of([account]).share(order))
        if accounts:
            groups.append(Group(pool, accounts, Totals.of(machines(accounts) or accounts)))
    return groups if order == "name" else sorted(groups, key=lambda group: -group.totals.share(order))


def _pool_json(
    group: Group, wanted: Sequence[str], stranded: Mapping[str, Stranded], usage: Usage
) -> dict[str, Any]:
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
        nodes.append(
            node_json(account, wanted or account.resources, usage.nodes.get(account.node.name)) | more
        )
    taints = list(map(str, pool.taints))
    return {"name": pool.name, "os": pool.os, "taints": taints, "resources": resources, "nodes": nodes}
