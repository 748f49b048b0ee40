"""Kubernetes releases, as far as the rules depend on them."""

import re
from collections.abc import Iterable
from enum import IntEnum

_VERSION = re.compile(r"v?1\.(\d{1,4})(?!\d)", re.ASCII)


class Resize(IntEnum):
    """How the scheduler counts a pod that is being resized, by the first minor version that does so."""

    IGNORED = 0
    PER_CONTAINER = 33
    POD_LEVEL = 36
    WHOLE_POD = 37


def minor_version(version: str) -> int | None:
    match = _VERSION.match(version)
    return int(match[1]) if match else None


def resize_rule(versions: Iterable[str]) -> Resize:
    """The rule of the newest of these versions. With none that can be read, the first that counts resizes."""
    newest = max(filter(None, map(minor_version, versions)), default=Resize.PER_CONTAINER)
    return max(rule for rule in Resize if rule <= newest)
