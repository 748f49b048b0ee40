import json
import random

import pytest
import yaml

from exporter.errors import UserError
from testbed import chart
from tests.awkward import SEED
from tests.objects import (
    answer_to,
    api_object,
    container,
    headroom,
    node,
    owned,
    pod,
    refusal,
    taint,
    workload,
)
from tests.placement.worlds import DRIVER, HOST, REQUIRED, ZONE, rule

NODES = [node(name, "4", zone=name, labels={HOST: name}) for name in "ab"]
TEMPLATE = workload("Deployment", "w")["spec"]["template"]


def fit(*manifests, cluster=NODES, options=()):
    answer = answer_to("fit", *options, cluster=cluster, manifests=manifests)
    assert bool(answer["why"]) == (answer["verdict"] != "yes")
    return answer["verdict"], [(item["placed"], item["replicas"]) for item in answer["workloads"]]


@pytest.mark.parametrize(
    ("manifest", "replicas"),
    [
        (workload("Deployment", "w"), 1),
        (workload("Deployment", "w", replicas=0), 0),
        (workload("ReplicaSet", "w", replicas=3), 3),
        (workload("StatefulSet", "w", replicas=3), 3),
        (workload("DaemonSet", "w"), 2),
        (
            api_object(
                "Job", "w", "batch/v1", spec={"parallelism": 5, "completions": 4, "template": TEMPLATE}
            ),
            4,
        ),
        (
            api_object(
                "CronJob",
                "w",
                "batch/v1",
                spec={"jobTemplate": {"spec": {"parallelism": 2, "template": TEMPLATE}}},
            ),
            2,
        ),
        (pod("w"), 1),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else value,
)
def test_every_kind(manifest, replicas):
    assert fit(api_object("Service", "s"), manifest) == ("yes", [(replicas, replicas)])


def test_workloads_are_placed_together_but_counted_alone():
    both = workload("Deployment", "v", "4", replicas=2), workload("Deployment", "w", "4")
    answer = answer_to("fit", cluster=NODES, manifests=both)
    assert (answer["verdict"], answer["status"], [item["fits"] for item in answer["workloads"]]) == (
        "no",
        1,
        [2, 2],
    )
    assert fit(both[1], options=["--count=2"]) == ("yes", [(2, 2)])
    assert fit(both[1], options=["--count=2", "-l", f"{HOST}=a"]) == ("no", [(1, 2)])


def test_a_daemonset_needs_room_on_each_of_its_nodes():
    cluster = [*NODES, node("c", taints=[taint("t")]), node("d", unschedulable=True), pod("p", "a", "3500m")]
    (found,) = answer_to("fit", cluster=cluster, manifests=[workload("DaemonSet", "w")])["workloads"]
    assert (found["replicas"], found["nodes"], found["refusals"]) == (
        3,
        {"b": 1, "d": 1},
        {"insufficient cpu": 1},
    )


def test_a_running_workload_keeps_its_size_unless_told():
    old = [
        owned(pod(f"w-{n}", "a", "1", meta={"labels": {"pod-template-hash": "h"}}), name="w-h")
        for n in range(3)
    ]
    assert fit(workload("Deployment", "w"), cluster=NODES + old) == ("yes", [(3, 3)])
    assert fit(workload("Deployment", "w"), cluster=NODES + old, options=["-n", "x"]) == ("yes", [(3, 3)])
    unplaced = workload("Deployment", "w", namespace=None)
    assert fit(unplaced, cluster=NODES + old, options=["-n", "x"]) == ("yes", [(1, 1)])


def volume_in(zone, claim, **asks):
    reach = {"required": {"nodeSelectorTerms": [{"matchExpressions": [rule(ZONE, "In", zone)]}]}}
    return [
        api_object("PersistentVolume", claim, spec={"nodeAffinity": reach, "csi": {"driver": DRIVER}}),
        api_object("PersistentVolumeClaim", claim, spec={"volumeName": claim, **asks}),
    ]


def test_a_stateful_pod_follows_its_claim_and_a_new_claim_follows_its_pod():
    manifest = workload(
        "StatefulSet", "w", "3", replicas=1, volumeClaimTemplates=[{"metadata": {"name": "data"}}]
    )
    cluster = [*NODES, pod("p", "a", "2")]
    assert fit(manifest, cluster=cluster)[0] == "yes"
    assert fit(manifest, cluster=cluster + volume_in("a", "data-w-0"))[0] == "no"
    full = api_object(
        "CSINode", "b", "storage.k8s.io/v1", spec={"drivers": [{"name": DRIVER, "allocatable": {"count": 0}}]}
    )
    assert fit(manifest, cluster=[*cluster, full])[0] == "no"


def test_a_claim_for_one_pod_deadlocks_a_surge():
    volumes = {"volumes": [{"name": "d", "persistentVolumeClaim": {"claimName": "c"}}]}
    old = owned(pod("w-1", "a", meta={"labels": {"pod-template-hash": "h"}}, **volumes), name="w-h")
    cluster = [*NODES, old, *volume_in("a", "c", accessModes=["ReadWriteOncePod"])]
    assert fit(workload("Deployment", "w", template=volumes), cluster=cluster)[0] == "no"
    assert (
        fit(workload("Deployment", "w", template=volumes, strategy={"type": "Recreate"}), cluster=cluster)[0]
        == "yes"
    )


def test_host_network_ports_are_host_ports():
    template = {"hostNetwork": True, "containers": [container(ports=[{"containerPort": 80}])]}
    assert fit(workload("Deployment", "w", template=template, replicas=3)) == ("no", [(2, 3)])


def test_objects_beside_the_workloads_count():
    claimed = workload(
        "Deployment", "w", template={"volumes": [{"name": "d", "persistentVolumeClaim": {"claimName": "c"}}]}
    )
    assert [fit(claimed, *more)[0] for more in ([], [api_object("PersistentVolumeClaim", "c")])] == [
        "maybe",
        "yes",
    ]
    limits = api_object(
        "LimitRange", "r", spec={"limits": [{"type": "Container", "default": {"memory": "33Gi"}}]}
    )
    assert fit(workload("Deployment", "w"), limits)[0] == "no"


@pytest.mark.parametrize(
    "manifests",
    [
        [workload("Deployment", "w", template={"priorityClassName": "absent"})],
        [workload("Deployment", "w", template={"runtimeClassName": "absent"})],
        [workload("Deployment", "w", template={"schedulingGates": [{"name": "g"}]})],
        [workload("Deployment", "w", template={"nodeName": "a"})],
        [workload("Deployment", "w", "4", template={"priorityClassName": "system-node-critical"})],
        [pod("p"), workload("Rollout", "w") | {"apiVersion": "argoproj.io/v1alpha1"}],
    ],
)
def test_what_cannot_be_judged_is_maybe(manifests):
    assert fit(*manifests, cluster=[*NODES, pod("x", "a", "1"), pod("y", "b", "1")])[0] == "maybe"


def spoilt(old, new):
    apart = {
        "podAntiAffinity": {
            REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchExpressions": [rule("a", "Exists")]}}]
        }
    }
    manifest = workload(
        "Deployment",
        "w",
        template={"affinity": apart},
        replicas=1,
        strategy={"rollingUpdate": {"maxSurge": 1}},
    )
    return json.loads(json.dumps(manifest).replace(old, new))


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (
            spoilt("resources", "resouces"),
            r"spec.template.spec.containers\[0\].resouces; did you mean resources",
        ),
        (spoilt("requests", "request"), "resources.request; did you mean requests"),
        (spoilt("replicas", "replica"), "spec.replica; did you mean replicas"),
        (spoilt("podAntiAffinity", "podAntiaffinity"), "did you mean podAntiAffinity"),
        (spoilt("maxSurge", "maxsurge"), "did you mean maxSurge"),
        (spoilt('"maxSurge": 1', '"maxSurge": "some"'), "neither a number of pods nor a percentage"),
        (spoilt('"replicas": 1', '"replicas": -1'), "spec.replicas"),
        (spoilt("Exists", "exists"), "'exists' is not one of"),
        (
            spoilt('"cpu": "1"', '"cpu": "1core"'),
            "Deployment default/w: spec.template.spec.containers.*'1core'",
        ),
        (spoilt("Deployment", "Deploymnet"), "did you mean apiVersion apps/v1 and kind Deployment"),
        (spoilt("apps/v1", "extensions/v1beta1"), "did you mean apiVersion apps/v1"),
        (api_object("Deployment", "w", "apps/v1"), "spec.template.spec.containers is missing"),
        (api_object("Service", "s"), "no workload in"),
    ],
)
def test_a_bad_manifest_is_explained(manifest, cause):
    with pytest.raises(UserError, match=cause):
        fit(manifest)


@pytest.mark.parametrize("arguments", ["", "cpu=1 -f x", "cpu=1 -n x", "-f - --count 999999"])
def test_options_that_do_not_go_together(arguments):
    assert "Traceback" not in refusal("fit", "--demo", *arguments.split())


def test_our_own_chart_as_helm_prints_it():
    done = headroom("fit", "--demo", "-f", "-", stdin=chart.render({"replicas": 2}).encode())
    assert (done.returncode, "2/2" in done.stdout) == (0, True), done


def test_a_shape_agrees_with_the_engine():
    rng = random.Random(SEED)
    troubles = [{}] * 6 + [{"unschedulable": True}, {"DiskPressure": "True"}, {"Ready": "Unknown"}]
    for _ in range(60):
        sorts = [
            {"labels": {"kubernetes.io/os": "windows"}},
            {"pool": "gpu", "taints": [taint("gpu")]},
            {"pool": "a"},
            {},
        ]
        cluster = [
            node(
                f"n{n}",
                rng.choice("248"),
                has={"pods": rng.choice("39")},
                **rng.choice(sorts),
                **rng.choice(troubles),
            )
            for n in range(8)
        ]
        for n in range(15):
            on, cpu = f"n{rng.randrange(8)}", rng.choice(["300m", "1", "2"])
            where = rng.choice([{"on": on}] * 4 + [{"status": {"nominatedNodeName": on}}])
            cluster.append(pod(f"p{n}", cpu=cpu, priority=rng.choice([0, 0, -1]), **where))
        size = rng.choice(["100m", "700m", "2"])
        (found,) = answer_to("fit", cluster=cluster, manifests=[workload("Deployment", "w", size)])[
            "workloads"
        ]
        assert found["fits"] == answer_to("fit", f"cpu={size}", cluster=cluster)["fits"], yaml.safe_dump(
            cluster
        )
