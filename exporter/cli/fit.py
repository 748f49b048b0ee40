"""`kube-headroom fit cpu=2,memory=4Gi`."""

from dataclasses import dataclass
from typing import Any

from exporter.accounting.nodes import LINUX
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import Amounts
from exporter.accounting.shapes import parse_shape
from exporter.api.kinds import NODES, PODS
from exporter.cli.arguments import option, whole_number
from exporter.cli.figures import amount, in_base_units
from exporter.cli.reports import PoolReport
from exporter.cli.terminal import BOLD, DIM, GREEN, RED, Cell, Row, Screen, print_json


@dataclass(frozen=True)
class Fit(PoolReport):
    name = "fit"
    summary = "count how many more pods of a size fit in each pool"

    shape: Amounts = option(type=parse_shape, metavar="cpu=2,memory=4Gi")
    count: int | None = option(
        "--count", type=whole_number(1), metavar="N", help="exit with status 1 unless N fit"
    )

    def run(self) -> int:
        shape, count = self.shape, self.count
        statement = self.read([NODES, PODS]).statement()
        pools = [_assess(pool, shape, named=bool(self.pools)) for pool in self.chosen_pools(statement)]
        total = sum(pool["fits"] for pool in pools if pool["counted"])
        enough = None if count is None else total >= count
        if self.output == "json":
            print_json(
                {
                    "shape": in_base_units(shape),
                    "fits": total,
                    "count": count,
                    "enough": enough,
                    "pools": pools,
                }
            )
        else:
            screen = Screen()
            _print_table(screen, pools)
            _print_total(screen, shape, total, count)
        return 1 if enough is False else 0


def _print_total(screen: Screen, shape: Amounts, total: int, count: int | None) -> None:
    size = ", ".join(f"{name}={amount(name, value)}" for name, value in shape.items()) or "no size"
    screen.line(f"Room for {total} more {'pod' if total == 1 else 'pods'} of {size}.", BOLD)
    if count is None:
        return
    if total >= count:
        screen.line(f"Yes: {count} would fit.", GREEN)
    else:
        screen.line(f"No: {count - total} of {count} would not fit.", RED)


def _assess(pool: Pool, shape: Amounts, *, named: bool) -> dict[str, Any]:
    return {
        "name": pool.name,
        "nodes": len(pool.accounts),
        "openNodes": pool.open_nodes,
        "fits": pool.fits(shape),
        "limitedBy": dict(pool.limiting(shape).most_common()),
        "taints": list(map(str, pool.taints)),
        "os": pool.os,
        "counted": named or pool.takes(shape),
    }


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
        rows.append([pool["name"], f"{pool['openNodes']}/{pool['nodes']}", fits, first or "no open node"])
    screen.table("<>><", rows)
    screen.line()
    for pool in pools:
        if not pool["counted"] and pool["openNodes"]:
            why = f"tainted {', '.join(pool['taints'])}" if pool["os"] == LINUX else f"runs {pool['os']}"
            screen.line(f"Not counted: {pool['name']}, {why}. --pool counts it.", DIM)
