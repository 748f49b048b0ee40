"""Devices, on a real API server and scheduler with the gates on that the rules need."""

import json
import os
import random
from collections import Counter

import pytest

from exporter.accounting.nodes import Labelling
from exporter.api.kinds import CLAIM_TEMPLATES, DEVICE_KINDS, NODES, PODS
from exporter.auth.kubeconfig import find_target
from exporter.live.once import Reader
from testbed.binaries import NEWEST, OLDEST
from testbed.control_plane import MINIMAL, READER, ControlPlane, path_of
from testbed.processes import eventually
from testbed.scheduler import Scheduler
from tests.awkward import SEED
from tests.devices import PREFIX, VERSION, asking, claim, claiming, device_class, resource_slice
from tests.objects import (
    api_object,
    cluster_lines,
    container,
    headroom,
    ledger_of_files,
    node,
    pod,
    scrape_of,
)
from tests.placement.worlds import settled

GATES = (
    "DRAPartitionableDevices=true,DRAConsumableCapacity=true,DRADeviceTaints=true,DRAExtendedResource=true"
)
WORLDS = 40 if os.environ.get("ORACLE") == "long" else 10


@pytest.fixture
def gated(start):
    plane = start(ControlPlane())
    plane.server_flags["feature-gates"] = GATES
    plane.server_flags["runtime-config"] = "resource.k8s.io/v1alpha3=true"  # The scheduler waits for it.
    plane.start()
    return plane


def random_slices(rng, name, driver, *, plain):
    """For the node of that name."""

    def device(label, **more):
        facts = {
            "attributes": {
                "model": {"string": rng.choice(["large", "large", "small"])},
                "id": {"string": name + label},
            }
        }
        facts["capacity"] = {"memory": {"value": rng.choice(["16Gi", "40Gi", "80Gi"])}}
        if rng.random() < 0.15:
            facts["taints"] = [{"key": "sick", "effect": rng.choice(["NoSchedule", "NoExecute"])}]
        return {"name": label, **facts, **more}

    sort = rng.choice(["plain", "generations"] if plain else ["plain", "generations", "partitions", "shares"])
    common = {"driver": driver, "pool": name}
    if sort == "plain":
        return [resource_slice(name, name, [device(f"d{n}") for n in range(rng.randint(1, 4))], **common)]
    if sort == "generations":
        old = resource_slice(f"{name}-old", name, [device(f"o{n}") for n in range(3)], **common)
        new = [
            resource_slice(f"{name}-{n}", name, [device(f"d{n}")], generation=2, slices=2, **common)
            for n in range(rng.randint(1, 2))
        ]
        return [old, *new]
    if sort == "partitions":
        parts = [
            device(
                f"d{n}",
                consumesCounters=[
                    {"counterSet": "card", "counters": {"units": {"value": rng.choice("124")}}}
                ],
            )
            for n in range(5)
        ]
        return [
            resource_slice(
                name,
                name,
                parts,
                sharedCounters=[{"name": "card", "counters": {"units": {"value": "7"}}}],
                **common,
            )
        ]
    usual = rng.choice(["10Gi", "16Gi"])
    memory = {"value": "40Gi", "requestPolicy": {"default": usual, "validRange": {"min": "1Gi"}}}
    return [
        resource_slice(
            name, name, [device("d0", allowMultipleAllocations=True, capacity={"memory": memory})], **common
        )
    ]


def random_world(rng, name, *, extended):
    driver = f"{name}.test"
    extra = rng.choice(
        [
            "true",
            f"device.attributes['{driver}'].model == 'large'",
            f"device.capacity['{driver}'].memory.compareTo(quantity('40Gi')) >= 0",
            f"cel.bind(a, device.attributes['{driver}'], a.model.size() == 5 && !a.id.endsWith('d1'))",
        ]
    )
    alias = {"extendedResourceName": f"{driver}/gpu"} if extended else {}
    objects = [device_class(name, f"device.driver == '{driver}'", extra, **alias)]
    for number in range(3):
        plugin = {f"{driver}/gpu": rng.choice("13")} if extended and number == 0 else {}
        objects.append(node(f"{name}-n{number}", has=plugin, unschedulable=rng.random() < 0.1))
        objects += [] if plugin else random_slices(rng, f"{name}-n{number}", driver, plain=extended)
    return objects


@pytest.mark.parametrize("extended", [False, True], ids=["claims", "extended"])
def test_the_scheduler_binds_exactly_as_many_as_fit(gated, serve, start, extended):
    plane, rng, totals = gated, random.Random(SEED), Counter()
    names = [f"w{number}" for number in range(WORLDS)]
    plane.create_all(item for name in names for item in random_world(rng, name, extended=extended))
    resources = {name: f"{name}.test/gpu" if extended else PREFIX + name for name in names}
    exporter = serve(
        "--kubeconfig", plane.kubeconfig(), *(f"--shape={name}:{resources[name]}=1" for name in names)
    )
    scheduler = start(Scheduler(plane, f"--feature-gates={GATES}"))
    scheduler.wait_for(scheduler.ready)

    def promised():
        asked = {
            name: ("fit", f"{resources[name]}=1", "-ojson", "--kubeconfig", plane.kubeconfig())
            for name in names
        }
        return {name: json.loads(headroom(*asked[name]).stdout)["fits"] for name in names}

    for wave in "ab":
        fits = promised()
        exporter.until(
            lambda scrape, fits=fits: (
                {tags["shape"]: n for tags, n in scrape.series("headroom_pool_fits")} == fits
            )
        )
        for number in range(max(fits.values()) + 1):
            offer(plane, {name: resources[name] for name in names if number <= fits[name]}, f"{wave}{number}")
        pods = settled(plane)
        bound = Counter(
            item["metadata"]["name"].partition(f"-{wave}")[0] for item in pods if "nodeName" in item["spec"]
        )
        assert {name: bound[name] for name in names} == fits
        totals[wave] = sum(fits.values())
        diagnosed = json.loads(headroom("pending", "-ojson", "--kubeconfig", plane.kubeconfig()).stdout)[
            "workloads"
        ]
        assert [item["state"] for item in diagnosed] == ["unschedulable"] * len(names)
        churn(rng, plane, pods)
    print(dict(totals))
    assert min(totals.values()) > WORLDS / 2


def offer(plane, resources, suffix):
    """One pod for each world, and only one: in a burst 1.34.3 can allocate a device twice.

    That is the race of kubernetes/kubernetes#136269.
    """
    labels = {f"{name}-{suffix}": name for name in resources}
    if all(resource.startswith(PREFIX) for resource in resources.values()):
        plane.create_all(claim(label, name) for label, name in labels.items())
        plane.create_all(claiming(label, None, label) for label in labels)
    else:
        plane.create_all(
            pod(label, containers=[container("app", None, {resources[name]: "1"})])
            for label, name in labels.items()
        )
    eventually(lambda: all("conditions" in item["status"] for item in plane.items("/api/v1/pods")), every=0.2)


def churn(rng, plane, pods):
    """The pending pods go, and some of the others, as the controller would let their claims go."""
    pods = sorted(pods, key=lambda item: "nodeName" in item["spec"])
    for item in [item for item in pods if "nodeName" not in item["spec"] or rng.random() < 0.5]:
        plane.delete(item)
        made = item["status"].get("extendedResourceClaimStatus", {}).get("resourceClaimName")
        for name in (
            [made]
            if made
            else [entry["resourceClaimName"] for entry in item["spec"].get("resourceClaims", [])]
        ):
            plane.patch(claim(name), {"metadata": {"finalizers": None}})
            plane.delete(claim(name))
    for item in plane.items(f"/apis/{VERSION}/resourceslices"):
        if item["spec"]["pool"]["resourceSliceCount"] == 1 and rng.random() < 0.2:
            plane.delete(item)


async def test_every_kind_reads_the_same_as_protobuf_and_as_json(gated):
    rng = random.Random(SEED)
    gated.create_all(item for n in range(12) for item in random_world(rng, f"w{n}", extended=n == 0))
    facts = {"a": {"int": -3}, "b": {"bool": True}, "c": {"version": "1.2.3"}}
    near = {
        "nodeSelectorTerms": [
            {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["w0-n0"]}]}
        ]
    }
    devices = [{"name": "x", "attributes": facts, "nodeSelector": near}, {"name": "y", "nodeName": "w0-n1"}]
    share = {"shareID": "7f0d3c5e-1111-4222-8333-944445555666", "consumedCapacity": {"memory": "1Gi"}}
    held = claim(
        "held",
        "w0",
        ("p", "x", share),
        count=1,
        tolerations=[{"operator": "Exists"}],
        capacity={"requests": {"memory": "1Gi"}},
    )
    held["status"]["allocation"]["nodeSelector"] = near
    held["status"]["reservedFor"] = [{"resource": "pods", "name": "p", "uid": "1"}]
    template = api_object(
        "ResourceClaimTemplate", "t", VERSION, spec={"spec": asking("w0", allocationMode="All")}
    )
    gated.create(resource_slice("each", None, devices, perDeviceNodeSelection=True), held, template)
    gated.call("PATCH", f"{path_of(held)}/status", {"status": held["status"]}).json()
    kinds = [NODES, PODS, *DEVICE_KINDS[:3], CLAIM_TEMPLATES]
    reader = Reader(find_target(str(gated.kubeconfig()), None), Labelling(), lambda _: None)
    live = (await reader.read(kinds)).statement().objects
    saved = ledger_of_files(*(gated.call("GET", kind.path()).body for kind in kinds)).statement().objects
    for kind in kinds[2:]:
        assert live[kind.resource] == saved[kind.resource] != {}
    assert live["resourceclaims"]["default/held"].allocations[0].share == {"memory": 2**30 * 1000}


@pytest.mark.parametrize(("version", "token"), [(NEWEST, MINIMAL), (OLDEST, READER)])
def test_without_the_kinds_nothing_else_changes_and_no_node_seems_full(plane, serve, token):
    items = (
        node("n"),
        node("plugin", has={"a.io/gpu": "2"}, pool="plugin"),
        pod("p", "n", limits={"a.io/gpu": "1"}),
    )
    plane.create(*items)
    kubeconfig = plane.kubeconfig({"token": token})
    exporter = serve("--kubeconfig", kubeconfig)
    scrape = exporter.until(lambda seen: "stranded_pods" in seen.text)
    missing = set(cluster_lines(scrape_of(*items))) - set(cluster_lines(scrape))
    assert all('pool="unpooled",resource="a.io/gpu"' in line for line in missing)
    assert [
        scrape.value(f"headroom_node_{name}", node="n", resource="a.io/gpu")
        for name in ("allocatable", "requests")
    ] == [None, 1]
    assert scrape.value("headroom_pool_free", pool="unpooled", resource="a.io/gpu") is None
    assert "level=warn" not in exporter.log
    shown = headroom("nodes", "--resource=a.io/gpu", "--kubeconfig", kubeconfig).stdout
    assert ("1/?" in shown, "100%" in shown) == (True, False)
