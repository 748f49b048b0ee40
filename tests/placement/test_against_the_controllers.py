"""Rollouts, budgets and admission, against the real controller manager and API server."""

import copy
import json
import time

import pytest

from testbed.control_plane import MINIMAL, ControlPlane, path_of
from testbed.controllers import ControllerManager, Kubelets
from testbed.processes import eventually
from testbed.scheduler import Scheduler
from tests.objects import answer_to, api_object, container, headroom, node, workload
from tests.placement.worlds import HOST, REQUIRED


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane() as plane:
        plane.server_flags["disable-admission-plugins"] = "ServiceAccount,TaintNodesByCondition"
        plane.start()
        with Scheduler(plane), ControllerManager(plane), Kubelets(plane):
            yield plane


def corner(plane, name, nodes=2, cpu="4"):
    """A namespace, and nodes for it alone. Returns the pod spec that selects them."""
    plane.create(api_object("Namespace", name))
    plane.create(
        *(node(f"{name}-{n}", cpu, labels={"corner": name, HOST: f"{name}-{n}"}) for n in range(nodes))
    )
    return {"nodeSelector": {"corner": name}}


def ask(plane, *arguments, manifest=None, user=None):
    done = headroom(
        *arguments, "-ojson", "--kubeconfig", plane.kubeconfig(user), stdin=json.dumps(manifest).encode()
    )
    assert done.stdout, done.stderr
    return {"status": done.returncode, **json.loads(done.stdout)}


def pods_in(plane, namespace):
    return [
        item
        for item in plane.items(f"/api/v1/namespaces/{namespace}/pods")
        if "deletionTimestamp" not in item["metadata"]
    ]


def running(plane, namespace, image):
    pods = pods_in(plane, namespace)
    return sum(
        item["status"]["phase"] == "Running" and item["spec"]["containers"][0]["image"] == image
        for item in pods
    )


def rolling(surge, unavailable):
    return {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


APART = {
    "affinity": {
        "podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "w"}}}]}
    }
}
APART_BY_REVISION = copy.deepcopy(APART)
APART_BY_REVISION["affinity"]["podAntiAffinity"][REQUIRED][0]["matchLabelKeys"] = ["pod-template-hash"]
# On two nodes of 4 cores: the kind, old and new cores, the workload's spec, the pod's, and whether it ends.
ROLLOUTS = {
    "room-to-surge": ("Deployment", "2", "2", {"replicas": 3}, {}, True),
    "full-by-default": ("Deployment", "3", "3", {"replicas": 2}, {}, False),
    "full-but-one-may-go": ("Deployment", "2", "2", {"replicas": 4}, {}, True),
    "full-and-none-may-go": ("Deployment", "2", "2", {"replicas": 4, "strategy": rolling(1, 0)}, {}, False),
    "no-surge": ("Deployment", "3", "4", {"replicas": 2, "strategy": rolling(0, "50%")}, {}, True),
    "recreate": ("Deployment", "3", "4", {"replicas": 2, "strategy": {"type": "Recreate"}}, {}, True),
    "grows-too-far": ("Deployment", "1", "3", {"replicas": 3, "strategy": rolling(0, 1)}, {}, False),
    "anti-affinity": ("Deployment", "1", "1", {"replicas": 2}, APART, False),
    "anti-affinity-by-revision": ("Deployment", "1", "1", {"replicas": 2}, APART_BY_REVISION, True),
    "stateful": ("StatefulSet", "3", "4", {"replicas": 2}, {}, True),
    "stateful-too-large": ("StatefulSet", "2", "3", {"replicas": 3}, {}, False),
    "daemons": ("DaemonSet", "3", "4", {}, {}, True),
    "daemons-that-surge": ("DaemonSet", "3", "3", {"updateStrategy": rolling(1, 0)}, {}, False),
}


def test_a_rollout_ends_exactly_when_we_say_so(cluster):
    new, replicas = {}, {}
    for name, (kind, before, after, spec, rules, _) in ROLLOUTS.items():
        template = corner(cluster, name) | rules
        cluster.create(workload(kind, "w", before, namespace=name, template=template, **spec))
        new[name] = workload(kind, "w", after, namespace=name, template=template, **spec)
        new[name]["spec"]["template"]["spec"]["containers"][0]["image"] = "new"
        replicas[name] = spec.get("replicas", 2)
    for name, (*_, ends) in ROLLOUTS.items():
        eventually(lambda name=name: running(cluster, name, "app") == replicas[name])
        answer = ask(cluster, "fit", "-f", "-", manifest=new[name])
        assert (answer["verdict"], answer["status"]) == (("yes", 0) if ends else ("no", 1)), name
        assert ends or "would deadlock" in answer["why"][0]
        cluster.call("PUT", path_of(new[name]), new[name]).json()
    for name, (*_, ends) in ROLLOUTS.items():
        if ends:
            eventually(lambda name=name: running(cluster, name, "new") == replicas[name])
    time.sleep(5)
    for name, (*_, ends) in ROLLOUTS.items():
        assert (running(cluster, name, "new") == replicas[name]) == ends, name
        assert any("nodeName" not in item["spec"] for item in pods_in(cluster, name)) != ends, name


BUDGETS = {
    "one-may-go": ([{"maxUnavailable": 1}], True),
    "none-may-go": ([{"maxUnavailable": 0}], False),
    "none-in-percent": ([{"maxUnavailable": "0%"}], False),
    "a-little-rounds-up": ([{"maxUnavailable": "1%"}], True),
    "all-must-stay": ([{"minAvailable": 3}], False),
    "most-rounds-up-to-all": ([{"minAvailable": "67%"}], False),
    "two-must-stay": ([{"minAvailable": "66%"}], True),
    "two-budgets": ([{"maxUnavailable": 1}, {"minAvailable": 1}], False),
    "other-pods": ([{"maxUnavailable": 0, "selector": {"matchLabels": {"app": "other"}}}], True),
    "every-pod": ([{"maxUnavailable": 0, "selector": {}}], False),
}


@pytest.mark.parametrize("name", BUDGETS)
def test_a_budget_blocks_exactly_when_the_eviction_api_does(cluster, name):
    specs, allows = BUDGETS[name]
    cluster.create(workload("Deployment", "w", namespace=name, template=corner(cluster, name), replicas=3))
    eventually(lambda: running(cluster, name, "app") == 3)
    budgets = [
        api_object(
            "PodDisruptionBudget",
            f"b{n}",
            "policy/v1",
            name,
            spec={"selector": {"matchLabels": {"app": "w"}}, **spec},
        )
        for n, spec in enumerate(specs)
    ]
    cluster.create(*budgets)
    for budget in budgets:
        eventually(
            lambda budget=budget: (
                cluster.call("GET", path_of(budget)).json()["status"].get("observedGeneration")
            )
        )
    victim = pods_in(cluster, name)[0]
    answer = ask(cluster, "can-drain", victim["spec"]["nodeName"])
    assert (answer["verdict"], len(answer["budgets"])) == (("yes", 0) if allows else ("no", len(specs)))
    assert allows or f"{name}/b0" in answer["why"][0]
    saved = [*cluster.items("/api/v1/nodes"), *cluster.items("/api/v1/pods"), *budgets]  # With no status.
    assert answer_to("can-drain", victim["spec"]["nodeName"], cluster=saved)["verdict"] == answer["verdict"]
    blind = ask(cluster, "can-drain", victim["spec"]["nodeName"], user={"token": MINIMAL})
    assert (blind["verdict"], blind["status"]) == ("maybe", 3)
    eviction = api_object("Eviction", victim["metadata"]["name"], "policy/v1", name)
    assert (cluster.call("POST", f"{path_of(victim)}/eviction", eviction).status == 201) == allows


def test_admission_is_applied_as_the_server_applies_it(cluster):
    selects = corner(cluster, "admitted", nodes=1, cpu="12")
    limits = [
        {"type": "Container", "defaultRequest": {"cpu": "1500m"}, "max": {"cpu": "4"}, "min": {"cpu": "1"}}
    ]
    sandbox = {"handler": "sandbox", "overhead": {"podFixed": {"cpu": "500m"}}, "scheduling": selects}
    cluster.create(
        api_object("LimitRange", "sizes", namespace="admitted", spec={"limits": limits}),
        api_object("RuntimeClass", "sandbox", "node.k8s.io/v1", **sandbox),
        api_object("PriorityClass", "filler", "scheduling.k8s.io/v1", value=-5),
    )

    def manifest(app, **spec):
        template = {"containers": [app], "runtimeClassName": "sandbox", **spec}
        return workload("Deployment", "w", namespace="admitted", template=template, replicas=9)

    for refused in (
        container("a", {"cpu": "500m"}),
        container("a", {"cpu": "5"}),
        container("a", None, {"cpu": "5"}),
    ):
        spec = manifest(refused)["spec"]["template"]["spec"]
        assert cluster.call(
            "POST", "/api/v1/namespaces/admitted/pods", api_object("Pod", "p", spec=spec)
        ).status in (403, 422)
        answer = ask(cluster, "fit", "-f", "-", manifest=manifest(refused))
        assert (answer["verdict"], "would have its pods refused" in answer["why"][0]) == ("no", True)
    for app, fits in ((container("a", None, {"cpu": "3500m"}), 3), (container("a"), 6)):
        assert ask(cluster, "fit", "-f", "-", manifest=manifest(app))["workloads"][0]["fits"] == fits
    cluster.create(manifest(container("a"), priorityClassName="filler"))
    eventually(lambda: running(cluster, "admitted", "app") == 6)
    for spec, fits in (({"priorityClassName": "filler"}, 0), ({}, 6)):
        other = manifest(container("a"), **spec)
        other["metadata"]["name"] = "other"
        assert ask(cluster, "fit", "-f", "-", manifest=other)["workloads"][0]["fits"] == fits
    assert running(cluster, "admitted", "app") == 6
