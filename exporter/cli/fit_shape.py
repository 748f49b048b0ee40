"""`kube-headroom fit cpu=2,memory=4Gi`."""

from collections.abc import Sequence
from typing import Any

from exporter.accounting.nodes import LINUX
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import Amounts
from exporter.cli.figures import amount, in_base_units
from exporter.cli.placing import EXIT_STATUS, STYLES, counted, some_of
from exporter.cli.terminal import BOLD, DIM, YELLOW, Cell, Row, Screen, print_json
from exporter.errors import UserError
from exporter.placement.trials import Verdict


def report_shape(
    chosen: Sequence[Pool], shape: Amounts, count: int | None, *, named: bool, partial: str, as_json: bool
) -> int:
    for name in shape:
        if not all(pool.knows(name) for pool in chosen):
            raise UserError(
                f"{name} may come from devices that are not counted: their kinds or class could not be read"
            )
    pools = [_assess(pool, shape, named=named) for pool in chosen]
    total = sum(pool["fits"] for pool in pools if pool["counted"])
    verdict = None
    if count is not None:
        verdict = Verdict.NO if total < count else Verdict.MAYBE if partial else Verdict.YES
    if as_json:
        enough = None if verdict in (None, Verdict.MAYBE) else verdict is Verdict.YES
        answer = {
            "shape": in_base_units(shape),
            "fits": total,
            "count": count,
            "enough": enough,
            "pools": pools,
        }
        print_json(answer | {"verdict": verdict, "why": [partial] if partial else []})
    else:
        screen = Screen()
        _print_table(screen, pools)
        size = ", ".join(f"{name}={amount(name, value)}" for name, value in shape.items()) or "no size"
        screen.line(f"Room for {counted(total, 'more pod')} of {size}.", BOLD)
        if partial:
            screen.paragraph(partial, YELLOW)
        if verdict and count:
            said = (
                f"{count - total} of {count} would not fit" if verdict is Verdict.NO else f"{count} would fit"
            )
            screen.line(f"{verdict.capitalize()}: {said}.", STYLES[verdict])
    return EXIT_STATUS[verdict or Verdict.YES]


def _assess(pool: Pool, shape: Amounts, *, named: bool) -> dict[str, Any]:
    return {
        "name": pool.name,
        "nodes": len(pool.accounts),
        "openNodes": pool.open_nodes,
        "closedBecause": sorted({why for account in pool.accounts for why in pool.closed_because(account)}),
        "fits": pool.fits(shape),
        "limitedBy": dict(pool.limiting(shape).most_common()),
        "taints": list(map(str, pool.taints)),
        "os": pool.os,
        "counted": named or pool.takes(shape),
    }


def _closed(pool: dict[str, Any]) -> str:
    return f"no open node: {some_of(pool['closedBecause'])}"


def _print_table(screen: Screen, pools: list[dict[str, Any]]) -> None:
    if not pools:
        screen.line("No nodes.")
        return
    rows: list[Row] = [["POOL", "OPEN NODES", "FITS", "RUNS OUT FIRST"]]
    for pool in pools:
        limits = pool["limitedBy"]
        first = ", ".join(
            f"{name} (on {nodes})" if len(limits) > 1 else name for name, nodes in limits.items()
        )
        fits = Cell(str(pool["fits"]), BOLD) if pool["counted"] else Cell(f"({pool['fits']})", DIM)
        rows.append([pool["name"], f"{pool['openNodes']}/{pool['nodes']}", fits, first or _closed(pool)])
    screen.table("<>><", rows)
    screen.line()
    for pool in pools:
        if not pool["counted"] and pool["openNodes"]:
            why = f"tainted {', '.join(pool['taints'])}" if pool["os"] == LINUX else f"runs {pool['os']}"
            screen.line(f"Not counted: {pool['name']}, {why}. --pool counts it.", DIM)
