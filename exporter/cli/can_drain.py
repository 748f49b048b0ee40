"""`kube-headroom can-drain`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exporter.accounting.workloads import Workload
from exporter.api.kinds import BUDGETS
from exporter.cli.arguments import option
from exporter.cli.figures import short_names, workload_json
from exporter.cli.placing import (
    EXIT_STATUS,
    PLACING,
    STYLES,
    cluster_of,
    counted,
    destinations,
    notes_on,
    print_verdict,
    reasons,
    some_of,
)
from exporter.cli.reports import PoolReport, not_found
from exporter.cli.terminal import DIM, RED, YELLOW, Cell, Row, Screen, print_json
from exporter.errors import UserError
from exporter.placement.budgets import Objection, objections
from exporter.placement.cluster import Cluster
from exporter.placement.judging import Outcome
from exporter.placement.losses import Fate, Losses
from exporter.placement.nodesets import members
from exporter.placement.steps import finish
from exporter.placement.trials import Verdict, worst_of

# Worst first.
_STYLES = {
    Outcome.ROOM: RED,
    Outcome.RULES: RED,
    Outcome.UNCERTAIN: YELLOW,
    Outcome.GONE: YELLOW,
    Outcome.YIELDS: DIM,
    Outcome.MOVES: "",
}
_STRANDED = {Outcome.ROOM: "no node has the room", Outcome.RULES: "no node meets the rules"}
_MOST_MOVING_ROWS = 30


class _Group(NamedTuple):
    """The pods of one workload that fare alike."""

    workload: Workload
    outcome: Outcome
    fates: list[Fate]


class _Answer(NamedTuple):
    verdict: Verdict
    why: list[str]
    nodes: dict[str, Verdict]
    groups: list[_Group]
    objections: list[Objection]


@dataclass(frozen=True)
class CanDrain(PoolReport):
    name = "can-drain"
    summary = "tell whether the pods of some nodes would all find another"

    nodes: list[str] = option(nargs="*", metavar="NODE")
    zones: list[str] = option("--zone", repeatable=True, metavar="NAME", help="only this zone; repeatable")
    each: bool = option(
        "--each", action="store_true", help="take the nodes one at a time, as a rolling upgrade does"
    )

    def run(self) -> int:
        if not (self.nodes or self.pools or self.zones or self.selector):
            raise UserError("name the nodes to drain, or give --pool, --zone or -l")
        kinds = [*PLACING, BUDGETS]
        cluster = cluster_of(self.statement(kinds))
        answer = _answer(cluster, self._chosen(cluster), each=self.each)
        notes = _empty_dirs(cluster, answer.groups) + notes_on(
            cluster.statement, kinds, saved=bool(self.files)
        )
        if self.output == "json":
            print_json(_as_json(cluster, answer) | {"notes": notes})
            return EXIT_STATUS[answer.verdict]
        screen = Screen()
        _print_groups(screen, cluster, answer.groups)
        if self.each:
            _print_nodes(screen, answer.nodes)
        print_verdict(screen, answer.verdict, self._headline(answer), answer.why, notes)
        return EXIT_STATUS[answer.verdict]

    def _chosen(self, cluster: Cluster) -> list[str]:
        accounts = cluster.statement.accounts
        named = [name.removeprefix("node/") for name in self.nodes]
        zones = {account.node.zone for account in accounts.values()} - {""}
        for what, given, known in (("node", named, accounts.keys()), ("zone", self.zones, zones)):
            for name in given:
                if name not in known:
                    raise not_found(what, name, known)
        nodes = [account.node for account in self.chosen_accounts(cluster.statement)]
        chosen = [
            node.name
            for node in nodes
            if (not named or node.name in named) and (not self.zones or node.zone in self.zones)
        ]
        if not chosen:
            raise UserError("no node meets all of these options")
        return sorted(chosen)

    def _headline(self, answer: _Answer) -> str:
        what = next(iter(answer.nodes)) if len(answer.nodes) == 1 else f"these {len(answer.nodes)} nodes"
        how = " one at a time" if self.each and len(answer.nodes) > 1 else ""
        can = {Verdict.YES: "can", Verdict.NO: "cannot", Verdict.MAYBE: "may or may not"}[answer.verdict]
        return f"{what} {can} be drained{how}."


def _answer(cluster: Cluster, names: Sequence[str], *, each: bool) -> _Answer:
    losses, nodes = Losses(cluster), cluster.index.nodes
    doubts = cluster.statement.doubts
    if BUDGETS.resource not in cluster.statement.objects:
        doubts.append("Disruption budgets could not be read, so they were not checked.")
    verdicts: dict[str, Verdict] = {}
    groups: dict[tuple[Workload, Outcome], _Group] = {}
    problems: dict[object, Objection] = {}
    for batch in [[name] for name in names] if each else [names]:
        lost = cluster.index.named(batch)
        loss = finish(losses.of(lost, explain=True))
        found = objections(cluster, loss.fates)
        verdict = worst_of(
            [loss.verdict, *(problem.verdict for problem in found), Verdict.MAYBE if doubts else Verdict.YES]
        )
        verdicts |= {nodes[number].name: verdict for number in members(lost)}
        for problem in found:
            problems.setdefault(problem[:-1], problem._replace(pods=[])).pods.extend(problem.pods)
        for fate in loss.fates:
            workload = fate.record.workload(fate.key, nodes[fate.home].name)
            groups.setdefault((workload, fate.outcome), _Group(workload, fate.outcome, [])).fates.append(fate)
    ordered = sorted(
        groups.values(),
        key=lambda group: (list(_STYLES).index(group.outcome), -len(group.fates), group.workload),
    )
    why = [
        f"{'Budget' if len(budgets) == 1 else 'Budgets'} {' and '.join(budgets)} {problem}."
        for budgets, _, problem, _ in problems.values()
    ]
    for workload, outcome, fates in ordered:
        if outcome in _STRANDED:
            why.append(f"{workload} would have {counted(len(fates), 'pod')} stranded: {_STRANDED[outcome]}.")
        why += [
            f"{workload} {doubt}."
            for doubt in dict.fromkeys(doubt for fate in fates for doubt in fate.doubts)
        ]
    return _Answer(
        worst_of(verdicts.values()),
        why + doubts,
        dict(sorted(verdicts.items())),
        ordered,
        list(problems.values()),
    )


def _empty_dirs(cluster: Cluster, groups: Sequence[_Group]) -> list[str]:
    losing = [
        str(group.workload) for group in groups if cluster.constraints(group.fates[0].record).has_empty_dir
    ]
    return [f"The emptyDir data of {some_of(list(dict.fromkeys(losing)))} would be lost."] if losing else []


def _as_json(cluster: Cluster, answer: _Answer) -> dict[str, Any]:
    nodes = cluster.index.nodes
    pods = [
        {
            "namespace": group.workload.namespace,
            "name": fate.key.partition("/")[2],
            "workload": workload_json(group.workload),
            "node": nodes[fate.home].name,
            "outcome": fate.outcome,
            "to": None if fate.to is None else nodes[fate.to].name,
            "refusals": fate.refusals,
            "emptyDir": cluster.constraints(fate.record).has_empty_dir,
        }
        for group in answer.groups
        for fate in group.fates
    ]
    budgets = [
        {
            "namespace": key.partition("/")[0],
            "name": key.partition("/")[2],
            "verdict": verdict,
            "problem": problem,
            "pods": covered,
        }
        for keys, verdict, problem, covered in answer.objections
        for key in keys
    ]
    verdicts = [{"name": name, "verdict": verdict} for name, verdict in answer.nodes.items()]
    return {"verdict": answer.verdict, "why": answer.why, "nodes": verdicts, "pods": pods, "budgets": budgets}


def _print_groups(screen: Screen, cluster: Cluster, groups: Sequence[_Group]) -> None:
    if not groups:
        screen.line("No pod would have to move.")
        return
    names = short_names(screen, cluster.statement.accounts)
    moving = [group for group in groups if group.outcome is Outcome.MOVES]
    hidden = moving[_MOST_MOVING_ROWS:] if screen.width else []
    rows: list[Row] = [["WORKLOAD", "PODS", "OUTCOME", "WHERE TO, OR NODES BY REASON"]]
    for workload, outcome, fates in groups[: len(groups) - len(hidden)]:
        targets = Counter(names[cluster.index.nodes[fate.to].name] for fate in fates if fate.to is not None)
        detail = (
            destinations(targets)
            or reasons(fates[0].refusals)
            or "; ".join(f"it {doubt}" for doubt in fates[0].doubts)
        )
        rows.append([str(workload), str(len(fates)), Cell(outcome, _STYLES[outcome]), detail])
    if hidden:
        pods = sum(len(group.fates) for group in hidden)
        rows.append([Cell(f"{counted(len(hidden), 'more workload')}", DIM), str(pods), Outcome.MOVES, ""])
    screen.table("<><<", rows)
    screen.line()


def _print_nodes(screen: Screen, verdicts: dict[str, Verdict]) -> None:
    for verdict in Verdict:
        if names := [name for name, found in verdicts.items() if found is verdict]:
            listed = (
                "" if verdict is Verdict.YES else f": {some_of(names, 10 if screen.width else len(names))}"
            )
            screen.paragraph(
                f"{verdict.capitalize()} for {counted(len(names), 'node')}{listed}.", STYLES[verdict]
            )
