"""Whether an informer's state can be believed."""

import time
from collections import Counter
from dataclasses import dataclass, field

from exporter.kube.failures import Reason

EVENT_TYPES = ("ADDED", "MODIFIED", "DELETED", "BOOKMARK")


@dataclass
class Health:
    silence_limit: float
    max_staleness: float
    synced: bool = False
    failing: bool = False
    last_contact: float | None = None  # On the monotonic clock: when the state was last known to be current.
    relists: int = 0
    events: dict[str, int] = field(default_factory=lambda: dict.fromkeys(EVENT_TYPES, 0))
    errors: Counter[Reason] = field(default_factory=lambda: Counter(dict.fromkeys(Reason, 0)))

    @property
    def age(self) -> float:
        return float("inf") if self.last_contact is None else time.monotonic() - self.last_contact

    @property
    def up(self) -> bool:
        """This lapses with time, so it turns false even if the informer is stuck and reports nothing."""
        return self.synced and not self.failing and self.age <= self.silence_limit

    @property
    def usable(self) -> bool:
        return self.up or (self.synced and self.age <= self.max_staleness)
