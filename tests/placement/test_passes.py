import gc
import json

from exporter.accounting.nodes import Labelling
from exporter.api.kinds import KINDS
from exporter.metrics.passes import _strand_everything
from exporter.placement.steps import finish
from exporter.saved.loading import load_demo
from testbed.control_plane import MINIMAL
from tests.faults import FaultProxy, answer
from tests.objects import headroom, node, owned, pod

CLAIMING = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]}


def stranded(scrape, metric="node", **labels):
    found = scrape.series(f"headroom_{metric}_stranded_pods", **labels)
    return {(tags[metric], tags["reason"]): pods for tags, pods in found if pods}


def test_the_metrics_agree_with_the_commands(serve):
    scrape = serve("--demo").until(stranded)
    for pool in json.loads(headroom("nodes", "--demo", "-ojson").stdout)["pools"]:
        for listed in pool["nodes"]:
            series = scrape.series("headroom_node_stranded_pods", node=listed["name"], pool=pool["name"])
            assert {tags["reason"]: pods for tags, pods in series} == listed["stranded"]
    pods = json.loads(headroom("can-drain", "--zone=eu-west-1c", "--demo", "-ojson").stdout)["pods"]
    for reason in ("room", "rules", "uncertain"):
        series = scrape.series("headroom_zone_stranded_pods", zone="eu-west-1c", reason=reason)
        assert sum(count for _, count in series) == sum(item["outcome"] == reason for item in pods) > 0


def test_passes_follow_the_cluster_and_are_withheld_while_blind(plane, serve, start):
    nodes = [node(name, "4", zone=name) for name in "abc"]
    plane.create(*nodes, owned(pod("p", "a", "3")), owned(pod("q", "b", "2")))
    proxy = start(FaultProxy(plane))
    options = "--placement-interval=1", "--watch-timeout=2", "--max-staleness=1"
    exporter = serve("--kubeconfig", proxy.kubeconfig(), *options)
    first = exporter.until(lambda scrape: scrape.series("headroom_node_stranded_pods"))
    assert stranded(first) == stranded(first, "zone") == {}
    plane.delete(nodes[2])
    later = exporter.until(stranded)
    assert stranded(later) == stranded(later, "zone") == {("a", "room"): 1, ("b", "room"): 1}
    assert 'node="c"' not in later.text
    stamp = "headroom_placement_timestamp_seconds"
    assert later.value(stamp) >= first.value(stamp) + 1
    proxy.inject(answer(503))
    assert "stranded_pods" not in exporter.until(lambda scrape: not scrape.requests()).text


def test_with_only_nodes_and_pods_to_read_it_still_runs(plane, serve):
    plane.create(node("a"), node("b"), owned(pod("p", "a", **CLAIMING)), owned(pod("q", "b")))
    exporter = serve("--kubeconfig", plane.kubeconfig({"token": MINIMAL}))
    scrape = exporter.until(stranded)
    assert (scrape.up, stranded(scrape)) == (True, {("a", "uncertain"): 1})
    assert scrape.value("headroom_informer_up", kind="persistentvolumes") == 0
    assert "level=warn" not in exporter.log


def test_an_interval_of_zero_means_no_passes_and_no_watches_for_them(plane, serve, start):
    plane.create(node("a"))
    proxy = start(FaultProxy(plane))
    exporter = serve("--kubeconfig", proxy.kubeconfig(), "--placement-interval=0")
    exporter.wait_for(lambda: len(proxy.seen("watch")) > 1)
    assert "stranded_pods" not in exporter.synced().text
    assert not {"namespaces", "persistentvolumes", "csinodes"} & {
        request.resource for request in proxy.requests
    }


def test_a_pass_leaves_nothing_for_the_rare_full_collection():
    statement = load_demo(KINDS, Labelling()).statement()
    finish(_strand_everything(statement))  # Whatever it imports is there now.
    gc.collect()
    gc.disable()
    try:
        finish(_strand_everything(statement))
        assert gc.collect() == 0
    finally:
        gc.enable()
