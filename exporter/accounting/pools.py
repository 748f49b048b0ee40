"""What a pool has left, whether it survives a loss, and how many more pods fit."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import add

from exporter.accounting.accounts import Account
from exporter.accounting.nodes import Taint
from exporter.accounting.quantity import PODS, Amounts, in_order


def _column(rows: Iterable[Amounts], resource: str) -> list[int]:
    return [row.get(resource, 0) for row in rows]


class Pool:
    def __init__(self, name: str, accounts: Sequence[Account]) -> None:
        self.name = name
        self.accounts = list(accounts)
        self.resources = in_order(*{account.resources for account in accounts})
        # A taint on the whole pool dedicates the pool. A taint on some nodes takes those nodes out.
        variants = {account.node.taints for account in accounts if not account.node.obstacles}
        self.taints: tuple[Taint, ...] = tuple(
            taint for taint in min(variants, default=()) if all(taint in other for other in variants)
        )
        self.open_nodes = 0
        free: list[Amounts] = []
        self._zones: dict[str, list[int]] = {}
        for index, account in enumerate(accounts):
            node = account.node
            is_open = not self.closed_because(account)
            self.open_nodes += is_open
            free.append(account.free if is_open else {})
            if node.zone:
                self._zones.setdefault(node.zone, []).append(index)
        self._free = {resource: _column(free, resource) for resource in self.resources}
        movable = [account.movable for account in accounts]
        self._movable = {resource: _column(movable, resource) for resource in self.resources}
        self._rows = {account.node.name: index for index, account in enumerate(accounts)}

    def revise(self, account: Account) -> None:
        """Take new totals for a member whose node and resources are as before."""
        row = self._rows[account.node.name]
        self.accounts[row] = account
        free = {} if self.closed_because(account) else account.free
        for resource in self.resources:
            self._free[resource][row] = free.get(resource, 0)
            self._movable[resource][row] = account.movable.get(resource, 0)

    def closed_because(self, account: Account) -> tuple[str, ...]:
        """Why a node offers nothing to this pool; empty for an open node."""
        node = account.node
        if node.obstacles or node.taints == self.taints:
            return node.obstacles
        return tuple(f"taint {t.key}" for t in node.taints if t not in self.taints)

    def free(self, resource: str) -> int:
        return sum(self._free.get(resource, ()))

    def largest_free(self, resource: str) -> int:
        return max(self._free.get(resource, ()), default=0)

    def free_after_loss(self, resource: str) -> dict[str, int]:
        """What is left in the worst case, by failure domain. Negative if the pods would not fit."""
        # Losing a node takes its free room away, and its pods need room elsewhere.
        cost = list(map(add, self._free[resource], self._movable[resource]))
        free, zones = self.free(resource), self._zones
        worst = {"node": free - max(cost)}
        if len(zones) > 1:
            worst["zone"] = free - max(sum(map(cost.__getitem__, members)) for members in zones.values())
        return worst

    def _room(self, shape: Amounts) -> dict[str, list[int]]:
        """For each resource of a pod, how many such pods it allows on each node."""
        nothing = [0] * len(self.accounts)
        return {
            resource: [free // size for free in self._free.get(resource, nothing)]
            for resource, size in {**shape, PODS: 1}.items()
        }

    def fits(self, shape: Amounts) -> int:
        return sum(map(min, zip(*self._room(shape).values(), strict=True)))

    def limiting(self, shape: Amounts) -> Counter[str]:
        """On how many open nodes each resource is the first to run out. A tie counts for both."""
        room = self._room(shape)
        return Counter(
            resource
            for account, *counts in zip(self.accounts, *room.values(), strict=True)
            if not self.closed_because(account)
            for resource, count in zip(room, counts, strict=True)
            if count == min(counts)
        )


def make_pools(accounts: Iterable[Account]) -> list[Pool]:
    members: dict[str, list[Account]] = {}
    for account in accounts:
        members.setdefault(account.node.pool, []).append(account)
    return [Pool(name, members[name]) for name in sorted(members)]


class Pools:
    """The pools from one statement to the next. They are made anew only when a node itself has changed."""

    def __init__(self) -> None:
        self._accounts: Mapping[str, Account] = {}
        self._pools: dict[str, Pool] = {}

    def of(self, accounts: Mapping[str, Account]) -> Iterable[Pool]:
        before, self._accounts = self._accounts, accounts
        changed = [(before.get(name), own) for name, own in accounts.items() if before.get(name) is not own]
        if len(before) == len(accounts) and all(own.differs_only_in_totals(old) for old, own in changed):
            for _, own in changed:
                self._pools[own.node.pool].revise(own)
        else:
            self._pools = {pool.name: pool for pool in make_pools(accounts.values())}
        return self._pools.values()
