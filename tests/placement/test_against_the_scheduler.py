"""The real scheduler is the oracle. `make oracle` runs the long form."""

import copy
import json
import os
import random
import re
from collections import Counter

import pytest

from testbed.control_plane import ControlPlane, path_of
from testbed.processes import eventually
from testbed.scheduler import Scheduler
from tests.awkward import SEED
from tests.objects import answer_to, api_object, headroom, pod, taint
from tests.placement.worlds import APPS, World, build, settled

IS_LONG = os.environ.get("ORACLE") == "long"
WORLDS_AT_ONCE = 50
REASONS = {
    "node(s) were unschedulable": "cordoned",
    "node(s) had untolerated taint": "taint",
    "node(s) didn't match Pod's node affinity/selector": "node selector or affinity",
    "node(s) didn't satisfy plugin(s) [NodeAffinity]": "node selector or affinity",
    "node(s) didn't have free ports": "host port in use",
    "Too many pods": "too many pods",
    "Insufficient cpu": "insufficient cpu",
    "Insufficient memory": "insufficient memory",
    "node(s) exceed max volume count": "volume attach limit",
    "node(s) didn't match PersistentVolume's node affinity": "volume node affinity",
    "node(s) had no available volume zone": "volume zone",
    "node(s) didn't match pod topology spread constraints (missing": "no topology label to spread by",
    "node(s) didn't match pod topology spread constraints": "topology spread",
    "node(s) didn't match pod affinity rules": "pod affinity",
    "node(s) didn't match pod anti-affinity rules": "pod anti-affinity",
    "node(s) didn't satisfy existing pods anti-affinity rules": "another pod's anti-affinity",
}


@pytest.fixture
def scheduled(own_plane, start):
    scheduler = start(Scheduler(own_plane))
    scheduler.wait_for(scheduler.ready)
    return own_plane


def cordoned(node):
    """Its spec, with the taint that the node controller would add."""
    return {
        "unschedulable": True,
        "taints": [*node["spec"]["taints"], taint("node.kubernetes.io/unschedulable")],
    }


def counts_in(message):
    counts = Counter()
    listed = re.match(r"0/\d+ nodes are available: (.*?)\. (no new claims|preemption)", message)[1]
    for nodes, text in re.findall(r"(?:^|, )(\d+) ([^,]*)", listed):
        counts[next(ours for theirs, ours in REASONS.items() if text.startswith(theirs))] += int(nodes)
    return counts


def test_nodes_by_reason_equal_the_schedulers_own_count(scheduled):
    plane, rng, seen = scheduled, random.Random(SEED), Counter()
    for number in range(25 if IS_LONG else 5):
        world = World(rng, f"w{number}", nodes=7, share=2.2)
        world.nodes[0]["spec"] = cordoned(world.nodes[0])
        residents = world.pods(0.5)
        for resident in residents:
            resident["spec"]["nodeName"] = rng.choice(world.nodes)["metadata"]["name"]
            if rng.random() < 0.15:
                resident["metadata"]["deletionTimestamp"] = "2026-12-01T00:00:00Z"
        probes = [
            world.replica(world.template(rng.choice(APPS)), f"q{n}", volume=world.has(0.15))
            for n in range(80)
        ]
        for probe in probes:
            probe["metadata"]["ownerReferences"] = []
        build(plane, [world], residents)
        found = answer_to("pending", cluster=world.objects + residents + probes)["workloads"]
        fitting = {item["name"] for item in found if item["state"] == "fits"}
        refused = [probe for probe in probes if probe["metadata"]["name"] not in fitting]
        plane.create_all(refused)
        live = json.loads(headroom("pending", "-ojson", "--kubeconfig", plane.kubeconfig()).stdout)[
            "workloads"
        ]
        for probe in refused:
            condition = eventually(
                lambda probe=probe: plane.call("GET", path_of(probe)).json()["status"].get("conditions")
            )[0]
            assert condition["status"] == "False", probe
            (ours,) = [item["refusals"] for item in live if item["name"] == probe["metadata"]["name"]]
            counts = Counter()
            for reason, nodes in ours.items():
                counts["taint" if reason.startswith("taint ") else reason] += nodes
            assert counts == counts_in(condition["message"]), probe
            seen.update([*counts, "refused"])
        for probe in refused:
            plane.delete(probe)
        for probe in (probe for probe in probes if probe["metadata"]["name"] in fitting):
            plane.create(probe)
            eventually(
                lambda probe=probe: "nodeName" in plane.call("GET", path_of(probe)).json()["spec"], seconds=20
            )
            plane.delete(probe)
            seen["bound"] += 1
        plane.clear()
    print(dict(seen))
    assert set(seen) == {*REASONS.values(), "refused", "bound"}


def running_worlds(rng, total, fullness):
    """Batches of worlds whose pods the scheduler has placed, each on a new server. A few stay pending."""
    for first in range(0, total, WORLDS_AT_ONCE):
        with ControlPlane() as plane:
            plane.start()
            with Scheduler(plane) as scheduler:
                scheduler.wait_for(scheduler.ready)
                numbers = range(first, min(first + WORLDS_AT_ONCE, total))
                worlds = [
                    World(rng, f"w{n}", nodes=rng.randint(3, 7), share=rng.choice([0, 0.6, 1]), alone=False)
                    for n in numbers
                ]
                build(
                    plane, worlds, [made for world in worlds for made in world.pods(rng.uniform(*fullness))]
                )
                pods = settled(plane)
                for item in [item for item in pods if "nodeName" not in item["spec"] and rng.random() < 0.8]:
                    plane.delete(item)
                    pods.remove(item)
                yield plane, [(world, [item for item in pods if world.holds(item)]) for world in worlds]


def keep_evidence(folder, world, before, after, what):
    path = folder / f"{world.name}.json"
    path.write_text(json.dumps({"before": world.objects + before, "after": list(filter(world.holds, after))}))
    print(what, path)


def made_again(old):
    meta = {key: old["metadata"][key] for key in ("namespace", "labels", "ownerReferences")}
    spec = {key: value for key, value in copy.deepcopy(old["spec"]).items() if key != "nodeName"}
    peers = [*spec.get("topologySpreadConstraints", [])]
    for key in ("podAffinity", "podAntiAffinity"):
        peers += [term for terms in spec["affinity"].get(key, {}).values() for term in terms]
    for term in peers:  # The server has merged these into the selector, and would refuse to again.
        term.pop("matchLabelKeys", None)
        term.pop("mismatchLabelKeys", None)
    return pod(f"again-{old['metadata']['name']}", meta=meta) | {"spec": spec}


def test_drains(tmp_path):
    rng, results, total = random.Random(SEED), Counter(), 500 if IS_LONG else 50
    for plane, worlds in running_worlds(rng, total, (0.2, 0.62)):
        verdicts, evicted = {}, []
        for world, pods in worlds:
            zone = rng.choice(world.zones)
            in_zone = [item for item in world.nodes if zone in item["metadata"]["labels"].values()]
            lost = in_zone if in_zone and rng.random() < 0.3 else [rng.choice(world.nodes)]
            names = [item["metadata"]["name"] for item in lost]
            verdicts[world] = answer_to("can-drain", *names, cluster=world.objects + pods)["verdict"]
            for item in lost:
                plane.patch(item, {"spec": cordoned(item)})
            evicted += [item for item in pods if item["spec"].get("nodeName") in names]
        for item in evicted:
            plane.delete(item)
        rng.shuffle(evicted)
        plane.create_all(map(made_again, evicted))
        after = settled(plane)
        for world, pods in worlds:
            again = [
                item for item in after if world.holds(item) and item["metadata"]["name"].startswith("again")
            ]
            result = (
                verdicts[world],
                "moved" if all("nodeName" in item["spec"] for item in again) else "stranded",
            )
            results[result] += 1
            if result in (("yes", "stranded"), ("no", "moved")):
                keep_evidence(tmp_path, world, pods, after, result)
    print(dict(sorted(results.items())))
    assert results["yes", "stranded"] == 0
    assert results["no", "moved"] <= (total // 100 if IS_LONG else 1)
    assert results["maybe", "stranded"] + results["maybe", "moved"] <= (0.15 if IS_LONG else 0.25) * total
    assert (
        0.3 * total < sum(count for (_, fate), count in results.items() if fate == "stranded") < 0.7 * total
    )


def test_manifests(tmp_path):
    rng, results, total = random.Random(SEED), Counter(), 200 if IS_LONG else 40
    for plane, worlds in running_worlds(rng, total, (0.1, 0.6)):
        promised, replicas = {}, []
        for world, pods in worlds:
            world.share = 1.3
            template = world.template(rng.choice(APPS))
            meta = template["metadata"]
            spec = {"template": {"metadata": {"labels": meta["labels"]}, "spec": template["spec"]}}
            manifest = api_object("Deployment", "new", "apps/v1", meta["namespace"], spec=spec)
            (found,) = answer_to("fit", cluster=world.objects + pods, manifests=[manifest])["workloads"]
            promised[world] = found["fits"]
            replicas += [world.replica(template, f"new{n}") for n in range(found["fits"] + 2)]
        plane.create_all(replicas)
        after = settled(plane)
        bound = [
            item
            for item in after
            if item["metadata"]["name"].startswith("new") and "nodeName" in item["spec"]
        ]
        for world, pods in worlds:
            fits, count = promised[world], sum(map(world.holds, bound))
            results["exact" if count == fits else "more" if count > fits else "fewer"] += 1
            results["pods"] += count
            if count != fits:
                keep_evidence(tmp_path, world, pods, after, f"{count} bound, and {fits} promised")
    print(dict(results))
    assert results["fewer"] == 0
    assert results["exact"] >= (0.97 if IS_LONG else 0.9) * total
    assert results["pods"] > 2 * total
