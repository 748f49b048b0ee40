"""How a controller gets from a workload's old pods to its new ones. A pod is ready once it is placed."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from exporter.placement.moves import leave
from exporter.placement.rules import Pod
from exporter.placement.trials import Order, Trial


class Pace(NamedTuple):
    surge: int  # How many pods there may be beyond the replicas.
    unavailable: int  # How many fewer than the replicas may be ready.


def _retire(trial: Trial, pod: Pod | None) -> None:
    if pod is not None and pod.home is not None:
        leave(trial.state, pod, pod.home)


def _is_available(pod: Pod) -> bool:
    return pod.home is not None and pod.rules.constraints.ready


class Rolling:
    """A Deployment's: any new pod stands in for any old one."""

    def __init__(self, trial: Trial, old: Sequence[Pod], new: Sequence[Pod], pace: Pace) -> None:
        self._trial, self._new, self._pace = trial, new, pace
        self._made = 0
        self._old = list(old)
        if trial.strategy.order is Order.RANDOM:
            trial.random.shuffle(self._old)
        elif trial.strategy.order is Order.EASIEST_FIRST:
            self._old.reverse()
        self._old.sort(key=_is_available, reverse=True)  # Those that serve nobody go first, from the end.

    def make(self) -> Sequence[Pod]:
        """The new pods that may be made now."""
        allowed = min(len(self._new) + self._pace.surge - len(self._old), len(self._new))
        made, self._made = self._made, max(self._made, allowed)
        return self._new[made : self._made]

    def retire(self, waiting: int) -> bool:
        """Remove the old pods that may go while so many new ones have no node. Says whether any did."""
        before = len(self._old)
        needed = len(self._new) - self._pace.unavailable - (self._made - waiting)
        while len(self._old) > max(needed, 0):
            _retire(self._trial, self._old.pop())
        return len(self._old) < before


class OneForOne:
    """A StatefulSet's or DaemonSet's: each new pod takes the place of a certain old one, if of any."""

    def __init__(self, trial: Trial, pairs: Sequence[tuple[Pod | None, Pod]], pace: Pace) -> None:
        self._trial, self._pace = trial, pace
        self._additions = [new for old, new in pairs if old is None]
        self._todo = deque((old, new) for old, new in pairs if old is not None)
        self._under_way: list[tuple[Pod, Pod]] = []

    def make(self) -> Sequence[Pod]:
        made, self._additions = self._additions, []
        while self._todo and len(self._under_way) < (self._pace.surge or self._pace.unavailable):
            old, new = self._todo.popleft()
            if not self._pace.surge:
                _retire(self._trial, old)
            self._under_way.append((old, new))
            made.append(new)
        return made

    def retire(self, waiting: int) -> bool:
        done = [(old, new) for old, new in self._under_way if new.key in self._trial.placed]
        self._under_way = [(old, new) for old, new in self._under_way if new.key not in self._trial.placed]
        for old, _ in done if self._pace.surge else ():
            _retire(self._trial, old)
        return bool(done)
