"""What a pool has left, whether it survives a loss, and how many more pods fit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from exporter.accounting.accounts import Account
from exporter.accounting.nodes import Taint
from exporter.accounting.quantity import PODS, Amounts, in_order


class Pool:
    def __init__(self, name: str, accounts: Sequence[Account]) -> None:
        self.name = name
        self.accounts = accounts
        schedulable = [account for account in accounts if not account.node.obstacles]
        # A taint on the whole pool dedicates the pool. A taint on some nodes takes those nodes out.
        variants = {account.node.taints for account in schedulable}
        self.taints: tuple[Taint, ...] = tuple(
            taint for taint in min(variants, default=()) if all(taint in other for other in variants)
        )
        self.open = [account for account in schedulable if account.node.taints == self.taints]
        self.resources = in_order(*(dict.fromkeys(names, 0) for names in {a.resources for a in accounts}))

    def closed_because(self, account: Account) -> tuple[str, ...]:
        """Why a node offers nothing to this pool; empty for an open node."""
        node = account.node
        return node.obstacles or tuple(f"taint {t.key}" for t in node.taints if t not in self.taints)

    @cached_property
    def _free(self) -> dict[str, list[int]]:
        free = [account.free for account in self.open]
        return {resource: [own.get(resource, 0) for own in free] for resource in self.resources}

    @cached_property
    def _losses(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """What losing each node costs, as room gone plus requests to move; and each zone's nodes."""
        closed = [a for a in self.accounts if a.node.obstacles or a.node.taints != self.taints]
        movable = [account.movable for account in self.open]
        costs = {
            resource: [own.get(resource, 0) + room for own, room in zip(movable, free, strict=True)]
            + [account.movable.get(resource, 0) for account in closed]
            for resource, free in self._free.items()
        }
        zones: dict[str, list[int]] = {}
        for index, account in enumerate([*self.open, *closed]):
            zones.setdefault(account.node.zone, []).append(index)
        zones.pop("", None)
        return costs, zones

    def free(self, resource: str) -> int:
        return sum(self._free.get(resource, ()))

    def largest_free(self, resource: str) -> int:
        return max(self._free.get(resource, ()), default=0)

    def free_after_loss(self, resource: str) -> dict[str, int]:
        """What is left in the worst case, by failure domain. Negative if the pods would not fit."""
        costs, zones = self._losses
        cost, free = costs[resource], self.free(resource)
        worst = {"node": free - max(cost)}
        if len(zones) > 1:
            worst["zone"] = free - max(sum(map(cost.__getitem__, members)) for members in zones.values())
        return worst

    def _room(self, shape: Amounts) -> dict[str, list[int]]:
        """For each resource of a pod, how many such pods it allows on each open node."""
        nothing = [0] * len(self.open)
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
            for counts in zip(*room.values(), strict=True)
            for resource, count in zip(room, counts, strict=True)
            if count == min(counts)
        )


def make_pools(accounts: Iterable[Account]) -> list[Pool]:
    members: dict[str, list[Account]] = {}
    for account in accounts:
        members.setdefault(account.node.pool, []).append(account)
    return [Pool(name, members[name]) for name in sorted(members)]
