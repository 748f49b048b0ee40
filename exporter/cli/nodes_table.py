"""The table of `kube-headroom nodes`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.accounts import Account
from exporter.accounting.amounts import total
from exporter.accounting.devices import CLASS_PREFIX
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import CPU, MEMORY, PODS, Amounts
from exporter.api.usage import SWAP
from exporter.cli.figures import Totals, bar, brief, short_names, withdrawals
from exporter.cli.terminal import BOLD, DIM, RED, YELLOW, Cell, Row, Screen
from exporter.placement.judging import Outcome
from exporter.placement.stranding import Stranded


class Group(NamedTuple):
    pool: Pool
    accounts: list[Account]  # Those that are shown, in order.
    totals: Totals


def machines(accounts: Sequence[Account]) -> list[Account]:
    return [account for account in accounts if not account.node.serverless]


class NodesTable(NamedTuple):
    screen: Screen
    resources: Sequence[str]
    stranded: Mapping[str, Stranded]
    use: Mapping[str, Amounts]  # By node. Empty unless the table is wide.
    wide: bool

    def print(self, groups: Sequence[Group]) -> None:
        screen = self.screen
        everyone = [account for group in groups for account in group.accounts]
        if not everyone:
            screen.line("No nodes.")
            return
        names = short_names(screen, [account.node.name for account in everyone])
        heading = self._heading()
        facts = ["ZONE", "TYPE", "KUBELET"] if self.wide else []
        rows: list[Row] = [["POOL / NODE", *heading, *facts, "STATUS"]]

        def summary(title: str, accounts: Sequence[Account], totals: Totals, open_nodes: int) -> Row:
            blank = [""] * len(facts)
            return [
                Cell(title, BOLD),
                *self._figures(accounts, totals, BOLD),
                *blank,
                f"{open_nodes}/{len(accounts)} open",
            ]

        all_open = 0
        for pool, accounts, totals in groups:
            open_nodes = sum(not pool.closed_because(account) for account in accounts)
            all_open += open_nodes
            rows.append(summary(pool.name, accounts, totals, open_nodes))
            for account in accounts:
                node = account.node
                about = [node.zone, node.instance_type, node.kubelet_version] if self.wide else []
                figures = self._figures([account], Totals.of([account]))
                rows.append([f"  {names[node.name]}", *figures, *about, self._status(pool, account)])
        if len(groups) > 1:
            rows.append(summary("TOTAL", machines(everyone), Totals.of(machines(everyone)), all_open))
        screen.table("<" + ">" * len(heading) + "<" * (len(facts) + 1), rows)
        screen.line()
        screen.line(
            "Requests/allocatable.  + some pod has no limit, so a floor.  * only DaemonSets.  ? unknown.",
            DIM,
        )
        if any(any(found.pods) for found in self.stranded.values()):
            screen.line(
                "Strands: so many pods would find no node if it were lost. `can-drain` says why.", DIM
            )

    def _is_measured(self, resource: str) -> bool:
        return resource in (CPU, MEMORY, SWAP) and any(resource in used for used in self.use.values())

    def _heading(self) -> list[str]:
        heading = []
        for name in self.resources:
            heading += [name.removeprefix(CLASS_PREFIX).upper(), ""]
            heading += ["USE"] if self._is_measured(name) else []
            heading += [] if name == PODS else ["LIMIT "]
        return [*heading, "SWAP", *(["USE"] if self._is_measured(SWAP) else [])]

    def _used(self, accounts: Sequence[Account], resource: str, style: str) -> list[Cell]:
        if not self._is_measured(resource):
            return []
        uses = [self.use.get(account.node.name, {}) for account in accounts]
        known = [used for used in uses if resource in used]
        figure = brief(MEMORY if resource == SWAP else resource, total(known)[resource]) if known else ""
        return [Cell(figure + ("?" if len(known) < len(uses) else ""), style)]

    def _figures(self, accounts: Sequence[Account], totals: Totals, style: str = "") -> list[Cell]:
        cells = []
        for name in self.resources:
            booked, offered = (
                brief(name, amounts.get(name, 0)) for amounts in (totals.requests, totals.allocatable)
            )
            unit = offered.lstrip("0123456789.")
            booked = booked.removesuffix(unit)  # One that both share is written once.
            if totals.is_unoffered(name):
                cells += [Cell(f"{booked}/?", style), Cell("")]
            else:
                cells += [Cell(f"{booked}/{offered}", style), bar(self.screen, totals.share(name))]
            cells += self._used(accounts, name, style)
            if name != PODS:
                cells.append(_limit(totals, name, style))
        return [*cells, Cell(_swap(accounts), style), *self._used(accounts, SWAP, style)]

    def _status(self, pool: Pool, account: Account) -> Cell:
        closed = pool.closed_because(account)
        warnings = withdrawals(account.node) + _if_lost(self.stranded.get(account.node.name))
        if closed or warnings:
            return Cell(", ".join([*closed, *warnings]), RED if closed else YELLOW)
        return Cell("ok", DIM)


def _limit(totals: Totals, resource: str, style: str) -> Cell:
    limit = brief(resource, totals.limits.get(resource, 0))
    if totals.is_unbounded_only_by_daemons(resource):
        return Cell(f"{limit}*", style)
    return Cell(f"{limit}+", YELLOW) if totals.unbounded_pods.get(resource) else Cell(f"{limit} ", style)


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
