"""Which pods may swap, and how much."""

from collections.abc import Iterable

from exporter.accounting.nodes import WINDOWS, Node
from exporter.accounting.quantity import MEMORY
from exporter.accounting.records import PodRecord


def is_swap_eligible(pod: PodRecord, node: Node) -> bool:
    return bool(pod.footprint.swappable) and not pod.standing.critical and node.os != WINDOWS


def swap_allowance(node: Node, swappable: Iterable[tuple[int, ...]]) -> int | None:
    """LimitedSwap grants each container the share of swap that its request is of the node's memory."""
    swap, memory = node.swap, node.capacity.get(MEMORY)
    if not swap or not memory:
        return None
    return sum([request * swap // memory for pod in swappable for request in pod])
