"""Metrics about the exporter itself. These are served even while it is blind."""

import math
import platform
import time

from exporter import __version__
from exporter.kube.cache import Cache
from exporter.metrics.declarations import Declaration

OWN_METRICS: list[Declaration[Cache]] = [
    Declaration(
        "headroom_up",
        "1 only while nodes and pods are both in contact and known to be under 1.5 watch timeouts old.",
        (),
        lambda cache: [((), cache.up)],
    ),
    Declaration(
        "headroom_informer_up",
        "The same for this kind alone.",
        ("kind",),
        lambda cache: [((kind,), own.up) for kind, own in cache.health.items()],
    ),
    Declaration(
        "headroom_informer_last_contact_timestamp_seconds",
        "The time up to which every change to this kind is known to be held. Absent until there is one.",
        ("kind",),
        lambda cache: [
            ((kind,), time.time() - own.age) for kind, own in cache.health.items() if math.isfinite(own.age)
        ],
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
        lambda cache: [((kind,), max(own.lists - 1, 0)) for kind, own in cache.health.items()],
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
