import pytest

from tests.objects import GI, answer_to, container, headroom, node, owned, pod, scrape_of

CLUSTER = [
    node("swap", pool="a", labels={"disk": "ssd"}, info={"swap": {"capacity": 8 * GI}}),
    node("none", pool="a"),
    node("old", "16", pool="b", info={"kubeletVersion": "v1.30.0"}),
    *(
        owned(pod(f"web-{on}", on, "1", memory="4Gi", limits={"memory": "8Gi"}), name="web")
        for on in ("swap", "none", "old")
    ),
    *(pod(f"agent-{on}", on, memory="1Gi", daemon=True) for on in ("swap", "none")),
    owned(
        pod(
            "db-0",
            "old",
            containers=[container("db", None, {"cpu": "4", "memory": "1Gi"})],
            meta={"namespace": "data"},
        ),
        "StatefulSet",
        "db",
    ),
    owned(pod("web-pending", None, "9"), name="web"),
]


def test_a_workloads_figures():
    (web,) = answer_to("workloads", "--mixed-swap", cluster=CLUSTER)["workloads"]
    assert web == {
        "kind": "ReplicaSet",
        "namespace": "default",
        "name": "web",
        "pods": 3,
        "qos": "Burstable",
        "requests": {"cpu": 3, "memory": 12 * GI},
        "limits": {"cpu": None, "memory": 24 * GI, "ephemeral-storage": None},
        "unbounded": {"cpu": ["app"], "ephemeral-storage": ["app"]},
        "swap": {"eligible": 3, "onSwap": 1, "offSwap": 1, "unknown": 1},
    }


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("", "db d web"),
        ("--sort memory", "web d db"),
        ("--sort pods", "web d db"),
        ("--unbounded", "d web"),
        ("-n data", "db"),
        ("--pool b", "db web"),
        ("-l disk=ssd", "d web"),
        ("-l disk=ssd --mixed-swap", ""),
    ],
)
def test_choosing_and_sorting(options, names):
    assert [
        item["name"] for item in answer_to("workloads", *options.split(), cluster=CLUSTER)["workloads"]
    ] == names.split()


def test_each_namespaces_share_of_each_pool():
    shares = answer_to("workloads", "--by=namespace", "--sort=cpu", cluster=CLUSTER)["namespaces"]
    assert [(item["pool"], item["namespace"], item["pods"], item["share"]["cpu"]) for item in shares] == [
        ("a", "default", 4, 2.2 / 16),
        ("b", "data", 1, 4 / 16),
        ("b", "default", 1, 1 / 16),
    ]


def test_the_metrics():
    scrape = scrape_of(*CLUSTER)
    assert scrape.value("headroom_namespace_requests", namespace="default", pool="a", resource="cpu") == 2.2
    assert {
        tags["namespace"]: count for tags, count in scrape.series("headroom_namespace_mixed_swap_workloads")
    } == {"default": 1, "data": 0}
    of_node = {"node": "swap", "resource": "cpu"}
    assert [
        scrape.value(f"headroom_node_{name}", **of_node)
        for name in ("unbounded_pods", "daemon_unbounded_pods")
    ] == [2, 1]


def test_describe_gives_each_pods_swap_allowance():
    assert [
        (item["name"], item["swapAllowanceBytes"])
        for item in answer_to("describe", "swap", cluster=CLUSTER)["pods"]
    ] == [
        ("agent-swap", GI / 4),
        ("web-swap", GI),
    ]


def test_pid_pressure_goes_by_priority_alone():
    cluster = (
        node("n", PIDPressure="True"),
        pod("a", "n", priority=5),
        pod("b", "n", limits={"cpu": "1", "memory": "1Gi"}),
    )
    assert [item["name"] for item in answer_to("describe", "n", cluster=cluster)["pods"]] == ["b", "a"]


def test_wide_adds_the_nodes_facts():
    assert "eu-west-1b  g5.12xlarge  v1.32.9" in headroom("nodes", "--demo", "-owide").stdout
