"""What metrics.k8s.io says is in use. It is no stored kind: it has no versions, and cannot be watched."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from exporter.accounting.amounts import total
from exporter.accounting.quantity import Amounts, parse_milli, to_units

ROOT = "/apis/metrics.k8s.io/v1beta1"
SWAP = "swap"


class Usage(NamedTuple):
    """Of cpu and memory, and of swap where that is reported."""

    nodes: Mapping[str, Amounts] = {}
    pods: Mapping[str, Amounts] = {}


class _Meta(msgspec.Struct):
    name: str


class _Used(msgspec.Struct):
    usage: dict[str, str]


class _Node(_Used):
    metadata: _Meta


class _Nodes(msgspec.Struct):
    items: list[_Node]


class _Pod(msgspec.Struct):
    containers: list[_Used]


def _units(used: _Used) -> Amounts:
    milli = {name: parse_milli(quantity) for name, quantity in used.usage.items()}
    return dict.fromkeys(milli, 0) | to_units(milli)


def decode_nodes(body: bytes) -> dict[str, Amounts]:
    """Raises ValueError, as do the others."""
    return {node.metadata.name: _units(node) for node in msgspec.json.decode(body, type=_Nodes).items}


def decode_pod(body: bytes) -> Amounts:
    return total(map(_units, msgspec.json.decode(body, type=_Pod).containers))
