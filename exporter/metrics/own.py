"""The exporter's own state, and the metrics about it. These are served even while it is blind."""

import platform
import time
from collections.abc import Mapping
from typing import NamedTuple

from exporter import __version__
from exporter.accounting.ledger import Ledger
from exporter.kube.health import Health
from exporter.metrics.declarations import Declaration


class Source(NamedTuple):
    ledger: Ledger
    health: Mapping[str, Health]  # By kind. A saved cluster has no informers, and is always up.

    @property
    def up(self) -> bool:
        return all(own.up for own in self.health.values())

    @property
    def usable(self) -> bool:
        return all(own.usable for own in self.health.values())


OWN_METRICS: list[Declaration[Source]] = [
    Declaration(
        "headroom_up",
        "1 only while nodes and pods are both synced and in contact with the API server.",
        (),
        lambda source: [((), source.up)],
    ),
    Declaration(
        "headroom_informer_up",
        "1 while this kind is synced and in contact.",
        ("kind",),
        lambda source: [((kind,), own.up) for kind, own in source.health.items()],
    ),
    Declaration(
        "headroom_informer_last_contact_timestamp_seconds",
        "When this kind was last known to be current. Absent before its first list.",
        ("kind",),
        lambda source: [
            ((kind,), time.time() - own.age) for kind, own in source.health.items() if own.synced
        ],
    ),
    Declaration(
        "headroom_informer_objects",
        "Nodes, and unfinished pods, that are held.",
        ("kind",),
        lambda source: [(("nodes",), len(source.ledger.nodes)), (("pods",), len(source.ledger.pods))],
    ),
    Declaration(
        "headroom_informer_events_total",
        "Watch events received.",
        ("kind", "type"),
        lambda source: [
            ((kind, what.lower()), count)
            for kind, own in source.health.items()
            for what, count in own.events.items()
        ],
        counter=True,
    ),
    Declaration(
        "headroom_informer_relists_total",
        "Lists completed after the first.",
        ("kind",),
        lambda source: [((kind,), own.relists) for kind, own in source.health.items()],
        counter=True,
    ),
    Declaration(
        "headroom_informer_errors_total",
        "Failed lists and watches.",
        ("kind", "reason"),
        lambda source: [
            ((kind, reason.value), count)
            for kind, own in source.health.items()
            for reason, count in own.errors.items()
        ],
        counter=True,
    ),
    Declaration(
        "headroom_build_info",
        "The versions of kube-headroom and Python, as labels. Always 1.",
        ("version", "python_version"),
        lambda _: [((__version__, platform.python_version()), 1)],
    ),
]
