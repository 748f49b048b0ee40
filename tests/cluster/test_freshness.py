"""While `headroom_up` is 1, no figure is more than 1.5 watch timeouts old, and a sound cluster stays up."""

import time

from testbed.link import Link
from testbed.processes import ROOT
from testbed.prometheus import Prometheus, job
from tests.clock import ClockPod
from tests.faults import FaultProxy, buffered
from tests.objects import cluster_lines, node, refusal


def for_seconds(seconds, every=0.2):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(every)


def test_a_server_that_has_lost_etcd_is_never_believed_and_pages(severable, serve, start):
    plane, etcd = severable
    clock = ClockPod(plane, watch_timeout=4)
    options = "--kubeconfig", plane.kubeconfig(), "--watch-timeout=4", "--max-staleness=10"
    exporter = serve(*options)
    exporter.synced()
    prometheus = start(Prometheus([job([exporter.address])], rules=[ROOT / "deploy/prometheus/rules.yaml"]))
    prometheus.wait_for(lambda: prometheus.values("headroom_up") == [1])
    etcd.cut()
    clock.tick()
    latecomer = serve(*options)
    assert "can it reach etcd?" in refusal("fit", "cpu=1", "--count=1", "--kubeconfig", plane.kubeconfig())

    def paging():
        clock.checked_scrape(exporter)
        assert not latecomer.scrape().up
        return prometheus.values('ALERTS{alertname="HeadroomBlind", alertstate="firing"}') == [1]

    prometheus.wait_for(paging, seconds=220, every=1)
    for _ in for_seconds(20, every=1):
        assert paging()
        assert not cluster_lines(exporter.scrape())
    etcd.mend()
    for process in (exporter, latecomer):
        process.wait_for(lambda process=process: clock.checked_scrape(process).up, seconds=240)


def test_a_watch_that_falls_behind_is_flagged_and_recovers(plane, serve, start):
    clock = ClockPod(plane, watch_timeout=4, padding=50_000)
    link = start(Link(plane.port))
    exporter = serve("--kubeconfig", plane.kubeconfig_through(link.port), "--watch-timeout=4")
    exporter.synced()
    link.rate = 200_000
    for _ in for_seconds(14, every=0.03):
        clock.tick()
        scrape = clock.checked_scrape(exporter)
    assert not scrape.up
    link.mend()
    exporter.wait_for(lambda: clock.checked_scrape(exporter).up)


def test_a_buffering_proxy_earns_no_contact_that_it_did_not_give(plane, serve, start):
    clock = ClockPod(plane, watch_timeout=8)
    proxy = start(FaultProxy(plane))
    proxy.inject(buffered, "watch")
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=8")
    exporter.synced()
    for _ in for_seconds(12):
        clock.tick()
        scrape = clock.checked_scrape(exporter)
    assert scrape.value("headroom_node_requests", resource="memory") > clock.stamps[0]


def test_balancers_that_end_idle_connections_go_unnoticed(plane, serve, start):
    plane.create(node("n"))
    exporters = []
    for idle_seconds, silently in ((20, False), (20, True), (5, False)):
        link = start(Link(plane.port, idle_seconds=idle_seconds, silently=silently))
        exporters.append(serve("--kubeconfig", plane.kubeconfig_through(link.port)))
        exporters[-1].synced()
    for _ in for_seconds(90, every=0.3):
        assert [exporter.scrape().up for exporter in exporters] == [True] * 3
    for exporter in exporters:
        assert not any(value for _, value in exporter.scrape().series("headroom_informer_relists_total"))
        assert "level=warn" not in exporter.log
