from tests.objects import GI, node, pod, scrape_of, taint


def cpu_figures(*items):
    scrape = scrape_of(*items, shapes={"two": {"cpu": 2000}})
    losses = scrape.series("headroom_pool_free_after_loss", resource="cpu")
    return {
        "free": scrape.value("headroom_pool_free", resource="cpu"),
        "largest": scrape.value("headroom_pool_largest_free", resource="cpu"),
        "fits": scrape.value("headroom_pool_fits"),
        **{own["domain"]: value for own, value in losses},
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
