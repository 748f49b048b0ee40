"""DynamicResources, for requests of so many devices of a class, with selectors."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from exporter.accounting.device_accounts import is_unknown
from exporter.accounting.devices import (
    CLAIMS,
    CLASS_PREFIX,
    TEMPLATES,
    Allocation,
    DeviceClaim,
    DeviceRequest,
    SelectorError,
    Wanted,
)
from exporter.accounting.stock import Stock, Unit
from exporter.placement.constraints import Constraints, PodClaim
from exporter.placement.filters.checks import Doubt, Finding, Fixed
from exporter.placement.filters.node_affinity import meeting_a_term
from exporter.placement.nodesets import Nodes, members
from exporter.placement.scene import Scene
from exporter.placement.state import State

REASON = "no free devices"


def _is_wanted(request: DeviceRequest, unit: Unit) -> bool:
    return request.device_class in unit.classes and all(
        selector.matches(unit.pool[0], unit.device) for selector in request.selectors
    )


class Demand:
    """What a pod needs of a node's devices. Equal ones are one and the same."""

    def __init__(
        self, scene: Scene, requests: tuple[DeviceRequest, ...], extended: tuple[tuple[str, int], ...]
    ) -> None:
        self._scene = scene
        self._requests = requests
        self._extended = extended
        self._equipped = scene.index.named(account.node.name for account in scene.accounts if account.devices)

    def take(self, state: State, node: int) -> tuple[Stock, list[Allocation]] | None:
        """The node's stock once the pod has its devices, and those. None if it cannot have them."""
        scene, stock, taken = self._scene, state.stock(node).copy(), []
        dynamic = scene.index.nodes[node].dynamic
        served = [
            DeviceRequest(scene.catalogue.resources[name], (), number)
            for name, number in self._extended
            if name in dynamic
        ]
        for request in (*self._requests, *served):
            found = stock.take(partial(_is_wanted, request), request.number)
            if len(found) < request.number:
                return None
            taken += found
        return stock, taken

    def passing(self, state: State) -> Nodes:
        """Only the nodes whose stock has changed since it was last asked are looked at again."""
        if self in state.served:
            nodes, done = state.served[self]
        elif state.parent:
            nodes, done = self.passing(state.parent), 0
        else:
            bare = 0 if self._requests else self._scene.index.all ^ self._equipped
            nodes, done = (
                bare | sum(1 << node for node in members(self._equipped) if self.take(state, node)),
                0,
            )
        for node in state.restocked[done:]:
            nodes = nodes | 1 << node if self.take(state, node) else nodes & ~(1 << node)
        state.served[self] = nodes, len(state.restocked)
        return nodes


class _Asked(NamedTuple):
    requests: tuple[DeviceRequest, ...]
    findings: list[Finding]


def _asked(scene: Scene, pod: Constraints) -> _Asked:
    requests: list[DeviceRequest] = []
    findings: list[Finding] = []
    for _, name, template in pod.device_claims:
        claim: DeviceClaim | None = scene.objects.get(CLAIMS, {}).get(f"{pod.namespace}/{name}")
        wanted: Wanted | None = (
            claim.wanted if claim else scene.objects.get(TEMPLATES, {}).get(f"{pod.namespace}/{template}")
        )
        if wanted is None:
            findings.append(Doubt(f"needs the device claim {name or template}, which was not found"))
        elif claim and claim.is_allocated and not pod.is_bound:
            reach = claim.reach
            near = scene.index.named([reach]) if isinstance(reach, str) else meeting_a_term(scene, reach)
            findings.append(Fixed("its devices are elsewhere", near))
        elif claim and pod.is_bound and not template and claim.users > 1:
            findings.append(Doubt(f"shares the device claim {name} with other pods, which is not modelled"))
        else:
            requests += wanted.requests
            if wanted.doubt:
                findings.append(Doubt(f"asks for devices with {wanted.doubt}, which is not modelled"))
    return _Asked(tuple(requests), findings)


def own_claims(
    scene: Scene, pod: Constraints, made: Mapping[str, str], *, is_bound: bool
) -> tuple[tuple[PodClaim, ...], Hashable]:
    """With the claims that were `made` for it. And what of them matters: a pod that moves gets new ones."""
    entries = tuple(
        entry._replace(claim=entry.claim or made.get(entry.name, "")) for entry in pod.device_claims
    )
    gist: list[Hashable] = []
    for entry in entries:
        claim = scene.objects.get(CLAIMS, {}).get(f"{pod.namespace}/{entry.claim}")
        gist.append(claim.wanted if claim and entry.template and is_bound else entry.claim)
    return entries, tuple(gist)


def _trouble(scene: Scene, requests: Sequence[DeviceRequest]) -> str:
    """Why it cannot be told where these could be met."""
    for request in requests:
        if CLASS_PREFIX + request.device_class not in scene.catalogue.resources:
            return f"needs the device class {request.device_class}, which is not counted or was not found"
    try:
        if any(_is_wanted(request, unit) for request in requests for unit in scene.shared_devices.units):
            return "could use devices that several nodes reach, which is not modelled"
        units = [
            unit for account in scene.accounts if account.devices for unit in account.devices.stock.units
        ]
        pools = [{unit.id for unit in units if _is_wanted(request, unit)} for request in requests]
    except SelectorError as error:
        return f"asks for devices, and {error}"
    # Taking the first devices that suit is what the scheduler does, unless it has to go back on a choice.
    if any(first & second and first != second for first in pools for second in pools):
        return "has device requests that overlap, which is not modelled"
    return ""


def demand_of(scene: Scene, pod: Constraints) -> Demand | None:
    if not (pod.device_claims or pod.extended):
        return None
    requests = _asked(scene, pod).requests
    if scene.once(_trouble, requests):
        requests = ()
    extended = tuple((name, number) for name, number in pod.extended if name in scene.catalogue.resources)
    return scene.once(Demand, requests, extended) if requests or extended else None


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    """Whether devices are free is a matter of room, and is left to the pod's `Demand`."""
    if pod.device_claims:
        asked = _asked(scene, pod)
        yield from asked.findings
        if trouble := scene.once(_trouble, asked.requests):
            yield Doubt(trouble)
    for name, number in pod.extended:
        if name in scene.catalogue.resources:
            if trouble := scene.once(_trouble, (DeviceRequest(scene.catalogue.resources[name], (), number),)):
                yield Doubt(trouble)
        elif scene.once(_is_unseen, name):
            yield Doubt(f"asks for {name}, which may come from devices that are not counted")


def _is_unseen(scene: Scene, resource: str) -> bool:
    return is_unknown(resource, scene.catalogue) or any(
        resource in account.unseen for account in scene.accounts
    )


def held_by(scene: Scene, pod: Constraints, claims: Sequence[str]) -> list[Allocation]:
    """The devices that would be freed if the pod went. A claim that it names may outlive it."""
    named = {entry.claim for entry in pod.device_claims if not entry.template}
    found = [
        scene.objects.get(CLAIMS, {}).get(f"{pod.namespace}/{name}") for name in claims if name not in named
    ]
    return [allocation for claim in found if claim for allocation in claim.allocations]
