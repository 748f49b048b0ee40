"""How promptly kube-headroom answers under churn, after a change to every node, and during a relist."""

import io
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from isal import igzip

from benchmarks.background import meanwhile
from benchmarks.contenders import SETTLE_SECONDS, Figures, our_exporter, peak_mib, timed
from benchmarks.load import Load
from testbed.control_plane import ControlPlane, Object
from testbed.headroom import Exporter
from testbed.relay import Relay
from testbed.web import fetch

_WRITES = 200


@contextmanager
def _probing(exporter: Exporter) -> Iterator[list[float]]:
    """The times that /healthz takes meanwhile. No stall of the event loop is longer than the longest."""
    times: list[float] = []

    def probe(stop: Event) -> None:
        while not stop.wait(0.005):
            times.append(timed(lambda: fetch(f"{exporter.url}/healthz")))

    with meanwhile(probe):
        yield times


def _up_to(gzipped: bytes, mark: bytes) -> bytes:
    """The start of a scrape. Unzipping all of it would take as long as the delay being measured."""
    stream, pieces = igzip.IGzipFile(fileobj=io.BytesIO(gzipped)), []
    while piece := stream.read(2**17):
        pieces.append(piece)
        if mark in piece:
            break
    return b"".join(pieces)


def measure_latency(plane: ControlPlane, exporter: Exporter, load: Load) -> Figures:
    """From the API's answer to a write until a whole scrape that shows it has been received."""
    node: Object = {"kind": "Node", "apiVersion": "v1", "metadata": {"name": "latency"}}
    plane.create(node)
    delays = []
    with load.churn() as sent:
        started = time.monotonic()
        for number in range(1, _WRITES + 1):
            spec = {"nodeName": "latency", "containers": [{"name": "app", "image": "app"}]}
            plane.create(
                {"kind": "Pod", "apiVersion": "v1", "metadata": {"name": f"p{number}"}, "spec": spec}
            )
            written = time.monotonic()
            line = b'headroom_node_requests{node="latency",pool="unpooled",resource="pods"} %d.0\n' % number
            while True:
                body, received = exporter.gzipped().body, time.monotonic()
                if line in _up_to(body, b"# HELP headroom_node_daemon_requests"):
                    break
            delays.append(received - written)
            time.sleep(0.05)
        rate = sent[0] / (time.monotonic() - started)
    plane.call("DELETE", "/api/v1/namespaces/default/pods?gracePeriodSeconds=0").json()
    plane.delete(node)
    return {
        "write_to_scrape_p50_ms": statistics.median(delays) * 1000,
        "write_to_scrape_p99_ms": statistics.quantiles(delays, n=100, method="inclusive")[-1] * 1000,
        "write_to_scrape_events_per_s": rate,
    }


def measure_upheaval(plane: ControlPlane, load: Load) -> Figures:
    """In a process of its own, behind a relay that can cause the outage after which it relists."""
    with (
        Relay(plane.port) as relay,
        our_exporter(plane.kubeconfig_through(relay.port)) as exporter,
    ):
        exporter.wait_for(exporter.ready, seconds=900)
        exporter.gzipped()
        load.change_nodes(1)
        time.sleep(3 * SETTLE_SECONDS)
        with _probing(exporter) as while_scraped:
            all_changed = timed(exporter.gzipped)
        relay.refusing = True
        relay.drop()
        time.sleep(1.5)
        relay.refusing = False
        scrapes: list[float] = []
        with _probing(exporter) as while_relisting:
            relisted = False
            while not relisted:
                started = time.monotonic()
                body = exporter.gzipped().body
                scrapes.append(time.monotonic() - started)
                head = _up_to(body, b"headroom_build_info")
                relisted = b'relists_total{kind="pods"} 1' in head and b"\nheadroom_up 1" in head
                time.sleep(0.5)
        return {
            "peak_with_relist_mib": peak_mib(exporter),
            "scrape_all_changed_ms": all_changed * 1000,
            "healthz_all_changed_max_ms": max(while_scraped, default=all_changed) * 1000,
            "healthz_in_relist_max_ms": max(while_relisting) * 1000,
            "scrape_in_relist_median_ms": statistics.median(scrapes) * 1000,
            "scrape_in_relist_max_ms": max(scrapes) * 1000,
        }
