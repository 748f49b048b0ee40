"""`kube-headroom fit -f FILE`."""

from collections import Counter
from collections.abc import Sequence

from exporter.accounting.ledger import Statement
from exporter.cli.figures import short_names, workload_json
from exporter.cli.placing import (
    EXIT_STATUS,
    STYLES,
    cluster_of,
    destinations,
    print_verdict,
    reasons,
)
from exporter.cli.terminal import Cell, Row, Screen, print_json
from exporter.placement.fitting import Fitting
from exporter.placement.trials import Verdict, worst_of
from exporter.saved.manifests import Manifests

_HEADLINES = {
    Verdict.YES: "everything fits.",
    Verdict.NO: "not everything fits.",
    Verdict.MAYBE: "it may or may not all fit.",
}


def report_manifests(
    files: Manifests,
    statement: Statement,
    usable: Sequence[str],
    replicas: int | None,
    *,
    notes: list[str],
    as_json: bool,
) -> int:
    statement = files.applied_to(statement)
    manifests = files.read(statement, replicas=replicas)
    cluster = cluster_of(statement, [manifest.constraints for manifest in manifests])
    fits = Fitting(cluster, manifests, cluster.index.named(usable)).answer()
    doubts = [f"{name} has a pod template, but its kind is not modelled." for name in files.unmodelled]
    doubts += statement.doubts
    verdict = worst_of([*(fit.verdict for fit in fits), Verdict.MAYBE if doubts else Verdict.YES])
    why = [f"{fit.workload} {predicate}." for fit in fits for predicate in fit.why] + doubts
    if as_json:
        workloads = [
            {
                **workload_json(fit.workload),
                "replicas": fit.replicas,
                "placed": fit.placed,
                "fits": fit.fits,
                "nodes": fit.nodes,
                "refusals": fit.refusals,
            }
            for fit in fits
        ]
        print_json({"verdict": verdict, "why": why, "workloads": workloads, "notes": notes})
        return EXIT_STATUS[verdict]
    screen = Screen()
    names = short_names(screen, statement.accounts)
    rows: list[Row] = [["WORKLOAD", "PLACED", "ROOM FOR", "WHERE, OR NODES BY REASON"]]
    for fit in fits:
        detail = reasons(fit.refusals) or destinations(
            Counter({names[name]: pods for name, pods in fit.nodes.items()})
        )
        rows.append(
            [
                str(fit.workload),
                Cell(f"{fit.placed}/{fit.replicas}", STYLES[fit.verdict]),
                str(fit.fits),
                detail,
            ]
        )
    screen.table("<>><", rows)
    screen.line()
    print_verdict(screen, verdict, _HEADLINES[verdict], why, notes)
    return EXIT_STATUS[verdict]
