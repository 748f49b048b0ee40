"""All that is kept of a pod: its size, and its standing. Each is shared with the pods that have the same."""

from enum import Enum
from typing import NamedTuple

from exporter.accounting.footprint import Footprint
from exporter.accounting.workloads import BARE, MIRROR, Workload

CRITICAL_PRIORITY = 2_000_000_000


class Pending(Enum):
    """Why a pod has no node."""

    UNSCHEDULABLE = "unschedulable"
    GATED = "gated"
    WAITING = "waiting"
    LOW_PRIORITY = "low_priority"  # A placeholder is meant to wait, so it is no unmet demand.


class Standing(NamedTuple):
    namespace: str
    controller: Workload | None
    mirror: bool
    daemon: bool  # A DaemonSet or mirror pod: it goes with its node and never moves.
    priority: int
    yields: bool  # Its priority is negative, so any ordinary pod may take its room.
    critical: bool  # The kubelet neither evicts it nor lets it swap.
    pending: Pending | None  # What it counts as while it has no node; None if it will never get one.
    nominated: str  # The node on which the scheduler is making room for it, if any.
    device_claims: tuple[str, ...]  # The names of its ResourceClaims.
    constraints: bytes  # Its labels and scheduling rules, left undecoded until placement asks.
    made_for: tuple[str, ...] = ()  # The entries of its spec for which the first of those claims were made.


def make_standing(
    *,
    namespace: str,
    controller: Workload | None,
    mirror: bool,
    priority: int,
    pending: Pending | None,
    nominated: str,
    device_claims: tuple[str, ...],
    constraints: bytes,
) -> Standing:
    daemon = mirror or (controller is not None and controller.kind == "DaemonSet")
    yields = priority < 0 and not mirror  # Preempting a mirror pod does not stop it.
    critical = mirror or priority >= CRITICAL_PRIORITY
    if yields and pending:
        pending = Pending.LOW_PRIORITY
    return Standing(
        namespace,
        controller,
        mirror,
        daemon,
        priority,
        yields,
        critical,
        pending,
        nominated,
        device_claims,
        constraints,
    )


class PodRecord(NamedTuple):
    footprint: Footprint
    standing: Standing

    def workload(self, key: str, node: str) -> Workload:
        """Given its `namespace/name` and its node's name."""
        standing = self.standing
        if standing.mirror:
            return Workload(standing.namespace, MIRROR, key.partition("/")[2].removesuffix(f"-{node}"))
        return standing.controller or Workload(standing.namespace, BARE, key.partition("/")[2])
