"""The order in which a kubelet under pressure evicts pods.

`rankMemoryPressure`, `rankPIDPressure` and `rankDiskPressureFunc` in pkg/kubelet/eviction/helpers.go.
"""

from collections.abc import Mapping

from exporter.accounting.nodes import PRESSURES, Node
from exporter.accounting.quantity import MEMORY, STORAGE, Amounts
from exporter.accounting.records import PodRecord

_SURELY_OVER, _MAY_BE_OVER, _WITHIN = range(3)  # Its request.


def pressure_on(node: Node) -> str | None:
    """Of several, the first is the one that the kubelet relieves first."""
    return next((kind for kind in PRESSURES if node.conditions[kind].status == "true"), None)


def eviction_order(pressure: str, pods: Mapping[str, PodRecord], use: Mapping[str, Amounts]) -> list[str]:
    """The pods' keys. Critical pods, which it spares, come last."""

    def rank(key: str) -> tuple[bool, int, int, int, str]:
        pod = pods[key]
        if pressure == "PIDPressure":  # Then by their processes, which the API does not reveal.
            standing, excess = _WITHIN, 0
        else:
            resource = MEMORY if pressure == "MemoryPressure" else STORAGE
            standing, excess = _against_request(pod, resource, use.get(key, {}).get(resource))
        return pod.standing.critical, standing, pod.standing.priority, -excess, key

    return sorted(pods, key=rank)


def _against_request(pod: PodRecord, resource: str, used: int | None) -> tuple[int, int]:
    """Whether it is over its request, and by how much. Without its use, by how much it could be."""
    size = pod.footprint
    request = size.requests.get(resource, 0)
    if used is not None:
        return _SURELY_OVER if used > request else _WITHIN, used - request
    could_exceed = 2**63 if resource in size.unbounded.resources else size.limits.get(resource, 0) - request
    if not request:
        return _SURELY_OVER, could_exceed
    return _MAY_BE_OVER if could_exceed > 0 else _WITHIN, could_exceed
