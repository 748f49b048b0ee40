import pytest

from exporter.accounting.nodes import Labelling
from tests.objects import GI, node, pod, scrape_of, taint


@pytest.mark.parametrize(
    ("info", "swap"),
    [
        ({"swap": {"capacity": GI}}, GI),
        ({"swap": {"capacity": 0}, "kubeletVersion": "v1.30.0"}, 0),
        ({"swap": {}}, 0),
        ({"kubeletVersion": "v1.33.0+k3s1"}, 0),
        ({"kubeletVersion": "v1.32.9"}, None),
        ({"kubeletVersion": "virtual"}, None),
    ],
)
def test_swap_is_zero_only_where_the_kubelet_can_tell(info, swap):
    assert scrape_of(node("n", info=info)).value("headroom_node_swap_capacity_bytes") == swap


def test_conditions():
    odd = node("n")
    odd["status"]["conditions"] = [
        {"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"},
        {"type": "Ready", "status": "False"},
        {"type": "DiskPressure", "status": "maybe"},
        {"type": "KernelDeadlock", "status": "False"},
    ]
    scrape = scrape_of(odd)
    held = [
        (tags["condition"], tags["status"])
        for tags, value in scrape.series("headroom_node_condition")
        if value
    ]
    assert held == [
        ("Ready", "true"),
        ("MemoryPressure", "unknown"),
        ("DiskPressure", "unknown"),
        ("PIDPressure", "unknown"),
        ("KernelDeadlock", "false"),
    ]
    assert scrape.value("headroom_node_condition_last_transition_timestamp_seconds") == 1767225600


@pytest.mark.parametrize(
    ("settings", "schedulable"),
    [
        ({}, 1),
        ({"taints": [taint("dedicated")]}, 1),
        ({"taints": [taint("node.kubernetes.io/x", "PreferNoSchedule")]}, 1),
        ({"PIDPressure": "Unknown"}, 1),
        ({"unschedulable": True}, 0),
        ({"Ready": "False"}, 0),
        ({"Ready": "Unknown"}, 0),
        *(
            ({kind: "True"}, 0)
            for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
        ),
        ({"taints": [taint("node.kubernetes.io/out-of-service", "NoExecute")]}, 0),
        ({"taints": [taint("node.cloudprovider.kubernetes.io/uninitialized")]}, 0),
        ({"taints": [taint("ToBeDeletedByClusterAutoscaler")]}, 0),
        ({"taints": [taint("karpenter.sh/disrupted")]}, 0),
        ({"taints": [taint("karpenter.sh/disruption")]}, 0),
        ({"taints": [taint("node.cilium.io/agent-not-ready", "NoExecute")]}, 0),
        ({"taints": [taint("ebs.csi.aws.com/agent-not-ready", "NoExecute")]}, 0),
        ({"taints": [taint("node.cluster.x-k8s.io/uninitialized")]}, 0),
        ({"taints": [taint("aws-node-termination-handler/spot-itn")]}, 0),
        ({"taints": [taint("readiness.k8s.io/network")]}, 0),
        ({"taints": [taint("node.kubernetes.io/ingress")]}, 1),
    ],
)
def test_schedulable(settings, schedulable):
    scrape = scrape_of(node("n", **settings))
    assert scrape.value("headroom_node_schedulable") == schedulable
    assert scrape.value("headroom_node_cordoned") == ("unschedulable" in settings)


def test_a_node_being_deleted_is_not_schedulable():
    leaving = node("n")
    leaving["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert scrape_of(leaving).value("headroom_node_schedulable") == 0


@pytest.mark.parametrize(
    ("labels", "chosen", "pool"),
    [
        ({"agentpool": "b", "eks.amazonaws.com/nodegroup": "a"}, None, "a"),
        ({"node-role.kubernetes.io/control-plane": "true"}, None, "control-plane"),
        ({}, None, "unpooled"),
        ({"agentpool": "a", "team": "b", "tier": "c"}, ("missing", "tier", "team"), "c"),
        ({"agentpool": "a"}, ("team",), "unpooled"),
        ({"role.io/infra": "", "role.io/worker": ""}, ("role.io/infra", "role.io/worker"), "infra"),
        ({"hypershift.openshift.io/nodePool": "a"}, None, "a"),
        ({"ibm-cloud.kubernetes.io/worker-pool-name": "a"}, None, "a"),
        ({"kubernetes.io/os": "windows"}, None, "windows"),
        ({"eks.amazonaws.com/compute-type": "fargate"}, None, "fargate"),
        ({"type": "virtual-kubelet"}, None, "virtual"),
    ],
)
def test_pool(labels, chosen, pool):
    scrape = scrape_of(node("n", labels=labels), labelling=Labelling(chosen) if chosen else None)
    assert scrape.value("headroom_node_info", pool=pool) == 1


def test_kept_labels():
    scrape = scrape_of(
        node("n", labels={"a.io/team-x": "red"}), labelling=Labelling(kept=("a.io/team-x", "no"))
    )
    assert scrape.value("headroom_node_info", label_a_io_team_x="red", label_no="") == 1


@pytest.mark.parametrize("pods", [0, 110])
def test_an_ordinary_node_has_50_series_besides_placement(pods):
    ordinary = node("n", has={"hugepages-1Gi": "0", "hugepages-2Mi": "0"}, info={"swap": {"capacity": GI}})
    for condition in ordinary["status"]["conditions"]:
        condition["lastTransitionTime"] = "2026-01-01T00:00:00Z"
    scrape = scrape_of(ordinary, *(pod(f"p{n}", "n", f"{n}m") for n in range(pods)))
    assert scrape.text.count('node="n"') == 50


def test_a_resource_that_is_only_requested_has_every_series():
    scrape = scrape_of(node("n"), pod("p", "n", limits={"a.io/gpu": "1"}))
    families = ("capacity", "allocatable", "requests", "limits")
    assert [scrape.value(f"headroom_node_{tags}", resource="a.io/gpu") for tags in families] == [0, 0, 1, 1]
