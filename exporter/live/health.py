"""How old an informer's state is known to be, and so whether it can be believed.

Hearing from the server proves nothing: it may have lost etcd, and what it sends may be long delayed. So
each watch is preceded by a checkpoint: a consistent read, which says what version etcd had at that time.
The state is as new as the last checkpoint that it is known to have reached.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from exporter.api.failures import Reason

EVENT_TYPES = ("ADDED", "MODIFIED", "DELETED", "BOOKMARK")

_MAX_AGE = 1.4  # In watch timeouts. The promise is 1.5, and a scrape takes time to send.
_MAX_CHECKPOINTS = 100
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # The first also runs while a machine sleeps.


class Checkpoint(NamedTuple):
    at: float  # When the read was sent.
    version: int


class Health:
    def __init__(
        self,
        *,
        watch_timeout: float,
        max_staleness: float,
        required: bool = True,
        clock: Callable[[], float] = lambda: time.clock_gettime(_CLOCK),
    ) -> None:
        self.clock = clock
        self.required = required
        self.served = True  # False for an optional kind that the server does not have.
        self.failing = False
        self.lists = 0
        self.events = dict.fromkeys(EVENT_TYPES, 0)
        self.errors: Counter[Reason] = Counter(dict.fromkeys(Reason, 0))
        self._max_age = watch_timeout * _MAX_AGE
        self._max_staleness = max_staleness
        self._ahead: deque[Checkpoint] = deque(maxlen=_MAX_CHECKPOINTS)
        self._proven_at = -math.inf
        self._presumed: Checkpoint | None = None

    def expect(self, checkpoint: Checkpoint) -> None:
        self._ahead.append(checkpoint)

    def reach(self, version: int) -> None:
        """The state now holds every change up to this version."""
        while self._ahead and self._ahead[0].version <= version:
            self._proven_at = self._ahead.popleft().at

    def presume(self, checkpoint: Checkpoint) -> None:
        """A server that could read etcd at the checkpoint has since had nothing newer for us.

        A kind with no writes never reaches etcd's version, which other kinds move, so this must do.
        """
        self._presumed = checkpoint

    def see_change(self, version: int) -> None:
        """A change from before a presumed checkpoint shows that the server's cache was lagging."""
        if self._presumed and version <= self._presumed.version:
            self._presumed = None

    def forget_checkpoints(self) -> None:
        """Versions from before an etcd restore say nothing of those after it."""
        self._ahead.clear()

    @property
    def age(self) -> float:
        """No change older than this is missing from the state. Infinite until one is known to be whole."""
        presumed_at = self._presumed.at if self._presumed else -math.inf
        return self.clock() - max(self._proven_at, presumed_at)

    @property
    def fresh(self) -> bool:
        """This lapses with time, so it turns false even if the informer is stuck and reports nothing."""
        return self.age <= self._max_age

    @property
    def up(self) -> bool:
        return self.fresh and not self.failing

    @property
    def usable(self) -> bool:
        return self.up or self.age <= self._max_staleness
