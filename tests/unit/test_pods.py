import random

import pytest

from exporter.accounting.pods import (
    NO_RESOURCES,
    Container,
    Pod,
    Resources,
    Role,
    Sizing,
    container_resources,
    is_settled,
    pod_level_resources,
    pod_resources,
)
from exporter.accounting.versions import Resize
from tests.awkward import SEED
from tests.objects import GI, POD_CASES, case_objects, check_case, container, node, pod, scrape_of

INFEASIBLE = [{"type": "PodResizePending", "reason": "Infeasible"}]


@pytest.mark.parametrize("case", POD_CASES, ids=lambda case: case["name"])
def test_worked_case_through_a_file(case):
    check_case(scrape_of(*case_objects(case)), case)


def cpu(amount):
    return {"cpu": amount}


def in_force(name, amount):
    return {"name": name, "allocatedResources": cpu(amount), "resources": {"requests": cpu(amount)}}


def pod_status(amount, **more):
    resources = {"requests": cpu(amount), "limits": cpu(amount)}
    return {"allocatedResources": cpu(amount), "resources": resources, **more}


RESIZES = {
    "two containers swap sizes": (
        {"containers": [container("a", cpu(1)), container("b", cpu(3))]},
        {"containerStatuses": [in_force("a", 3), in_force("b", 1)]},
        (6, 6, 4),
    ),
    "an init container's status": (
        {"initContainers": [container("i", cpu(1))]},
        {"initContainerStatuses": [in_force("i", 5)]},
        (1, 1, 5),
    ),
    "allocated but not yet started": (
        {"containers": [container("a", cpu(1))]},
        {"containerStatuses": [{"name": "a", "allocatedResources": cpu(2)}]},
        (1, 1, 2),
    ),
    "the pod shrinks": ({"resources": {"requests": cpu(2)}}, pod_status(4), (2, 4, 4)),
    "the pod cannot grow": (
        {"resources": {"requests": cpu(9)}},
        pod_status(4, conditions=INFEASIBLE),
        (9, 4, 4),
    ),
    "the overhead that 1.37 counts twice": (
        {"containers": [container("a", cpu(1))], "overhead": cpu(2)},
        pod_status(3),
        (3, 3, 5),
    ),
    "the kubelet's totals": ({"containers": [container("a", cpu(1))]}, pod_status(3), (1, 1, 3)),
}


@pytest.mark.parametrize("name", RESIZES)
def test_resize_follows_the_newest_kubelet(name):
    spec, status, expected = RESIZES[name]
    found = tuple(
        scrape_of(
            pod("p", "old", status=status, **spec),
            node("old", info={"kubeletVersion": "v1.33.0"}),
            node("new", info={"kubeletVersion": version}),
        ).value("headroom_node_requests", node="old", resource="cpu")
        for version in ("v1.35.2", "v1.36.0-eks-1", "v1.37.1")
    )
    assert found == expected


@pytest.mark.parametrize(("version", "cores"), [("v1.32.9", 1), ("v1.33.0", 2), ("", 2)])
def test_resize_counts_from_1_33(version, cores):
    shrinking = pod("p", "n", "1", status={"containerStatuses": [in_force("app", 2)]})
    assert scrape_of(node("n", info={"kubeletVersion": version}), shrinking).requests()["n"]["cpu"] == cores


def test_no_pod_that_a_resize_rule_would_count_otherwise_is_taken_as_settled():
    rng, settled = random.Random(SEED), 0
    for _ in range(2000):
        sizes = [{}, cpu(1000), cpu(2000), cpu(1000) | {"memory": 5}]

        def sizing(chance, sizes=sizes):
            spec = Resources(*rng.choices(sizes, k=2)) if rng.random() < chance else NO_RESOURCES
            other = Resources(*rng.choices(sizes, k=2))
            return Sizing(
                spec, rng.choice([spec.requests] * 4 + sizes[:2]), rng.choice([spec] * 4 + [None, other])
            )

        parts = [Container("c", rng.choice(list(Role)), sizing(1)) for _ in range(rng.randint(1, 2))]
        sized = Pod(parts, sizing(0.2), rng.choice([{}, {}, cpu(10)]), infeasible=rng.random() < 0.1)
        totals = [
            pod_resources(sized, container_resources(sized, rule), pod_level_resources(sized, rule), rule)
            for rule in Resize
        ]
        if is_settled(sized, totals[0]):
            settled += 1
            assert totals == [totals[0]] * len(Resize)
    assert settled > 300


def test_limited_swap():
    burstable = {"memory": "4Gi"}
    two = [container("a", burstable), container("b", burstable, burstable)]
    whole = {"cpu": "1", "memory": "8Gi"}
    scrape = scrape_of(
        node("swap", memory="32Gi", info={"swap": {"capacity": 8 * GI}}),
        node("none"),
        pod("one-of-two", "swap", containers=two),
        pod("sidecar", "swap", initContainers=[container("s", {"memory": "2Gi"}, restartPolicy="Always")]),
        pod("no-request", "swap"),
        pod("critical", "swap", memory="1Gi", priority=2_000_000_000),
        pod("critical-by-class", "swap", memory="1Gi", priorityClassName="system-node-critical"),
        pod("mirror", "swap", memory="1Gi", meta={"annotations": {"kubernetes.io/config.mirror": "x"}}),
        pod("guaranteed", "swap", memory="1Gi", resources={"requests": whole, "limits": whole}),
        pod("would", "none", memory="1Gi"),
    )
    assert scrape.value("headroom_node_swap_eligible_pods", node="swap") == 2
    assert scrape.value("headroom_node_swap_allowance_bytes", node="swap") == 1.5 * GI
    assert scrape.value("headroom_node_swap_eligible_pods", node="none") == 1
    assert scrape.value("headroom_node_swap_allowance_bytes", node="none") is None
    assert scrape.value("headroom_node_daemon_requests", node="swap", resource="memory") == GI
    assert scrape.value("headroom_node_capacity", node="swap", resource="memory") == 32 * GI


def test_windows_pods_do_not_swap():
    windows = node("n", info={"operatingSystem": "windows", "swap": {"capacity": GI}})
    scrape = scrape_of(windows, pod("p", "n", memory="1Gi"))
    assert [scrape.value(f"headroom_node_swap_{name}") for name in ("eligible_pods", "allowance_bytes")] == [
        0,
        0,
    ]


def test_pending_pods_by_state():
    refused = {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}
    scrape = scrape_of(
        node("n"),
        pod("a", cpu="1", status=refused, limits={"a.io/gpu": "2"}),
        pod("b", cpu="2", status=refused),
        pod("gated", cpu="4", schedulingGates=[{"name": "x"}]),
        pod("leaving", cpu="8", meta={"deletionTimestamp": "2026-01-01T00:00:00Z"}),
        pod("failed", cpu="16", status={"phase": "Failed"}),
        pod("placeholder", cpu="32", status=refused, priority=-1),
    )
    by_state = {
        tags["state"]: value for tags, value in scrape.series("headroom_pending_requests", resource="cpu")
    }
    assert by_state == {"unschedulable": 3, "gated": 4, "waiting": 0, "low_priority": 32}
    assert scrape.value("headroom_pending_requests", state="unschedulable", resource="a.io/gpu") == 2
    assert scrape.value("headroom_pending_requests", state="unschedulable", resource="pods") == 2


def test_namespaces_count_only_pods_on_nodes_that_exist():
    scrape = scrape_of(
        node("n"),
        pod("a", "n"),
        pod("b", "n"),
        pod("pending"),
        pod("stray", "gone"),
        pod("good", "n", limits={"cpu": "1"}, meta={"namespace": "tidy"}),
    )
    found = scrape.series("headroom_namespace_unbounded_pods", resource="cpu")
    assert {tags["namespace"]: value for tags, value in found} == {"default": 2, "tidy": 0}
    assert 'node="gone"' not in scrape.text
