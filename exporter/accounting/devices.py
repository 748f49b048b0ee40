"""What is kept of the objects of Dynamic Resource Allocation."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from exporter.accounting.quantity import Amounts
from exporter.accounting.selectors import NodeTerm

SLICES, CLAIMS, CLASSES = "resourceslices", "resourceclaims", "deviceclasses"
TAINT_RULES, TEMPLATES = "devicetaintrules", "resourceclaimtemplates"
CLASS_PREFIX = "deviceclass.resource.kubernetes.io/"

PoolId = tuple[str, str]  # The driver, and the name of its pool.
Counter = tuple[str, str]  # The counter set, and the name in it.
Reach = str | tuple[NodeTerm, ...] | None  # A node's name, a node selector, or None for every node.


class Device(NamedTuple):
    name: str
    reach: Reach
    facts: bytes  # Its attributes and capacities, left undecoded for the selectors.
    tainted: bool
    consumes: Mapping[Counter, int]
    # For one that can be shared: each capacity, and how much of it a request that names none takes.
    shares: Mapping[str, tuple[int, int]] | None


class Slice(NamedTuple):
    pool: PoolId
    generation: int
    expected_slices: int
    devices: tuple[Device, ...]
    counters: Mapping[Counter, int]


class SelectorError(Exception):
    """It cannot be evaluated, or would cost too much."""


class DeviceSelector(Protocol):
    def matches(self, driver: str, device: Device) -> bool:
        """Raises SelectorError."""


class DeviceClass(NamedTuple):
    selectors: tuple[DeviceSelector, ...]
    extended_resource: str
    created: int


class DeviceRequest(NamedTuple):
    device_class: str
    selectors: tuple[DeviceSelector, ...]
    number: int


class Wanted(NamedTuple):
    """What a claim, or a template for one, asks for."""

    requests: tuple[DeviceRequest, ...]
    doubt: str = ""  # What else it asks for, which is not modelled.


class Allocation(NamedTuple):
    pool: PoolId
    device: str
    share: Amounts | None  # None if it takes the whole device.


class DeviceClaim(NamedTuple):
    wanted: Wanted
    is_allocated: bool
    allocations: tuple[Allocation, ...]  # Without those for admin access, which hold nothing.
    reach: Reach
    users: int


class TaintRule(NamedTuple):
    """The devices that a DeviceTaintRule bars. An empty part stands for any."""

    driver: str
    pool: str
    device: str

    def bars(self, pool: PoolId, device: str) -> bool:
        return all(wanted in ("", found) for wanted, found in zip(self, (*pool, device), strict=True))
