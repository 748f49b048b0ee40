"""What is free on each node, indexed so that the nodes with room for a pod are found without a scan."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import accumulate
from operator import or_

from exporter.accounting.quantity import Amounts
from exporter.placement.nodesets import Nodes, grouped, members

FEW = 16  # Up to so many nodes are looked at one by one.

# Every whole number up to 8, then four steps to each doubling.
_STEPS = [*range(1, 8), *(step << power for power in range(1, 72) for step in (4, 5, 6, 7))]


class Column:
    """One resource. `at_least[n]` has the nodes that have reached the first n of the steps."""

    def __init__(self, free: list[int], at_least: list[Nodes] | None = None) -> None:
        self.free = free
        if at_least is None:
            levels = grouped(bisect_right(_STEPS, amount) for amount in free)
            from_top = [levels.get(level, 0) for level in reversed(range(len(_STEPS) + 2))]
            at_least = list(accumulate(from_top, or_))[::-1]
        self.at_least = at_least

    def surely(self, amount: int) -> Nodes:
        """The nodes that have the amount, but for some that only just do."""
        return self.at_least[bisect_left(_STEPS, amount) + 1]

    def possibly(self, amount: int) -> Nodes:
        """The nodes that have the amount, and some that fall just short."""
        return self.at_least[bisect_right(_STEPS, amount)]

    def having(self, amount: int, among: Nodes) -> Nodes:
        nodes = among & self.possibly(amount)
        for number in members(nodes ^ (nodes & self.surely(amount))):
            if self.free[number] < amount:
                nodes ^= 1 << number
        return nodes

    def add(self, number: int, amount: int) -> None:
        before = bisect_right(_STEPS, self.free[number])
        self.free[number] += amount
        after = bisect_right(_STEPS, self.free[number])
        if before != after:
            bit = 1 << number
            for level in range(min(before, after) + 1, max(before, after) + 1):
                self.at_least[level] ^= bit

    def emptiest(self, among: Nodes) -> Nodes:
        """Those on the highest step."""
        above = bisect_left(self.at_least, True, key=lambda nodes: not nodes & among)
        return self.at_least[above - 1] & among

    def fullest(self, among: Nodes) -> Nodes:
        """Those on the lowest step."""
        above = bisect_left(self.at_least, True, key=lambda nodes: nodes & among != among)
        return among ^ (self.at_least[above] & among)


class Room(dict[str, Column]):
    """By resource. One that no node has is made when it is first asked for."""

    def __init__(self, columns: Mapping[str, Column], nodes: int) -> None:
        super().__init__(columns)
        self._nodes = nodes

    def __missing__(self, resource: str) -> Column:
        column = self[resource] = Column(
            [0] * self._nodes, [(1 << self._nodes) - 1] + [0] * (len(_STEPS) + 1)
        )
        return column

    def branch(self) -> "Room":
        copies = {name: Column(column.free.copy(), column.at_least.copy()) for name, column in self.items()}
        return Room(copies, self._nodes)

    def surely(self, needs: Amounts, among: Nodes) -> Nodes:
        for resource, amount in needs.items():
            among &= self[resource].surely(amount)
        return among

    def having(self, needs: Amounts, among: Nodes) -> Nodes:
        for resource, amount in needs.items():
            among &= self[resource].possibly(amount)
        for resource, amount in needs.items():
            among = self[resource].having(amount, among)
        return among

    def enough_of(self, needs: Amounts, among: Nodes) -> Nodes:
        """Like `having`, but where many nodes have room it may leave out those that only just do."""
        sure = self.surely(needs, among)
        return (
            sure
            if sure.bit_count() > FEW or (sure and among.bit_count() > 4 * FEW)
            else self.having(needs, among)
        )
