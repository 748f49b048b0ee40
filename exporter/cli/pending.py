"""`kube-headroom pending`."""

from dataclasses import dataclass
from typing import Any

from exporter.accounting.quantity import PODS
from exporter.api.kinds import CLAIM_TEMPLATES
from exporter.cli.arguments import option
from exporter.cli.figures import amount, in_base_units, short_names, workload_json
from exporter.cli.placing import PLACING, cluster_of, notes_on, reasons
from exporter.cli.reports import Report
from exporter.cli.terminal import DIM, GREEN, RED, YELLOW, Cell, Row, Screen, print_json
from exporter.placement.pending import FITS, Diagnosis, diagnose

# Worst first.
_STYLES = {
    "unschedulable": RED,
    "uncertain": YELLOW,
    FITS: GREEN,
    "gated": DIM,
    "low_priority": DIM,
}
_PLAIN = {FITS: "it fits now", "gated": "it waits for its scheduling gates"}


@dataclass(frozen=True)
class Pending(Report):
    name = "pending"
    summary = "tell why each pending workload waits"

    namespace: str | None = option(
        "-n", "--namespace", metavar="NAME", help="only this namespace (default: all)"
    )

    def run(self) -> int:
        statement = self.statement([*PLACING, CLAIM_TEMPLATES])
        diagnoses = diagnose(cluster_of(statement), self.namespace)
        diagnoses.sort(key=lambda diagnosis: list(_STYLES).index(diagnosis.state))
        notes = notes_on(statement, PLACING, saved=bool(self.files)) + statement.doubts
        if self.output == "json":
            print_json({"workloads": list(map(_as_json, diagnoses)), "notes": notes})
            return 0
        screen = Screen()
        names = short_names(screen, statement.accounts)
        rows: list[Row] = [["WORKLOAD", "PODS", "STATE", "NODES BY REASON"]]
        for workload, state, pods, refusals, nearest, doubts in diagnoses:
            rows.append(
                [str(workload), str(pods), Cell(state, _STYLES[state]), _PLAIN.get(state, reasons(refusals))]
            )
            rows += [Cell(f"    It {doubt}.", YELLOW) for doubt in doubts]
            if nearest:
                lacks = [
                    ("a pod slot" if name == PODS else f"{amount(name, gap)} {name}")
                    for name, gap in nearest.lacks.items()
                ]
                rows.append(Cell(f"    Nearest: {names[nearest.node]} lacks {', '.join(lacks)}", DIM))
        if diagnoses:
            screen.table("<><<", rows)
        else:
            screen.line("No pods are pending.")
        for note in notes:
            screen.paragraph(note, DIM)
        return 0


def _as_json(diagnosis: Diagnosis) -> dict[str, Any]:
    nearest = diagnosis.nearest
    return {
        **workload_json(diagnosis.workload),
        "pods": diagnosis.pods,
        "state": diagnosis.state,
        "refusals": diagnosis.refusals,
        "nearest": {"node": nearest.node, "lacks": in_base_units(nearest.lacks)} if nearest else None,
        "why": [f"It {doubt}." for doubt in diagnosis.doubts],
    }
