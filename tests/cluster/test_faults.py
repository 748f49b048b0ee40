"""In every test, each scrape shows a state that the cluster really had or shows none, and ends right."""

import asyncio
import shutil
import socket
import sys
import time
from itertools import pairwise

import aiohttp
import pytest

from exporter.api import schema_pb2 as pb
from testbed.binaries import NEWEST, OLDEST
from testbed.control_plane import NOBODY, ControlPlane, etcd_write, write_kubeconfig
from testbed.headroom import Scrape
from testbed.processes import eventually
from testbed.web import fetch
from tests.faults import BROKEN, EXPIRED, FaultProxy, answer, cut, frame
from tests.objects import cluster_lines, conditions, container, node, pod

pytestmark = pytest.mark.parametrize("version", [NEWEST, OLDEST])

# Each pod asks for a power of two, so a total tells exactly which pods are in it.
PODS = [pod(f"p{n}", "n", str(2**n)) for n in range(5)]
BEFORE, HALFWAY, AFTER = 15, 14, 30


def populate(plane):
    plane.create(node("n"), *PODS[:4])


def change(plane):
    plane.delete(PODS[0])
    plane.create(PODS[4])


def errors(scrape, reason, kind="pods"):
    return scrape.value("headroom_informer_errors_total", kind=kind, reason=reason)


def relists(scrape):
    return scrape.value("headroom_informer_relists_total", kind="pods")


def follow(exporter, check, allowed=(BEFORE, HALFWAY, AFTER)):
    def sound(scrape):
        cpu = scrape.value("headroom_node_requests", resource="cpu")
        if cpu not in allowed and (cpu is not None or scrape.up):
            pytest.fail(f"the cluster never had {cpu} cores requested")
        return check(scrape, cpu)

    return exporter.until(sound)


def ends_at(exporter, total):
    return follow(exporter, lambda scrape, cpu: scrape.up and cpu == total)


def is_blind(exporter):
    scrape = exporter.scrape()
    statuses = [fetch(f"{exporter.url}/{path}").status for path in ("healthz", "readyz", "metrics")]
    return not scrape.up and not cluster_lines(scrape) and statuses == [200, 503, 200]


@pytest.fixture
def proxy(plane, start):
    populate(plane)
    return start(FaultProxy(plane))


@pytest.fixture
def watching(proxy, serve):
    exporter = serve("--kubeconfig", proxy.kubeconfig())
    ends_at(exporter, BEFORE)
    eventually(lambda: len(proxy.seen("watch")) > 1 and len(proxy.seen("watch", "nodes")) > 1)  # Long ones.
    return exporter


def test_down_at_start_then_killed_and_restarted(own_plane, serve):
    populate(own_plane)
    own_plane.server.kill()
    exporter = serve("--kubeconfig", own_plane.kubeconfig(), "--max-staleness=3")
    follow(exporter, lambda scrape, _: errors(scrape, "connection"))
    assert is_blind(exporter)
    own_plane.start_server()
    ends_at(exporter, BEFORE)
    own_plane.server.kill()
    follow(exporter, lambda scrape, cpu: not scrape.up and cpu is None)
    assert is_blind(exporter)
    own_plane.transact([etcd_write(PODS[0], delete=True), etcd_write(PODS[4])])
    own_plane.start_server()
    ends_at(exporter, AFTER)


def test_no_node_series_before_both_lists_are_whole(proxy, serve):
    proxy.inject(cut(900, hang=True), "list", "pods")
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2")
    exporter.until(lambda scrape: scrape.value("headroom_informer_up", kind="nodes"))
    assert is_blind(exporter)
    follow(exporter, lambda scrape, _: errors(scrape, "timeout"))
    assert is_blind(exporter)
    proxy.heal()
    ends_at(exporter, BEFORE)


def test_a_dropped_watch_resumes_without_a_relist(plane, proxy, watching):
    proxy.drop()
    change(plane)
    assert relists(ends_at(watching, AFTER)) == 0


def test_a_silent_connection_is_noticed_and_series_are_then_withheld(plane, proxy, serve):
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2", "--max-staleness=7")
    ends_at(exporter, BEFORE)
    proxy.frozen = True
    change(plane)
    time.sleep(1.5 * 2)
    scrape = exporter.scrape()
    assert (scrape.up, scrape.requests()["n"]["cpu"], exporter.ready()) == (False, BEFORE, True)
    time.sleep(7 - 1.5 * 2)
    assert is_blind(exporter)
    proxy.heal()
    assert errors(ends_at(exporter, AFTER), "timeout")


def test_silence_during_the_tls_handshake(version, serve, start, tmp_path):
    port = start(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    kubeconfig = write_kubeconfig(tmp_path / "config", {"server": f"https://127.0.0.1:{port}"}, {})
    exporter = serve("--kubeconfig", kubeconfig, "--watch-timeout=2")
    exporter.until(lambda scrape: errors(scrape, "timeout") >= 2)
    assert is_blind(exporter)


@pytest.mark.parametrize("seconds", [1, 2])
def test_a_quiet_cluster_stays_up_and_is_listed_once(proxy, serve, seconds):
    exporter = serve("--kubeconfig", proxy.kubeconfig(), f"--watch-timeout={seconds}", "--max-staleness=1")
    ends_at(exporter, BEFORE)
    while len(proxy.seen("watch")) < 4:
        scrape = exporter.scrape()
        assert scrape.up
        assert scrape.requests()["n"]["cpu"] == BEFORE
        time.sleep(0.1)
    assert len(proxy.seen("list")) == len(proxy.seen("list", "nodes")) == 1


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_watch_and_then_a_broken_relist(plane, proxy, serve, name):
    fault, reason = BROKEN[name]
    proxy.inject(fault, "watch", "pods", times=1)
    proxy.inject(EXPIRED, "watch", "pods", times=1)
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2")
    eventually(lambda: proxy.seen("watch"))
    proxy.inject(fault, "list", "pods", times=1)
    change(plane)
    scrape = follow(exporter, lambda seen, cpu: seen.up and cpu == AFTER and relists(seen))
    assert errors(scrape, reason) >= 2
    assert all(line.startswith("time=") for line in exporter.log.splitlines())


def test_410_as_an_event_relists_no_older_than_what_was_seen(plane, proxy, watching):
    proxy.inject(EXPIRED, "watch", "pods", times=1)
    proxy.drop()
    change(plane)
    assert relists(ends_at(watching, AFTER)) == 1
    query = proxy.seen("list")[1].query
    assert query["resourceVersionMatch"] == "NotOlderThan"
    assert int(query["resourceVersion"]) >= int(proxy.seen("watch")[0].query["resourceVersion"])


def test_429_waits_as_told_and_resumes(plane, proxy, watching):
    before = len(proxy.seen("watch"))
    proxy.inject(answer(429, Retry_After=3), "watch", "pods", times=1)
    proxy.drop()
    change(plane)
    assert relists(ends_at(watching, AFTER)) == 0
    throttled, resumed = proxy.seen("watch")[before : before + 2]
    assert resumed.at - throttled.at >= 3
    assert resumed.query["resourceVersion"] == throttled.query["resourceVersion"]


@pytest.mark.parametrize("body", [b"", frame("BOOKMARK", pb.Pod(metadata={"resourceVersion": "1"}))], ids=len)
def test_watches_that_close_at_once_back_off(plane, proxy, watching, body):
    proxy.inject(answer(200, body), "watch", "pods")
    before = len(proxy.seen("watch"))
    proxy.drop()
    eventually(lambda: len(proxy.seen("watch")) >= before + 4)
    assert not watching.scrape().up
    gaps = [
        later.at - earlier.at for earlier, later in pairwise(proxy.seen("watch")[before + 1 : before + 4])
    ]
    assert all(gap >= least for gap, least in zip(gaps, (0.4, 0.8), strict=True))
    proxy.heal()
    change(plane)
    ends_at(watching, AFTER)


def test_a_lagging_server_cannot_turn_time_back(plane, proxy, watching):
    headers = {"Authorization": f"Bearer {proxy.token}", "Accept": "application/vnd.kubernetes.protobuf"}
    old = fetch(f"{plane.url}/api/v1/pods", headers=headers, tls=plane.tls).body
    change(plane)
    ends_at(watching, AFTER)
    proxy.inject(EXPIRED, "watch", "pods", times=1)
    proxy.inject(answer(200, old), "list", "pods", times=1)
    proxy.drop()
    follow(watching, lambda scrape, _: scrape.up and relists(scrape), allowed=[AFTER])
    assert "resourceVersion" not in proxy.seen("list")[-1].query


def test_a_cache_that_has_not_caught_up_after_an_outage_is_not_believed(plane, proxy, watching, serve):
    headers = {"Authorization": f"Bearer {proxy.token}", "Accept": "application/vnd.kubernetes.protobuf"}
    old = fetch(f"{plane.url}/api/v1/pods", headers=headers, tls=plane.tls).body

    async def stale_cache(proxy, request, writer):
        from_cache = "resourceVersion" in request.query
        await (answer(200, old) if from_cache else FaultProxy.forward)(proxy, request, writer)

    proxy.inject(answer(504), "probe", "pods")
    proxy.drop()
    latecomer = serve("--kubeconfig", proxy.kubeconfig())
    for exporter in (watching, latecomer):
        follow(exporter, lambda scrape, _: errors(scrape, "server") >= 2)
    change(plane)
    proxy.inject(stale_cache, "list", "pods")
    del proxy.faults[0]
    for exporter in (watching, latecomer):
        follow(exporter, lambda scrape, _: scrape.up)
    limits = [seen.query.get("limit", "whole") for seen in proxy.seen("list")[1:]]
    assert sorted(limits) == ["500", "500", "whole", "whole"]  # Each asks the cache, and then etcd.
    assert [exporter.scrape().requests()["n"]["cpu"] for exporter in (watching, latecomer)] == [AFTER] * 2


@pytest.mark.parametrize("name", ["no answer", "502 in HTML"])
def test_a_version_that_the_server_cannot_reach_is_given_up(proxy, serve, name):
    async def refuse_versions(proxy, request, writer):
        versioned = "resourceVersionMatch" in request.query
        await (BROKEN[name][0] if versioned else FaultProxy.forward)(proxy, request, writer)

    proxy.inject(refuse_versions, "list", "pods")
    proxy.inject(EXPIRED, "watch", "pods", times=1)
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2")
    assert relists(follow(exporter, lambda scrape, _: scrape.up and relists(scrape))) == 1


def test_a_paged_list_starts_again_when_its_token_expires(plane, proxy, serve):
    async def small_pages(proxy, request, writer):
        await proxy.forward(request._replace(target=request.target.replace("limit=500", "limit=3")), writer)

    for fault, times in ((answer(410), 1), (small_pages, 1), (answer(410), 1), (small_pages, None)):
        proxy.inject(fault, "list", "pods", times)
    ends_at(serve("--kubeconfig", proxy.kubeconfig()), BEFORE)
    assert ["continue" in seen.query for seen in proxy.seen("list")] == [False, False, True, False, True]


def test_etcd_restored_with_no_visible_outage(own_plane, version, serve, start):
    populate(own_plane)
    own_plane.stop()
    restored = start(ControlPlane(version))
    shutil.copytree(own_plane.data, restored.data)
    own_plane.start()
    restored.start()
    proxy = start(FaultProxy(own_plane))
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2")
    for number in range(100):
        own_plane.patch(PODS[1], {"metadata": {"labels": {"step": str(number)}}})
    change(own_plane)
    ends_at(exporter, AFTER)
    proxy.plane = restored  # Each watch ends cleanly, and the next would be silent for ever.
    assert errors(ends_at(exporter, BEFORE), "rollback") == 1


def test_etcd_restored_and_already_past_our_version(own_plane, serve, start):
    populate(own_plane)
    own_plane.stop()
    shutil.copytree(own_plane.data, own_plane.folder / "backup")
    own_plane.start()
    proxy = start(FaultProxy(own_plane))
    exporter = serve("--kubeconfig", proxy.kubeconfig())
    change(own_plane)
    ends_at(exporter, AFTER)
    proxy.refusing = True
    own_plane.stop()
    own_plane.data = own_plane.folder / "backup"
    own_plane.start()
    for number in range(100):
        own_plane.patch(PODS[1], {"metadata": {"labels": {"step": str(number)}}})
    proxy.refusing = False
    ends_at(exporter, BEFORE)


def test_missing_rbac_is_named_once_and_heals(plane, serve):
    populate(plane)
    plane.grant("nobody", [])
    exporter = serve("--kubeconfig", plane.kubeconfig({"token": NOBODY}))
    follow(exporter, lambda scrape, _: errors(scrape, "forbidden") >= 2)
    assert is_blind(exporter)
    assert [exporter.log.count(f"grant list on {kind}") for kind in ("nodes", "pods")] == [1, 1]
    plane.grant("nobody", ["list"])
    exporter.wait_for(lambda: "grant watch on pods" in exporter.log)
    assert not exporter.scrape().up
    plane.grant("nobody", ["list", "watch"])
    change(plane)
    ends_at(exporter, AFTER)


def test_a_name_that_comes_back_with_a_new_uid_and_no_delete(plane, watching):
    plane.transact([etcd_write(pod("p0", "n", "16", meta={"uid": "new"}))])
    assert ends_at(watching, AFTER).value("headroom_node_requests", resource="pods") == 4


def test_odd_objects_spoil_nothing(plane, serve):
    odd = node("odd", "1e400", has={"a.io/x": "+1k"}, Ready="maybe")
    odd["status"]["conditions"] += [
        *conditions(),
        {"type": "", "status": ""},
        {"type": "é" * 10**5, "status": "True"},
    ]
    huge = container("app", {"cpu": "1e400", "memory": "1500m"}, env=[{"name": "A", "value": "x" * 2**20}])
    negative = {"containerStatuses": [{"name": "app", "allocatedResources": {"cpu": "-1"}, "resources": {}}]}
    watching = serve("--kubeconfig", plane.kubeconfig())
    watching.synced()
    plane.create(odd, *(pod(name, "odd", containers=[huge], status=negative) for name in "ab"))
    for exporter in (watching, serve("--kubeconfig", plane.kubeconfig())):
        totals = {"odd": {"cpu": 2 * (2**63 - 1) / 1000, "memory": 4, "pods": 2}}
        scrape = exporter.until(lambda seen, totals=totals: seen.requests() == totals)
        assert scrape.value("headroom_node_allocatable", resource="a.io/x") == 1000
        assert scrape.value("headroom_node_condition", condition="Ready", status="unknown") == 1
        assert not any(value for _, value in scrape.series("headroom_informer_errors_total"))


def test_an_informer_that_dies_takes_the_process_with_it(plane, serve):
    bug = "from exporter.live.store import Store; Store.apply = None; import exporter.__main__"
    exporter = serve("--kubeconfig", plane.kubeconfig(), command=[sys.executable, "-c", bug])
    exporter.synced()
    populate(plane)
    assert exporter.popen.wait(30) == 1
    assert "an internal fault" in exporter.log


async def test_50_scrapers_and_stalled_readers_do_not_hold_up_the_watch(plane, watching, start):
    for _ in range(20):
        stalled = start(socket.create_connection(("127.0.0.1", watching.port)))
        stalled.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n" * 200)

    async def scraper(session):
        while True:
            async with session.get(f"{watching.url}/metrics") as response:
                cpu = Scrape(await response.text()).requests()["n"]["cpu"]
            assert cpu in (BEFORE, HALFWAY, AFTER)
            if cpu == AFTER:
                return

    async with asyncio.timeout(60), aiohttp.ClientSession() as session:
        await asyncio.gather(*(scraper(session) for _ in range(50)), asyncio.to_thread(change, plane))
