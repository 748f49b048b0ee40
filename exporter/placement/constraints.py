"""What placement reads of pods and of the objects that they name."""

from collections.abc import Mapping
from typing import NamedTuple

from exporter.accounting.selectors import NodeTerm, Selector
from exporter.accounting.taints import Taint

DEFAULT_SCHEDULER = "default-scheduler"


class Toleration(NamedTuple):
    key: str
    operator: str = "Exists"
    value: str = ""
    effect: str = ""

    def tolerates(self, taint: Taint) -> bool:
        if self.effect not in ("", taint.effect) or self.key not in ("", taint.key):
            return False
        return self.operator == "Exists" or (self.operator in ("", "Equal") and self.value == taint.value)


class PodTerm(NamedTuple):
    """Pods that a pod must, or must not, share a topology domain with."""

    selector: Selector
    key: str
    namespaces: tuple[str, ...]
    namespace_selector: Selector | None


class Spread(NamedTuple):
    selector: Selector
    key: str
    max_skew: int
    min_domains: int
    honours_affinity: bool
    honours_taints: bool


class HostPort(NamedTuple):
    protocol: str
    port: int
    address: str


class PodClaim(NamedTuple):
    """An entry of `spec.resourceClaims`."""

    name: str
    claim: str  # Empty while one has yet to be made from the template.
    template: str


class Constraints(NamedTuple):
    namespace: str
    labels: Mapping[str, str]
    tolerations: tuple[Toleration, ...] = ()
    node_selector: Selector = ()
    node_terms: tuple[NodeTerm, ...] | None = None  # One must hold.
    os: str = ""
    ports: tuple[HostPort, ...] = ()
    claims: tuple[str, ...] = ()
    # The storage class of each volume that is made for it; None is the default.
    new_volumes: tuple[str | None, ...] = ()
    device_claims: tuple[PodClaim, ...] = ()
    extended: tuple[tuple[str, int], ...] = ()  # Its requests for resources that DRA serves on some nodes.
    is_bound: bool = False
    spreads: tuple[Spread, ...] = ()
    affinity: tuple[PodTerm, ...] = ()
    anti_affinity: tuple[PodTerm, ...] = ()
    may_preempt: bool = True
    terminating: bool = False
    nominated: bool = False
    gated: bool = False
    started: bool = True  # It has left the phase Pending.
    ready: bool = True
    has_empty_dir: bool = False
    doubts: tuple[str, ...] = ()  # What it has that is not modelled, each as a predicate such as "uses X".


class Volume(NamedTuple):
    node_terms: tuple[NodeTerm, ...] | None
    topology: tuple[tuple[str, str], ...]  # Its zone and region labels.
    driver: str  # Empty if no attach limit applies.
    storage_class: str


class Claim(NamedTuple):
    volume: str  # Empty until one is chosen.
    is_bound: bool
    storage_class: str | None
    one_pod_only: bool
    pod: str  # For a generic ephemeral volume, the name of its pod.
