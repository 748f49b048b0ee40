"""Query times on a real Prometheus."""

import statistics
import time
from pathlib import Path

from benchmarks.contenders import Figures, StateMetrics, our_exporter, timed
from testbed.control_plane import ControlPlane
from testbed.dashboards import panel_queries
from testbed.prometheus import Prometheus, job

_OURS = 'headroom_node_requests{resource="cpu"}'
_JOIN = """sum by (node) (
  kube_pod_container_resource_requests{resource="cpu"} * on (namespace, pod) group_left ()
  max by (namespace, pod) (kube_pod_status_phase{phase=~"Pending|Running"} == 1))"""
_HISTORY_SECONDS = 30


def _milliseconds(prometheus: Prometheus, path: str, **parameters: object) -> float:
    return statistics.median(timed(lambda: prometheus.fetch(path, **parameters)) for _ in range(5)) * 1000


def measure_join(plane: ControlPlane, state_metrics: Path, nodes: int) -> Figures:
    with our_exporter(plane.kubeconfig()) as ours, StateMetrics(plane, state_metrics) as theirs:
        theirs.wait_for(theirs.ready)
        with Prometheus([job([ours.address]), job([theirs.address], "theirs")], interval=20) as prometheus:
            prometheus.wait_for(
                lambda: prometheus.values(f"count({_OURS}) + count({_JOIN})") == [2 * nodes], every=1
            )
            for exporter in (ours, theirs):  # So that no scrape competes with the queries.
                exporter.kill()
            at = time.time()
            return {
                "query_ours_ms": _milliseconds(prometheus, "query", query=_OURS, time=at),
                "query_join_ms": _milliseconds(prometheus, "query", query=_JOIN, time=at),
            }


def measure_dashboards(plane: ControlPlane, node: str) -> tuple[str, Figures]:
    """The slowest query. A graph gets 240 steps, as over an hour, but of a short history."""
    with (
        our_exporter(plane.kubeconfig()) as ours,
        Prometheus([job([ours.address])], interval=10) as prometheus,
    ):
        prometheus.wait_for(lambda: prometheus.values("count(headroom_node_info)"), seconds=120, every=1)
        time.sleep(_HISTORY_SECONDS)
        at = time.time()
        ours.kill()
        span = {"start": at - _HISTORY_SECONDS, "end": at, "step": _HISTORY_SECONDS / 240}
        times = {
            name: _milliseconds(prometheus, "query", query=query, time=at)
            if instant
            else _milliseconds(prometheus, "query_range", query=query, **span)
            for name, query, instant in panel_queries(node=node)
        }
    slowest = max(times, key=times.__getitem__)
    return slowest, {"slowest_dashboard_query_ms": times[slowest]}
