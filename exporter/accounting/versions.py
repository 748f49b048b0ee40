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


def cluster_minor(server: str | None, kubelets: Iterable[str]) -> int | None:
    """The API server's version decides. Where that is not known, the newest kubelet's stands in."""
    minors = map(minor_version, [server] if server else set(kubelets))
    return max(filter(None, minors), default=None)


def resize_rule(minor: int | None) -> Resize:
    return max(rule for rule in Resize if rule <= (minor or Resize.PER_CONTAINER))
