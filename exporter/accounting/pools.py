"""What a pool has left, before and after a loss, and how many more pods fit."""

import copy
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

from exporter.accounting.accounts import Account
from exporter.accounting.device_accounts import is_unknown
from exporter.accounting.device_ledger import Catalogue
from exporter.accounting.nodes import LINUX, Node
from exporter.accounting.quantity import PODS, Amounts, in_order
from exporter.accounting.taints import Taint


def _dedicating_taints(nodes: Sequence[Node]) -> tuple[Taint, ...]:
    """Those whose key and effect are on more than half of the nodes, whatever their values."""
    carried: Counter[tuple[str, str]] = Counter()
    variants = Counter(node.taints for node in nodes)
    for taints, count in variants.items():
        carried.update({(taint.key, taint.effect): count for taint in taints if not taint.is_lifecycle})
    seen = {taint for taints in variants for taint in taints}
    return tuple(sorted(taint for taint in seen if 2 * carried[taint.key, taint.effect] > len(nodes)))


class Pool:
    def __init__(self, name: str, accounts: Sequence[Account], whole: Sequence[Account] = ()) -> None:
        """If `accounts` are only some of the pool, `whole` has all, which decide its OS and taints."""
        self.name = name
        self.accounts = list(accounts)
        self.resources = in_order(*{account.resources for account in accounts})
        nodes = [account.node for account in accounts]
        machines = [node for node in nodes if not node.serverless]
        self._unseen = {name for account in accounts for name in account.unseen}
        self._catalogue = accounts[0].catalogue if accounts else Catalogue()
        self.has_machines = bool(machines)
        everyone = [account.node for account in whole or accounts]
        deciding = [node for node in everyone if not node.serverless] or everyone
        self.karpenter = any(node.karpenter for node in deciding)
        systems = {node.os for node in deciding}
        self.os = LINUX if LINUX in systems else min(systems)
        # While no node is schedulable all of them decide, so that the pool keeps its character.
        self.taints = _dedicating_taints([node for node in deciding if not node.obstacles] or deciding)
        self._dedication = {(taint.key, taint.effect) for taint in self.taints}
        self._open = [not self.closed_because(account) for account in accounts]
        self.open_nodes = sum(self._open)
        self._rows = {node.name: row for row, node in enumerate(nodes)}
        self._zones: dict[str, list[int]] = {}
        for node in machines:
            if node.zone:
                self._zones.setdefault(node.zone, []).append(self._rows[node.name])
        # By resource, a figure for each node.
        self._free, self._spare, self._room, self._loss = (
            {resource: [0] * len(nodes) for resource in self.resources} for _ in range(4)
        )
        for account in accounts:
            self.revise(account)

    def narrowed(self, names: Container[str]) -> "Pool":
        kept = [account for account in self.accounts if account.node.name in names]
        return self if len(kept) == len(self.accounts) else Pool(self.name, kept, self.accounts)

    def revise(self, account: Account) -> None:
        """Take new totals for a member whose node and resources are as before."""
        row = self._rows[account.node.name]
        self.accounts[row] = account
        if account.node.serverless:
            return
        for resource in self.resources:
            if self._open[row]:
                self._free[resource][row] = account.free.get(resource, 0)
                self._spare[resource][row] = account.spare.get(resource, 0)
                self._room[resource][row] = account.room.get(resource, 0)
            # Losing a node takes its spare room away, and its pods need room elsewhere.
            self._loss[resource][row] = self._spare[resource][row] + account.movable.get(resource, 0)

    def closed_because(self, account: Account) -> tuple[str, ...]:
        """Why a node offers nothing to this pool; empty for an open node."""
        node = account.node
        if node.obstacles:
            return node.obstacles
        if node.serverless:
            return (node.serverless,)
        if node.os != self.os:
            return (node.os,)
        stray = [taint for taint in node.taints if (taint.key, taint.effect) not in self._dedication]
        return tuple(f"taint {taint.key}" for taint in stray)

    def takes(self, shape: Amounts) -> bool:
        """Whether a plain Linux pod of this size may enter.

        One that asks for a device is taken to tolerate the taint named after it, as the
        ExtendedResourceToleration admission plugin arranges.
        """
        return self.os == LINUX and all(taint.key in shape for taint in self.taints)

    def knows(self, resource: str) -> bool:
        """False where any figure would be a false 0, because devices are there that are not counted."""
        return resource not in self._unseen and not is_unknown(resource, self._catalogue)

    def free(self, resource: str) -> int:
        return sum(self._free.get(resource, ()))

    def largest_free(self, resource: str) -> int:
        return max(self._free.get(resource, ()), default=0)

    def free_after_loss(self, resource: str) -> dict[str, int]:
        """The amount left in the worst case, by failure domain. It says nothing of where pods could go."""
        if not self.has_machines:
            return {}
        spare, loss = sum(self._spare[resource]), self._loss[resource]
        worst = {"node": spare - max(loss)}
        if len(self._zones) > 1:
            worst["zone"] = spare - max(sum(map(loss.__getitem__, rows)) for rows in self._zones.values())
        return worst

    def _allowed(self, shape: Amounts) -> dict[str, list[int]]:
        """For each resource of a pod, how many such pods it allows on each node."""
        nothing = [0] * len(self.accounts)
        return {
            resource: [room // size for room in self._room.get(resource, nothing)]
            for resource, size in {**shape, PODS: 1}.items()
        }

    def fits(self, shape: Amounts) -> int:
        return sum(map(min, zip(*self._allowed(shape).values(), strict=True)))

    def limiting(self, shape: Amounts) -> Counter[str]:
        """On how many open nodes each resource is the first to run out. A tie counts for both."""
        room = self._allowed(shape)
        return Counter(
            resource
            for is_open, *counts in zip(self._open, *room.values(), strict=True)
            if is_open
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

    def of(self, accounts: Mapping[str, Account]) -> Mapping[str, Pool]:
        """A pool whose figures may have changed is a new object. The old one must not be used any more."""
        before, self._accounts = self._accounts, accounts
        changed = [account for name, account in accounts.items() if before.get(name) is not account]
        same_nodes = all(account.differs_only_in_totals(before.get(account.node.name)) for account in changed)
        if same_nodes and len(before) == len(accounts):
            for account in changed:
                self._pools[account.node.pool].revise(account)
            for name in {account.node.pool for account in changed}:
                self._pools[name] = copy.copy(self._pools[name])
        else:
            self._pools = {pool.name: pool for pool in make_pools(accounts.values())}
        return self._pools
