"""What the reports share."""

import difflib
import sys
from collections.abc import Collection
from dataclasses import dataclass

from exporter.accounting.ledger import Statement
from exporter.accounting.pools import Pool, make_pools
from exporter.cli.arguments import option
from exporter.cli.sources import ClusterCommand
from exporter.errors import UserError


@dataclass(frozen=True)
class Report(ClusterCommand):
    output: str = option("-o", "--output", choices=("table", "json"), default="table", help="default: table")

    def __post_init__(self) -> None:
        super().__post_init__()
        if sys.stdout is None:
            raise UserError("standard output is closed")


@dataclass(frozen=True)
class PoolReport(Report):
    pools: list[str] = option("--pool", repeatable=True, metavar="NAME", help="only this pool; repeatable")

    def chosen_pools(self, statement: Statement) -> list[Pool]:
        pools = make_pools(statement.accounts.values())
        names = [pool.name for pool in pools]
        for name in self.pools:
            if name not in names:
                raise not_found("pool", name, names)
        return [pool for pool in pools if not self.pools or pool.name in self.pools]


def not_found(what: str, name: str, known: Collection[str]) -> UserError:
    close = sorted(other for other in known if name.lower() in other.lower())[:5]
    close = close or difflib.get_close_matches(name, known, n=3)
    if close:
        return UserError(f"no {what} named {name!r}; did you mean {', '.join(close)}?")
    listing = f"; there are {', '.join(sorted(known))}" if 0 < len(known) <= 8 else ""
    return UserError(f"no {what} named {name!r}{listing}")
