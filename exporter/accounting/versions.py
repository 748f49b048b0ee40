"""Kubernetes releases, as far as the rules depend on them."""

import re
from collections.abc import Iterable
from enum import IntEnum

_VERSION = re.compile(r"v?1\.(\d{1,4})(?!\d)", re.ASCII)


class Resize(IntEnum):
    """How the scheduler counts a pod that is being resized, by the first minor version that does so."""

    PER_CONTAINER = 0
    POD_LEVEL = 36
    WHOLE_POD = 37


def minor_version(version: str) -> int | None:
    match = _VERSION.match(version)
    return int(match[1]) if match else None


def resize_rule(versions: Iterable[str]) -> Resize:
    """The rule of the newest of these versions."""
    newest = max((minor_version(version) or 0 for version in versions), default=0)
    return max(rule for rule in Resize if rule <= newest)
