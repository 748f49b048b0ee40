"""`kube-headroom fit cpu=2,memory=4Gi`."""

import argparse
from typing import Any

from exporter.accounting.nodes import LINUX
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import Amounts
from exporter.cli.figures import amount, in_base_units
from exporter.cli.sources import chosen_pools
from exporter.cli.terminal import BOLD, DIM, GREEN, RED, Cell, Row, Screen, print_json


def run(options: argparse.Namespace) -> int:
    shape, count = options.shape, options.count
    pools = [_assess(pool, shape, named=bool(options.pool)) for pool in chosen_pools(options)]
    total = sum(pool["fits"] for pool in pools if pool["counted"])
    enough = None if count is None else total >= count
    if options.output == "json":
        print_json(
            {"shape": in_base_units(shape), "fits": total, "count": count, "enough": enough, "pools": pools}
        )
    else:
        screen = Screen()
        _print_table(screen, pools)
        size = ", ".join(f"{name}={amount(name, value)}" for name, value in shape.items()) or "no size"
        screen.line(f"Room for {total} more {'pod' if total == 1 else 'pods'} of {size}.", BOLD)
        if count is not None:
            verdict = (
                f"Yes: {count} would fit." if enough else f"No: {count - total} of {count} would not fit."
            )
            screen.line(verdict, GREEN if enough else RED)
    return int(enough is False)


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
