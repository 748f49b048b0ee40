import json
import random

from testbed.binaries import binary
from testbed.control_plane import ADMIN, MINIMAL
from testbed.controllers import ControllerManager, Kubelets
from testbed.metrics_api import MetricsApi
from testbed.processes import eventually, output
from testbed.scheduler import Scheduler
from tests.awkward import SEED, awkward_pod
from tests.objects import GI, api_object, container, headroom, node, owned, pod, workload


def report(plane, *arguments, user=None):
    done = headroom(*arguments, "-ojson", "--kubeconfig", plane.kubeconfig(user or {"token": ADMIN}))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_workload_names_for_pods_that_the_real_controllers_made(own_plane, start):
    plane = own_plane
    plane.create(node("a", "64"), node("b", "64"))
    for process in (Scheduler(plane), ControllerManager(plane), Kubelets(plane)):
        start(process)
    expected = {}
    for name in ("web-2", "a-rather-long-name-" * 2 + "that-is-52-long"[:14]):
        job = {"template": {"spec": {"restartPolicy": "Never", "containers": [container()]}}}
        cron = api_object(
            "CronJob",
            name,
            "batch/v1",
            spec={"schedule": "* * * * *", "concurrencyPolicy": "Forbid", "jobTemplate": {"spec": job}},
        )
        stateful = workload("StatefulSet", name, replicas=2)
        plane.create(stateful, workload("DaemonSet", name), cron)
        expected |= {("StatefulSet", name): 2, ("DaemonSet", name): 2, ("CronJob", name): 1}
    for name in ("web-2", "d" * 200):
        # Its new pods never count as available, so the rollout stays half done.
        deployment = workload(
            "Deployment", "w", replicas=2, minReadySeconds=10**9, progressDeadlineSeconds=2 * 10**9
        )
        deployment["metadata"]["name"] = name
        deployment["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
        plane.create(deployment)
        expected["Deployment", name] = 3
    eventually(
        lambda: sum(item["status"]["replicas"] for item in plane.items("/apis/apps/v1/replicasets")) == 4
    )
    for deployment in plane.items("/apis/apps/v1/deployments"):
        plane.patch(deployment, {"spec": {"template": {"metadata": {"annotations": {"revision": "2"}}}}})
    mirror = {"annotations": {"kubernetes.io/config.mirror": "x"}}
    plane.create(
        *(pod(f"etcd-{on}", on, meta=mirror) for on in "ab"),
        pod("bare", "a"),
        owned(pod("kafka-0", "a"), "PodSet", "kafka"),
    )
    plane.create(
        api_object("Job", "backup-20270131", "batch/v1", spec=job),
        workload("ReplicaSet", "plain-5d4f", replicas=1),
    )
    expected |= {
        ("StaticPod", "etcd"): 2,
        ("Pod", "bare"): 1,
        ("PodSet", "kafka"): 1,
        ("Job", "backup-20270131"): 1,
        ("ReplicaSet", "plain-5d4f"): 1,
    }
    eventually(
        lambda: (
            sum("nodeName" in item["spec"] for item in plane.items("/api/v1/pods")) == sum(expected.values())
        ),
        seconds=100,
        every=1,
    )
    assert len(plane.items("/apis/apps/v1/replicasets")) == 5
    assert {
        (item["kind"], item["name"]): item["pods"] for item in report(plane, "workloads")["workloads"]
    } == expected


def test_qos_equals_the_servers(plane):
    rng = random.Random(SEED)
    pods = [awkward_pod(rng, f"p{n}", "n") | {"status": {}} for n in range(150)]
    whole = {"cpu": "1", "memory": "1Gi"}
    sizes = [
        ({}, {}),
        ({}, whole),
        (whole, {}),
        ({"cpu": "0"}, {}),
        ({}, {"cpu": "1"}),
        ({"cpu": "500m"}, whole),
    ]
    for number in range(150):
        parts = [container(f"c{n}", *rng.choice(sizes)) for n in range(rng.randint(1, 3))]
        large = {"cpu": "4", "memory": "4Gi"}
        level = rng.choice(
            [
                None,
                None,
                {"limits": large},
                {"requests": large},
                {"requests": large, "limits": large},
                {"limits": {"cpu": "4"}},
            ]
        )
        pods.append(pod(f"q{number}", "n", containers=parts[:1], initContainers=parts[1:], resources=level))
    plane.create_all([node("n"), *pods])
    theirs = {item["metadata"]["name"]: item["status"]["qosClass"] for item in plane.items("/api/v1/pods")}
    assert {item["name"]: item["qos"] for item in report(plane, "describe", "n")["pods"]} == theirs
    assert len(set(theirs.values())) == 3


def test_use_equals_kubectl_top_and_decides_the_order_of_eviction(own_plane, start):
    plane = own_plane
    roomy = {"memory": "9Gi"}
    plane.create(
        node("n", MemoryPressure="True", info={"swap": {"capacity": 8 * GI}}),
        pod("within", "n", memory="4Gi"),
        pod("over", "n", memory="1Gi", limits=roomy),
        pod("far-over", "n", memory="2Gi", limits=roomy),
        pod("important", "n", priority=1000),
        pod("critical", "n", priority=2_000_000_000),
    )
    estimated = ["important", "within", "over", "far-over", "critical"]

    def order(**settings):
        described = report(plane, "describe", "n", **settings)
        return [item["name"] for item in described["pods"]], described["evictionOrder"]["estimate"]

    assert order() == (estimated, True)
    mebibytes = {
        "within": [3000],
        "over": [1000, 500],
        "far-over": [5000],
        "important": [8000],
        "critical": [9000],
    }
    pods = {
        name: [{"cpu": f"{size}000n", "memory": f"{size * 1024}Ki", "swap": "7Mi"} for size in sizes]
        for name, sizes in mebibytes.items()
    }
    api = start(MetricsApi(plane, {"n": {"cpu": "1234567890n", "memory": "27000Mi", "swap": "300Mi"}}, pods))
    assert order() == (["far-over", "over", "important", "within", "critical"], False)

    admin = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    described = report(plane, "describe", "n")
    (listed,) = report(plane, "nodes")["pools"][0]["nodes"]
    assert listed["use"] == described["use"]
    for kind, items, columns in (("node", [described], (1, 3, 5)), ("pod", described["pods"], (1, 2, 3))):
        lines = [
            line.split()
            for line in output(
                binary("kubectl"), admin, "top", kind, "--no-headers", "--show-swap"
            ).splitlines()
        ]
        assert {line[0]: [line[at] for at in columns] for line in lines} == {
            item["name"]: [
                f"{item['use']['cpu'] * 1000:.0f}m",
                *(f"{item['use'][name] // 2**20}Mi" for name in ("memory", "swap")),
            ]
            for item in items
        }
    assert "300Mi in use" in headroom("describe", "n", admin).stdout
    assert headroom("nodes", "-owide", admin).stdout.splitlines()[0].split().count("USE") == 3

    assert order(user={"token": MINIMAL}) == (estimated, True)
    api.delay = 1000  # A report that waited for this would be ended long before.
    assert order() == (estimated, True)
    assert headroom("describe", "n", admin).stdout.count("It is an estimate") == 1
