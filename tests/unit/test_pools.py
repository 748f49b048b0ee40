import pytest

from tests.objects import GI, node, pod, scrape_of, taint


def cpu_figures(*items):
    scrape = scrape_of(*items, shapes={"two": {"cpu": 2000}})
    losses = scrape.series("headroom_pool_free_after_loss", resource="cpu")
    return {
        "free": scrape.value("headroom_pool_free", resource="cpu"),
        "largest": scrape.value("headroom_pool_largest_free", resource="cpu"),
        "fits": scrape.value("headroom_pool_fits"),
        **{tags["domain"]: value for tags, value in losses},
    }


def test_node_and_zone_loss():
    nodes = node("a1", zone="a"), node("a2", zone="a"), node("b1", "16", zone="b"), node("c1", "4", zone="c")
    pods = pod("p", "a1", "7"), pod("q", "a2", "5"), pod("r", "b1", "6"), pod("s", "c1", "1")
    # Free: 1, 3, 10, 3. Without b1: 7 free for its 6. Without zone a: 13 free for its 12.
    assert cpu_figures(*nodes, *pods) == {"free": 17, "largest": 10, "fits": 7, "node": 1, "zone": 1}


def test_daemonset_and_mirror_pods_do_not_move():
    mirror = {"annotations": {"kubernetes.io/config.mirror": "x"}}
    pods = [pod(f"d-{on}", on, "2", daemon=True) for on in "ab"]
    pods += [pod(f"m-{on}", on, "1", meta=mirror) for on in "ab"]
    # Free: 1 and 5. Without a: 5 free for its 4. Without b: 1 free and nothing to move.
    assert cpu_figures(node("a"), node("b"), pod("p", "a", "4"), *pods)["node"] == 1


def test_a_cordoned_node_offers_nothing_but_its_pods_must_move():
    items = node("a"), node("b"), node("c", "32", unschedulable=True), pod("p", "c", "20")
    assert cpu_figures(*items) == {"free": 16, "largest": 8, "fits": 8, "node": -4}


def test_a_stray_taint_takes_one_node_out_and_a_common_one_dedicates_the_pool():
    common, stray = taint("gpu"), taint("broken", "NoExecute")
    items = (
        node("a", taints=[common]),
        node("b", taints=[taint("soft", "PreferNoSchedule"), common]),
        node("c", "64", taints=[stray, common]),
        node("not-ready-and-untainted", Ready="False"),
    )
    assert cpu_figures(*items) == {"free": 16, "largest": 8, "fits": 8, "node": 8}


def test_a_one_node_pool_cannot_lose_it_and_has_no_zone_figure():
    items = node("a", zone="a"), pod("p", "a", "3"), pod("d", "a", "1", daemon=True)
    assert cpu_figures(*items) == {"free": 4, "largest": 4, "fits": 2, "node": -3}


def test_an_overbooked_node_takes_nothing_from_the_others():
    assert cpu_figures(node("a"), node("b"), pod("p", "a", "11"))["free"] == 8


def test_a_pool_with_no_open_node():
    items = node("a", PIDPressure="True"), pod("p", "a", "1")
    assert cpu_figures(*items) == {"free": 0, "largest": 0, "fits": 0, "node": -1}


def test_fits_takes_the_scarcest_resource_on_each_node():
    shapes = {"plain": {"cpu": 1000, "memory": 4 * GI}, "gpu": {"a.io/gpu": 1}}
    items = (
        node("cpu", "2.5"),
        node("memory", memory="13Gi"),
        node("slots", has={"pods": "2"}),
        pod("p", "slots"),
    )
    scrape = scrape_of(*items, shapes=shapes)
    assert scrape.value("headroom_pool_fits", shape="plain") == 2 + 3 + 1
    assert scrape.value("headroom_pool_fits", shape="gpu") == 0


def pool_info(*items):
    return {labels.pop("pool"): labels for labels, _ in scrape_of(*items).series("headroom_pool_info")}


def test_a_start_up_taint_on_every_node_dedicates_nothing_and_leaves_no_room():
    items = [node(name, taints=[taint("node.cilium.io/agent-not-ready", "NoExecute")]) for name in "ab"]
    assert cpu_figures(*items)["fits"] == 0
    assert pool_info(*items)["unpooled"]["dedicated"] == "false"


def test_a_taint_on_most_nodes_dedicates_the_pool_whatever_its_value():
    tainted = [node(name, taints=[taint("gpu") | {"value": name}]) for name in "ab"]
    assert cpu_figures(*tainted, node("c"))["free"] == 24
    assert pool_info(*tainted, node("c"))["unpooled"]["dedicated"] == "true"
    assert cpu_figures(*tainted, node("c"), node("d"))["free"] == 16
    assert pool_info(*tainted, node("c"), node("d"))["unpooled"]["dedicated"] == "false"


def test_pool_info():
    windows = {"kubernetes.io/os": "windows"}
    assert pool_info(
        node("a", pool="mixed"),
        node("b", pool="mixed", labels=windows),
        node("c", labels=windows),
        node("d", labels={"agentpool": "down"}, taints=[taint("gpu")], Ready="False"),
    ) == {
        "mixed": {"os": "linux", "dedicated": "false", "autoscaler": "karpenter"},
        "windows": {"os": "windows", "dedicated": "false", "autoscaler": ""},
        "down": {"os": "linux", "dedicated": "true", "autoscaler": ""},
    }


@pytest.mark.parametrize("labels", [{"kubernetes.io/os": "windows"}, {"type": "virtual-kubelet"}])
def test_a_node_of_another_sort_adds_nothing_to_a_linux_pool(labels):
    items = node("a", pool="p"), node("b", pool="p"), node("other", "1000", pool="p", labels=labels)
    assert cpu_figures(*items) == {"free": 16, "largest": 8, "fits": 8, "node": 8}


def test_fargate_offers_no_room_and_has_no_loss_figures():
    items = [node(name, zone=name, labels={"eks.amazonaws.com/compute-type": "fargate"}) for name in "ab"]
    assert cpu_figures(*items, pod("p", "a")) == {"free": 0, "largest": 0, "fits": 0}


def test_placeholders_yield_their_room_and_need_no_new_home():
    pods = [pod(f"app-{on}", on, "2") for on in "ab"] + [
        pod(f"hold-{on}", on, "6", priority=-1) for on in "ab"
    ]
    assert cpu_figures(node("a"), node("b"), *pods) == {"free": 0, "largest": 0, "fits": 6, "node": 4}


@pytest.mark.parametrize(("priority", "fits"), [(0, 1), (-1, 4)])
def test_a_nominated_pod_holds_its_room_but_books_nothing(priority, fits):
    nominee = pod("p", None, "5", priority=priority, status={"nominatedNodeName": "a"})
    assert cpu_figures(node("a"), nominee) == {"free": 8, "largest": 8, "fits": fits, "node": 0}
