"""What the reports share."""

import difflib
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from exporter.accounting.accounts import Account
from exporter.accounting.ledger import Ledger, Statement
from exporter.accounting.pools import Pool, make_pools
from exporter.accounting.selectors import Selector, parse_selector, selects
from exporter.api.kinds import Kind
from exporter.cli.arguments import option
from exporter.cli.sources import ClusterCommand
from exporter.cli.terminal import warn
from exporter.errors import UserError


@dataclass(frozen=True)
class Report(ClusterCommand):
    output: str = option("-o", "--output", choices=("table", "json"), default="table", help="default: table")

    def __post_init__(self) -> None:
        super().__post_init__()
        if sys.stdout is None:
            raise UserError("standard output is closed")

    def statement_of(self, ledger: Ledger) -> Statement:
        """What is missing from every figure is said on standard error, so that JSON stays JSON."""
        statement = ledger.statement()
        for name, why in sorted(statement.devices.catalogue.withheld.items()):
            warn(f"the device class {name} is not counted: {why}")
        return statement

    def statement(self, kinds: Sequence[Kind]) -> Statement:
        return self.statement_of(self.read(kinds))


@dataclass(frozen=True)
class PoolReport(Report):
    pools: list[str] = option("--pool", repeatable=True, metavar="NAME", help="only this pool; repeatable")
    selector: Selector = option(
        "-l",
        "--selector",
        type=parse_selector,
        default=(),
        metavar="SELECTOR",
        help="only nodes with these labels, as in kubectl",
    )

    def chosen_accounts(self, statement: Statement) -> list[Account]:
        accounts = statement.accounts.values()
        names = {account.node.pool for account in accounts}
        for name in self.pools:
            if name not in names:
                raise not_found("pool", name, names)
        in_pools = [account for account in accounts if not self.pools or account.node.pool in self.pools]
        return [account for account in in_pools if selects(self.selector, account.node.labels)]

    def chosen_pools(self, statement: Statement) -> list[Pool]:
        """Each has only its chosen nodes, but the character of the whole pool."""
        chosen = {account.node.name for account in self.chosen_accounts(statement)}
        pools = [pool.narrowed(chosen) for pool in make_pools(statement.accounts.values())]
        return [pool for pool in pools if pool.accounts]


def not_found(what: str, name: str, known: Collection[str]) -> UserError:
    close = sorted(other for other in known if name.lower() in other.lower())[:5]
    close = close or difflib.get_close_matches(name, known, n=3)
    if close:
        return UserError(f"no {what} named {name!r}; did you mean {', '.join(close)}?")
    listing = f"; there are {', '.join(sorted(known))}" if 0 < len(known) <= 8 else ""
    return UserError(f"no {what} named {name!r}{listing}")
