import json

import pytest

from benchmarks.fleet import Fleet
from benchmarks.load import preload
from testbed.binaries import binary
from testbed.control_plane import ControlPlane
from testbed.link import Link
from testbed.processes import output
from tests.faults import FaultProxy
from tests.objects import headroom

NODES = 100  # Some 15 MB as protobuf.


@pytest.fixture(scope="module")
def hasty():
    """A server that cuts answers off after 8 seconds, not 60."""
    with ControlPlane() as plane:
        plane.server_flags["request-timeout"] = "8s"
        plane.start_etcd()
        preload(plane, Fleet(NODES, 1, distinct=False).objects())
        plane.start_server()
        yield plane


def pods_reported(kubeconfig):
    done = headroom("nodes", "-ojson", "--kubeconfig", kubeconfig)
    assert done.returncode == 0, done.stderr
    return sum(pool["resources"]["pods"]["requests"] for pool in json.loads(done.stdout)["pools"])


def test_a_report_pulls_no_more_than_kubectl_and_honours_disable_compression(hasty, start):
    ours, plain, theirs = (start(Link(hasty.port)) for _ in range(3))
    assert pods_reported(hasty.kubeconfig_through(ours.port)) == 30 * NODES
    assert pods_reported(hasty.kubeconfig_through(plain.port, {"disable-compression": True})) == 30 * NODES
    output(
        binary("kubectl"),
        "--kubeconfig",
        hasty.kubeconfig_through(theirs.port),
        "get",
        "nodes,pods",
        "-A",
        "-ojson",
    )
    assert ours.received <= theirs.received < plain.received / 3


def test_a_list_that_the_server_cuts_off_is_read_in_pages(hasty, start):
    link = start(Link(hasty.port, rate=800_000))
    assert pods_reported(hasty.kubeconfig_through(link.port, {"disable-compression": True})) == 30 * NODES


def test_serve_turns_to_compression_on_a_slow_link(hasty, serve, start):
    link = start(Link(hasty.port, rate=800_000))
    scrape = serve("--kubeconfig", hasty.kubeconfig_through(link.port)).synced()
    assert scrape.value("headroom_informer_objects", kind="pods") == 30 * NODES
    assert link.received < 7e6
    assert not any(value for _, value in scrape.series("headroom_informer_errors_total"))


def test_serve_lists_once_on_a_fast_link(hasty, serve, start):
    proxy = start(FaultProxy(hasty))
    serve("--kubeconfig", proxy.kubeconfig()).synced()
    assert [request.query["resourceVersion"] for request in proxy.seen("list")] == ["0"]
