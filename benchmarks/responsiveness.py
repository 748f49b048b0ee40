"""How promptly kube-headroom answers under churn, after a change to every node, and during a relist."""

import http.client
import io
import json
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from isal import igzip

from benchmarks.background import meanwhile
from benchmarks.contenders import (
    SETTLE_SECONDS,
    Figures,
    await_pass,
    has_passed,
    our_exporter,
    peak_mib,
    timed,
)
from benchmarks.load import Load
from testbed.control_plane import READER, ControlPlane, Object
from testbed.headroom import Exporter
from testbed.relay import Relay
from testbed.web import fetch

_WRITES = 150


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


@contextmanager
def _arrivals(plane: ControlPlane, node: str) -> Iterator[dict[str, float]]:
    """When a plain watch is told of each pod on this node. Until then the delay is the server's."""
    times: dict[str, float] = {}
    with closing(http.client.HTTPSConnection("127.0.0.1", plane.port, context=plane.tls)) as connection:
        path = f"/api/v1/pods?watch=true&resourceVersion=0&fieldSelector=spec.nodeName={node}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {READER}"})
        stream, events = connection.sock, connection.getresponse()

        def note(_: Event) -> None:
            with suppress(OSError, ValueError, http.client.HTTPException):
                for line in events:
                    times.setdefault(json.loads(line)["object"]["metadata"]["name"], time.monotonic())

        with meanwhile(note):
            try:
                yield times
            finally:
                stream.shutdown(socket.SHUT_RDWR)


class _Write(NamedTuple):
    answered: float  # When the API did.
    seen: float  # When a whole scrape that shows it had been received.
    queued: float  # For how long in between the exporter had work and no core, which the server also needs.


def _seconds_queued(exporter: Exporter) -> float:
    return int(Path(f"/proc/{exporter.popen.pid}/schedstat").read_text().split()[1]) / 1e9


def _write_and_see(plane: ControlPlane, exporter: Exporter, number: int) -> _Write:
    spec = {"nodeName": "latency", "containers": [{"name": "app", "image": "app"}]}
    plane.create({"kind": "Pod", "apiVersion": "v1", "metadata": {"name": f"p{number}"}, "spec": spec})
    written, queued = time.monotonic(), _seconds_queued(exporter)
    line = b'headroom_node_requests{node="latency",pool="unpooled",resource="pods"} %d.0\n' % number
    while True:
        body = exporter.gzipped().body
        write = _Write(written, time.monotonic(), _seconds_queued(exporter) - queued)
        if line in _up_to(body, b"# HELP headroom_node_daemon_requests"):
            return write


def measure_latency(plane: ControlPlane, load: Load) -> Figures:
    """Under churn: during the first placement pass, and then after it."""
    node: Object = {"kind": "Node", "apiVersion": "v1", "metadata": {"name": "latency"}}
    plane.create(node)
    phases: dict[str, dict[str, _Write]] = {"in_pass": {}, "after_pass": {}}
    with load.churn(), _arrivals(plane, "latency") as arrivals, our_exporter(plane.kubeconfig()) as exporter:
        exporter.wait_for(exporter.ready, seconds=900)
        number = 0
        for phase, writes in phases.items():
            if phase == "after_pass":
                exporter.wait_for(lambda: has_passed(exporter), seconds=900, every=1)
            exporter.gzipped()
            exporter.gzipped()  # It catches up with what came during the first.
            for _ in range(_WRITES):
                number += 1
                writes[f"p{number}"] = _write_and_see(plane, exporter, number)
                time.sleep(0.05)
        time.sleep(1)
    plane.call("DELETE", "/api/v1/namespaces/default/pods?gracePeriodSeconds=0").json()
    plane.delete(node)
    figures: Figures = {}
    for phase, writes in phases.items():
        told = {name: min(max(arrivals[name], written), seen) for name, (written, seen, _) in writes.items()}
        for part, delays in (
            ("whole", [write.seen - write.answered for write in writes.values()]),
            ("server", [told[name] - write.answered for name, write in writes.items()]),
            ("ours", [write.seen - told[name] for name, write in writes.items()]),
            (
                "ours_less_queueing",
                [write.seen - told[name] - write.queued for name, write in writes.items()],
            ),
        ):
            percentiles = statistics.quantiles(delays, n=100, method="inclusive")
            figures |= {f"write_{phase}_{part}_p{n}_ms": percentiles[n - 1] * 1000 for n in (50, 99)}
    return figures


def measure_upheaval(plane: ControlPlane, load: Load) -> Figures:
    """In a process of its own, behind a relay that can cause the outage after which it relists."""
    with (
        Relay(plane.port) as relay,
        our_exporter(plane.kubeconfig_through(relay.port)) as exporter,
    ):
        exporter.wait_for(exporter.ready, seconds=900)
        await_pass(exporter)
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
                # One write: after an outage, a cache that is behind etcd's version is not listed from.
                load.change_nodes(0)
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
