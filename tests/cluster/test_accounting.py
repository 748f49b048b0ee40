import json
import random
import time

import pytest

from testbed.binaries import NEWEST, OLDEST, binary
from testbed.control_plane import ADMIN, path_of
from testbed.processes import awaited, output
from testbed.scheduler import Scheduler
from tests.awkward import SEED, Churn, awkward_pod
from tests.faults import FaultProxy, answer
from tests.objects import (
    POD_CASES,
    as_list,
    case_objects,
    check_case,
    cluster_lines,
    conditions,
    headroom,
    ledger_of_files,
    node,
    pod,
    refusal,
    scrape_of,
    scrape_of_ledger,
    taint,
)


def test_worked_cases_by_watch_and_by_list(plane, serve):
    watching = serve("--kubeconfig", plane.kubeconfig())
    watching.synced()
    for case in POD_CASES:
        host, guest = case_objects(case)
        debug = guest["spec"].pop("ephemeralContainers", None)
        plane.create(host, guest)
        if debug:
            change = {"spec": {"ephemeralContainers": debug}}
            plane.call("PATCH", f"{path_of(guest)}/ephemeralcontainers", change).json()
    for exporter in (watching, serve("--kubeconfig", plane.kubeconfig())):
        for case in POD_CASES:
            exporter.until(lambda scrape, case=case: awaited()(check_case)(scrape, case) is None)


@pytest.mark.parametrize("version", [NEWEST, OLDEST])
def test_requests_equal_the_schedulers_cache(plane, serve, start):
    churn = Churn(plane, nodes=40, pods=300)
    scheduler, exporter = start(Scheduler(plane)), serve("--kubeconfig", plane.kubeconfig())
    for _ in range(3):

        @awaited()
        def agrees(scrape):
            assert scrape.requests() == scheduler.requests()
            return len(scrape.requests()) == 40

        exporter.until(agrees, seconds=20)
        for _ in range(200):
            churn.step()
    assert exporter.until(agrees).value("headroom_informer_relists_total", kind="pods") == 0


def test_files_read_the_same_as_the_cluster(plane, serve):
    rng = random.Random(SEED)
    items = [node(f"n{n}", pool="a", zone="abc"[n % 3]) for n in range(30)]
    items += [awkward_pod(rng, f"p{n}", f"n{n % 30}") for n in range(150)]
    plane.create(*items)
    exporter = serve("--kubeconfig", plane.kubeconfig())
    live = cluster_lines(exporter.until(lambda scrape: "stranded_pods" in scrape.text))  # Every kind is read.
    get = binary("kubectl"), "--kubeconfig", plane.kubeconfig({"token": ADMIN}), "get"
    for saved in (
        [output(*get, "nodes,pods", "-A", "-o", "json")],
        [output(*get, "nodes,pods", "-A", "-o", "yaml", "--show-managed-fields")],
        [output(*get, "--raw", f"/api/v1/{kind}") for kind in ("nodes", "pods")],
    ):
        assert cluster_lines(scrape_of_ledger(ledger_of_files(*saved))) == live
    assert cluster_lines(scrape_of(*items)) == live  # As typed, so our defaulting is the server's.
    for report in (["nodes"], ["describe", "n1"], ["fit", "cpu=1"]):
        from_file = headroom(*report, "-ojson", "--from-file=-", stdin=json.dumps(as_list(*items)).encode())
        from_server = headroom(*report, "-ojson", "--kubeconfig", plane.kubeconfig())
        assert json.loads(from_server.stdout) == json.loads(from_file.stdout)


def test_describe_fetches_one_nodes_pods(plane, start):
    plane.create(node("worker-1"), node("worker-2"), pod("here", "worker-1"), pod("there", "worker-2"))
    proxy = start(FaultProxy(plane))
    shown = headroom("describe", "worker-1", "--kubeconfig", proxy.kubeconfig()).stdout
    assert ("default/here" in shown, "default/there" in shown) == (True, False)
    assert "did you mean worker-" in refusal("describe", "worker,=3", "--kubeconfig", proxy.kubeconfig())
    request = proxy.seen("list")[0]
    assert request.query["fieldSelector"].endswith(",spec.nodeName=worker-1")
    assert all("spec.nodeName=" in seen.query["fieldSelector"] for seen in proxy.seen("list"))


def test_the_resize_rule_follows_a_server_upgrade(plane, serve, start):
    allocated = {"containerStatuses": [{"name": "app", "allocatedResources": {"cpu": "2"}}]}
    plane.create(node("n"), pod("p", "n", "1", status=allocated))
    proxy = start(FaultProxy(plane))
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--watch-timeout=2")
    assert exporter.synced().requests()["n"]["cpu"] == 1
    proxy.inject(answer(200, b'{"gitVersion": "v1.37.0"}', "application/json"), "version")
    exporter.until(lambda scrape: scrape.requests()["n"]["cpu"] == 2)
    proxy.heal()
    proxy.inject(answer(403), "version")  # Then the kubelets decide.
    exporter.until(lambda scrape: scrape.up and scrape.requests()["n"]["cpu"] == 1)
    assert len(proxy.seen("list")) == 1


@pytest.mark.parametrize(("pressure", "expected"), [(False, 10), (True, 6)])
def test_the_scheduler_binds_exactly_what_fits(plane, serve, start, pressure, expected):
    pressed = node("pressed")
    plane.create(pressed, node("cpu", "7"), node("memory", memory="9Gi"), node("slots", has={"pods": "3"}))
    plane.create(node("cordoned", unschedulable=True), node("tainted", taints=[taint("stray")]))
    plane.create(pod("on-cpu", "cpu", "1001m"), pod("on-slots", "slots"))
    exporter = serve("--kubeconfig", plane.kubeconfig(), "--shape=s:cpu=2,memory=4Gi")
    assert exporter.synced().value("headroom_pool_fits") == 10
    if pressure:
        plane.patch(pressed, {"status": {"conditions": conditions(PIDPressure="True")}})
        plane.patch(pressed, {"spec": {"taints": [taint("node.kubernetes.io/pid-pressure")]}})
    exporter.until(lambda scrape: scrape.value("headroom_pool_fits") == expected)
    scheduler = start(Scheduler(plane))
    scheduler.wait_for(scheduler.ready)
    plane.create(*(pod(f"new{n}", None, "2", memory="4Gi") for n in range(expected + 1)))
    scrape = exporter.until(
        lambda seen: (
            [value for _, value in seen.series("headroom_pending_requests", resource="pods")] == [1, 0, 0, 0]
            and seen.value("headroom_informer_objects", kind="pods") == expected + 3
        )
    )
    assert scrape.value("headroom_pool_fits") == 0
    pods = plane.call("GET", "/api/v1/pods").json()["items"]
    assert (
        sum("nodeName" in seen["spec"] for seen in pods if seen["metadata"]["name"].startswith("new"))
        == expected
    )


def test_the_scheduler_binds_what_fits_beside_placeholders_and_a_nominated_pod(plane, start):
    plane.create(node("a", "4"), node("b", "4"), node("c", "8"))
    for on in "ab":
        plane.create(pod(f"app-{on}", on, "1"))
        plane.create(pod(f"hold-{on}", on, "3", priority=-1000, terminationGracePeriodSeconds=0))
    # Its victim never ends, as no kubelet runs here, so it stays nominated.
    plane.create(pod("victim", "c", "3", terminationGracePeriodSeconds=3600))
    scheduler = start(Scheduler(plane))
    nominee = pod("nominee", None, "6", priority=1000)
    plane.create(nominee)
    scheduler.wait_for(lambda: plane.call("GET", path_of(nominee)).json()["status"].get("nominatedNodeName"))
    fits = json.loads(headroom("fit", "cpu=1", "-ojson", "--kubeconfig", plane.kubeconfig()).stdout)["fits"]
    assert fits == 6
    plane.create(*(pod(f"new{n}", None, "1") for n in range(fits + 2)))

    def bound():
        pods = plane.call("GET", "/api/v1/pods").json()["items"]
        return sum("nodeName" in item["spec"] for item in pods if item["metadata"]["name"].startswith("new"))

    scheduler.wait_for(lambda: bound() >= fits)
    time.sleep(3)  # Longer than the scheduler's first back-offs.
    assert bound() == fits
