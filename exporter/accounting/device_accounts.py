"""Devices as resources of a node, of the pods that hold them, and of the pods that wait for them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exporter.accounting.amounts import shared
from exporter.accounting.device_ledger import Catalogue, NodeDevices
from exporter.accounting.devices import CLASS_PREFIX, DeviceClaim
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import PODS, Amounts
from exporter.accounting.records import PodRecord


class WithDevices(NamedTuple):
    node: Node
    held: Mapping[str, Amounts]  # By pod.
    idle: Mapping[str, Amounts]  # By namespace, the devices of claims that no pod here uses.


def users_by_claim(pods: Mapping[str, PodRecord]) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for key in sorted(pods):
        standing = pods[key].standing
        for claim in standing.device_claims:
            users.setdefault(f"{standing.namespace}/{claim}", []).append(key)
    return users


def with_devices(
    node: Node, pods: Mapping[str, PodRecord], devices: NodeDevices, catalogue: Catalogue
) -> WithDevices:
    """A device counts once, for the first pod that holds it."""
    stock = devices.stock
    present = Counter(name for unit in stock.units for name in unit.classes)
    served = {
        resource: name
        for resource, name in catalogue.resources.items()
        if name in present and resource not in node.allocatable  # Or a device plugin serves it here.
    }
    users, claims_on = users_by_claim(pods), devices.holders()
    by_pod: dict[str, Counter[str]] = {}
    idle: dict[str, Counter[str]] = {}
    used: Counter[str] = Counter()
    for unit in stock.units:
        if claims := claims_on.get(unit.id):
            resources = [resource for resource, name in served.items() if name in unit.classes]
            holders = [key for claim in claims for key in users.get(claim, ())]
            held = (
                by_pod.setdefault(holders[0], Counter())
                if holders
                else idle.setdefault(claims[0].partition("/")[0], Counter())
            )
            held.update(resources)
            used.update(resources)
    more = {name: stock.available(name, node.allocatable.get(PODS, 0)) for name in set(served.values())}
    offered = {resource: count for resource, name in served.items() if (count := used[resource] + more[name])}
    node = node._replace(
        capacity=shared({**node.capacity, **{resource: present[name] for resource, name in served.items()}}),
        allocatable=shared({**node.allocatable, **offered}),
        dynamic=tuple(served),
    )
    return WithDevices(node, {key: shared(held) for key, held in by_pod.items()}, idle)


def as_served(
    pods: Mapping[str, PodRecord], node: Node, held: Mapping[str, Amounts]
) -> Mapping[str, PodRecord]:
    """The devices that the pods hold take the place of their containers' requests for them."""
    if not node.dynamic:
        return pods
    return {key: _holding(pod, node.dynamic, held.get(key, {})) for key, pod in pods.items()}


def _holding(pod: PodRecord, served: Sequence[str], held: Amounts) -> PodRecord:
    size = pod.footprint
    if not held and size.requests.keys().isdisjoint(served):
        return pod
    requests, limits = (
        {**{name: amount for name, amount in amounts.items() if name not in served}, **held}
        for amounts in (size.requests, size.limits)
    )
    return PodRecord(size._replace(requests=requests, limits=limits), pod.standing)


def devices_awaited(
    pods: Iterable[PodRecord], claims: Mapping[str, DeviceClaim], catalogue: Catalogue
) -> Amounts:
    """What the claims of pending pods ask for and do not yet have."""
    keys = {f"{pod.standing.namespace}/{name}" for pod in pods for name in pod.standing.device_claims}
    wanted: Counter[str] = Counter()
    for claim in filter(None, map(claims.get, keys)):
        for request in () if claim.is_allocated else claim.wanted.requests:
            names = [
                resource for resource, name in catalogue.resources.items() if name == request.device_class
            ]
            wanted.update(dict.fromkeys(names, request.number))
    return wanted


def is_unknown(resource: str, catalogue: Catalogue) -> bool:
    """Whether this names a class that may have devices which are not counted."""
    name = resource.removeprefix(CLASS_PREFIX)
    return resource.startswith(CLASS_PREFIX) and (not catalogue.is_read or name in catalogue.withheld)
