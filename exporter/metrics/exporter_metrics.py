"""Metrics about the exporter itself. These are served even while it is blind."""

import math
import platform
import time

from exporter import __version__
from exporter.live.health import Health
from exporter.live.view import ClusterView
from exporter.metrics.declarations import Declaration


def _informers(view: ClusterView) -> list[tuple[str, Health]]:
    return [(kind, health) for kind, health in view.health.items() if health.served]


EXPORTER_METRICS: list[Declaration[ClusterView]] = [
    Declaration(
        "headroom_up",
        "1 only while nodes and pods are both in contact and known to be under 1.5 watch timeouts old.",
        (),
        lambda view: [((), view.up)],
    ),
    Declaration(
        "headroom_informer_up",
        "The same for this kind alone.",
        ("kind",),
        lambda view: [((kind,), health.up) for kind, health in _informers(view)],
    ),
    Declaration(
        "headroom_informer_last_contact_timestamp_seconds",
        "The time up to which every change to this kind is known to be held. Absent until there is one.",
        ("kind",),
        lambda view: [
            ((kind,), time.time() - health.age)
            for kind, health in _informers(view)
            if math.isfinite(health.age)
        ],
    ),
    Declaration(
        "headroom_informer_objects",
        "Objects that are held. Finished pods are not.",
        ("kind",),
        lambda view: [((kind,), len(table)) for kind, table in view.ledger.tables.items()],
    ),
    Declaration(
        "headroom_informer_events_total",
        "Watch events received.",
        ("kind", "type"),
        lambda view: [
            ((kind, what.lower()), count)
            for kind, health in _informers(view)
            for what, count in health.events.items()
        ],
        counter=True,
    ),
    Declaration(
        "headroom_informer_relists_total",
        "Lists completed after the first.",
        ("kind",),
        lambda view: [((kind,), max(health.lists - 1, 0)) for kind, health in _informers(view)],
        counter=True,
    ),
    Declaration(
        "headroom_informer_errors_total",
        "Failed lists and watches.",
        ("kind", "reason"),
        lambda view: [
            ((kind, reason.value), count)
            for kind, health in _informers(view)
            for reason, count in health.errors.items()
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
