"""Metrics about the exporter itself. These are served even while it is blind."""

import platform
import time

from exporter import __version__
from exporter.kube.cache import Cache
from exporter.metrics.declarations import Declaration

OWN_METRICS: list[Declaration[Cache]] = [
    Declaration(
        "headroom_up",
        "1 only while nodes and pods are both synced and in contact with the API server.",
        (),
        lambda cache: [((), cache.up)],
    ),
    Declaration(
        "headroom_informer_up",
        "1 while this kind is synced and in contact.",
        ("kind",),
        lambda cache: [((kind,), own.up) for kind, own in cache.health.items()],
    ),
    Declaration(
        "headroom_informer_last_contact_timestamp_seconds",
        "When this kind was last known to be current. Absent before its first list.",
        ("kind",),
        lambda cache: [((kind,), time.time() - own.age) for kind, own in cache.health.items() if own.synced],
    ),
    Declaration(
        "headroom_informer_objects",
        "Nodes, and unfinished pods, that are held.",
        ("kind",),
        lambda cache: [(("nodes",), len(cache.ledger.nodes)), (("pods",), len(cache.ledger.pods))],
    ),
    Declaration(
        "headroom_informer_events_total",
        "Watch events received.",
        ("kind", "type"),
        lambda cache: [
            ((kind, what.lower()), count)
            for kind, own in cache.health.items()
            for what, count in own.events.items()
        ],
        counter=True,
    ),
    Declaration(
        "headroom_informer_relists_total",
        "Lists completed after the first.",
        ("kind",),
        lambda cache: [((kind,), own.relists) for kind, own in cache.health.items()],
        counter=True,
    ),
    Declaration(
        "headroom_informer_errors_total",
        "Failed lists and watches.",
        ("kind", "reason"),
        lambda cache: [
            ((kind, reason.value), count)
            for kind, own in cache.health.items()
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
