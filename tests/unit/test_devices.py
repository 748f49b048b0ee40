import sys

import pytest

from exporter.accounting.devices import SelectorError
from exporter.api import schema_pb2 as pb
from exporter.api.device_selectors import CelSelector
from exporter.api.devices import decode_slice
from testbed.processes import run
from tests.devices import DRIVER, PREFIX, VERSION, asking, cel, claim, claiming, device_class, resource_slice
from tests.objects import answer_to, api_object, message, node, owned, pod, scrape_of, workload

GPU, ALIAS = device_class("gpu", f"device.driver == '{DRIVER}'", extendedResourceName="a.io/gpu"), "a.io/gpu"


def figures(*items, resource=PREFIX + "gpu", kubelet="v1.34.3"):
    """Capacity, allocatable and requests."""
    scrape = scrape_of(node("n", info={"kubeletVersion": kubelet}), GPU, *items)
    return [
        scrape.value(f"headroom_node_{name}", node="n", resource=resource)
        for name in ("capacity", "allocatable", "requests")
    ]


def counters(**amounts):
    return {name: {"value": str(amount)} for name, amount in amounts.items()}


def partition(name, **amounts):
    return {"name": name, "consumesCounters": [{"counterSet": "card", "counters": counters(**amounts)}]}


def test_a_claim_holds_its_devices_once_whoever_uses_it():
    claims = claim("shared", "gpu", ("n", "n-0")), claim("idle", "gpu", ("n", "n-1"), namespace="other")
    admin = claim("admin", "gpu", ("n", "n-2", {"adminAccess": True}))
    items = (
        resource_slice("n", "n", 8),
        *claims,
        admin,
        claiming("p", "n", "shared"),
        claiming("q", "n", "shared"),
    )
    assert figures(*items) == figures(*items, resource=ALIAS) == [8, 8, 2]
    by_namespace = scrape_of(node("n"), GPU, *items).series("headroom_namespace_requests", resource=ALIAS)
    assert {tags["namespace"]: count for tags, count in by_namespace} == {"default": 1, "other": 1}
    described = answer_to("describe", "n", cluster=[node("n"), GPU, *items])["devices"]
    assert [(item["state"], item["pods"]) for item in described[:3]] == [
        ("used", ["default/p", "default/q"]),
        ("used", []),
        ("free", []),
    ]


def test_an_extended_resource_is_never_counted_twice():
    user = pod(
        "p", "n", limits={ALIAS: "1"}, status={"extendedResourceClaimStatus": {"resourceClaimName": "c"}}
    )
    items = resource_slice("n", "n", 4), claim("c", "gpu", ("n", "n-0")), user
    assert figures(*items, resource=ALIAS) == [4, 4, 1]
    (found,) = answer_to("workloads", cluster=[node("n"), GPU, *items])["workloads"]
    assert found["requests"][ALIAS] == 1
    plugin = scrape_of(node("n", has={ALIAS: "2"}), GPU, resource_slice("n", "n", 4))
    assert plugin.value("headroom_node_allocatable", resource=ALIAS) == 2


def test_of_two_classes_the_newer_has_the_extended_resource():
    newer = device_class("none", "device.driver == ''", extendedResourceName=ALIAS)
    newer["metadata"]["creationTimestamp"] = "2026-01-01T00:00:00Z"
    assert figures(resource_slice("n", "n", 4), newer, resource=ALIAS) == [None] * 3


def test_generations_and_incomplete_pools():
    old, half = (
        resource_slice("old", "n", 8, pool="p"),
        resource_slice("new", "n", 2, pool="p", generation=2, slices=2),
    )
    assert figures(old, half) == [2, 2, 0]
    assert figures(old, half, kubelet="v1.35.0") == [2, 0, 0]
    rest = resource_slice("rest", "n", 3, pool="p", generation=2, slices=2)
    assert figures(old, half, rest, kubelet="v1.35.0") == [5, 5, 0]


@pytest.mark.parametrize(
    "devices", [[{"name": "a"}, {"name": "a"}], [{"name": "a"}, partition("b", undefined=1)]]
)
def test_a_pool_that_is_not_sound_offers_nothing(devices):
    assert figures(resource_slice("n", "n", devices)) == [2, 0, 0]


def test_taints_in_slices_and_from_rules():
    devices = [
        {"name": effect.lower(), "taints": [{"key": "k", "effect": effect}]}
        for effect in ("NoSchedule", "NoExecute", "None", "Novel")
    ]
    assert figures(resource_slice("n", "n", devices)) == [4, 2, 0]
    rule = api_object(
        "DeviceTaintRule",
        "r",
        VERSION,
        spec={"deviceSelector": {"device": "novel"}, "taint": {"key": "k", "effect": "NoSchedule"}},
    )
    assert figures(resource_slice("n", "n", devices), rule) == [4, 1, 0]


def test_partitions_overlap():
    devices = [partition("half-0", left=1), partition("half-1", right=1), partition("whole", left=1, right=1)]
    card = resource_slice(
        "n", "n", devices, sharedCounters=[{"name": "card", "counters": counters(left=1, right=1)}]
    )
    assert figures(card) == [3, 2, 0]
    assert figures(card, claim("c", "gpu", ("n", "whole"))) == [3, 1, 1]


def test_a_tainted_partition_still_draws_on_the_counters_during_a_search():
    sick, well = (
        partition("sick", units=4) | {"taints": [{"key": "sick", "effect": "NoSchedule"}]},
        partition("well", units=4),
    )
    shared = {"sharedCounters": [{"name": "card", "counters": counters(units=7)}]}
    assert figures(resource_slice("n", "n", [sick, well], **shared)) == [2, 0, 0]
    assert figures(resource_slice("n", "n", [well, sick], **shared)) == [2, 1, 0]


def test_devices_that_are_shared_by_capacity():
    bandwidth = {"value": "10", "requestPolicy": {"default": "3"}}
    link = resource_slice(
        "n", "n", [{"name": "link", "allowMultipleAllocations": True, "capacity": {"bandwidth": bandwidth}}]
    )
    share = claim("c", "gpu", ("n", "link", {"shareID": "1", "consumedCapacity": {"bandwidth": "4"}}))
    assert (figures(link), figures(link, share)) == ([1, 3, 0], [1, 3, 1])
    assert figures(link, claim("c", "gpu", ("n", "link"))) == [1, 1, 1]
    assert figures(resource_slice("n", "n", [{"name": "endless", "allowMultipleAllocations": True}])) == [
        1,
        110,
        0,
    ]


def test_devices_that_several_nodes_reach_belong_to_none():
    def reaching(*zones):
        return {
            "nodeSelectorTerms": [
                {
                    "matchExpressions": [
                        {"key": "topology.kubernetes.io/zone", "operator": "In", "values": zones}
                    ]
                }
            ]
        }

    mixed = [
        {"name": "mine", "nodeName": "a"},
        {"name": "ours", "allNodes": True},
        {"name": "near", "nodeSelector": reaching("a")},
    ]
    slices = (
        resource_slice("all", None, 2, allNodes=True),
        resource_slice("both", None, 1, nodeSelector=reaching("a", "b")),
    )
    slices += (resource_slice("each", None, mixed, perDeviceNodeSelection=True),)
    scrape = scrape_of(
        node("a", zone="a"), node("b", zone="b"), GPU, *slices, claim("c", "gpu", ("all", "all-0"))
    )
    assert [
        (tags["node"], count) for tags, count in scrape.series("headroom_node_capacity", resource=ALIAS)
    ] == [("a", 2)]
    assert {tags["state"]: count for tags, count in scrape.series("headroom_shared_devices")} == {
        "free": 3,
        "used": 1,
    }


def test_pending_pods_ask_for_what_their_claims_do():
    scrape = scrape_of(
        node("n"), GPU, claim("c", count=3), claiming("p", None, "c"), claiming("q", None, "c")
    )
    assert scrape.value("headroom_pending_requests", state="waiting", resource=PREFIX + "gpu") == 3


CARD = {
    "name": "card",
    "attributes": {
        "model": {"string": "A100"},
        "index": {"int": 0},
        "other.test/fast": {"bool": False},
        "firmware": {"version": "1.10.0-rc.2+b7"},
    },
    "capacity": {"memory": {"value": "40Gi"}},
}
OURS, MEMORY = f"device.attributes['{DRIVER}']", f"device.capacity['{DRIVER}'].memory"


def holds(expression):
    (device,) = decode_slice(message(pb.ResourceSlice, resource_slice("n", "n", [CARD]))).devices
    return CelSelector(expression).matches(DRIVER, device)


@pytest.mark.parametrize(
    "expression",
    [
        f"{OURS}.model == 'A100' && {OURS}['index'] == 0 && !device.attributes['other.test'].fast",
        "!has(device.attributes['unknown.test'].model)",
        f"'model' in {OURS} && {OURS}.size() == 3",
        f"{OURS}.exists(name, name == 'index')",
        f"cel.bind(d, {OURS}, d.model.lowerAscii().matches('^a[0-9]+$'))",
        f"{OURS}.?absent.orValue('x') == 'x'",
        f"{MEMORY} == quantity('40960Mi') && {MEMORY}.compareTo(quantity('41G')) == 1",
        f"{MEMORY}.isLessThan(quantity('1Ti'))",
        f"{MEMORY}.sub(quantity('39Gi')).add(1).asInteger() == 1073741825",
        "isQuantity('1.5k') && !isQuantity('1GB')",
        "quantity('-1m').sign() == -1 && !quantity('1m').isInteger()",
        f"{OURS}.firmware.isGreaterThan(semver('1.9.0')) && {OURS}.firmware.isLessThan(semver('1.10.0'))",
        f"{OURS}.firmware.compareTo(semver('1.10.0-rc.10')) == -1 && {OURS}.firmware.minor() == 10",
        "isSemver('1.2.3') && !isSemver('v1.2') && !device.allowMultipleAllocations",
    ],
)
def test_selectors(expression):
    assert (holds(expression), holds(f"!({expression})")) == (True, False)


LONG = str(list(range(300)))
DOUBLING = (
    "".join(f"cel.bind(a{n + 1}, a{n} + a{n}, " for n in range(60)).replace("a0", "'x'")
    + "a60 == ''"
    + ")" * 60
)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (f"{OURS}.absent == 1", "cannot be evaluated"),
        ("device.driver ==", "cannot be evaluated"),
        ("device.driver", "cannot be evaluated"),
        ("unknown(1)", "cannot be evaluated"),
        (f"{LONG}.all(a, {LONG}.all(b, {LONG}.all(c, true)))", "cost too much"),
        (DOUBLING, "cost too much"),
        ("'a'" + f".replace('a', '{'a' * 99}')" * 9 + " == ''", "cost too much"),
    ],
    ids=lambda value: value[:20],
)
def test_a_selector_that_cannot_be_evaluated_withholds_only_its_class(expression, cause, caplog):
    with pytest.raises(SelectorError, match=cause):
        holds(expression)
    items = resource_slice("n", "n", [CARD]), device_class("bad", expression)
    scrape = scrape_of(node("n"), GPU, *items, shapes={"bad": {PREFIX + "bad": 1}, "good": {ALIAS: 1}})
    assert PREFIX + "bad" not in scrape.text
    assert [(tags["shape"], fits) for tags, fits in scrape.series("headroom_pool_fits")] == [("good", 1)]
    assert len(caplog.records) == 1


def test_the_cel_library_is_loaded_only_when_there_is_a_class():
    launcher = "import sys, os; os._exit = lambda _: print('cel_expr_python' in sys.modules)"
    launcher += "; import exporter.__main__"
    done = run(
        sys.executable,
        "-c",
        launcher,
        "nodes",
        "--from-file=-",
        stdin=b'{"kind": "Node", "metadata": {"name": "n"}}',
    )
    assert done.stdout.endswith("False\n")
    assert run(sys.executable, "-c", launcher, "nodes", "--demo").stdout.endswith("True\n")


def two_nodes(free):
    """A pod with one of a's devices, and so many free on b."""
    used = [claim(f"b{n}", "gpu", ("b", f"b-{n}")) for n in range(2 - free)]
    user = owned(claiming("p", "a", "c", generated=True))
    return [
        node("a"),
        node("b"),
        GPU,
        resource_slice("a", "a", 2),
        resource_slice("b", "b", 2),
        claim("c", "gpu", ("a", "a-0")),
        user,
        *used,
    ]


@pytest.mark.parametrize(
    ("free", "outcome", "refusals"), [(1, "moves", {}), (0, "room", {"drained": 1, "no free devices": 1})]
)
def test_a_drained_pod_needs_a_free_device(free, outcome, refusals):
    (found,) = answer_to("can-drain", "a", cluster=two_nodes(free))["pods"]
    assert (found["outcome"], found["refusals"]) == (outcome, refusals)


@pytest.mark.parametrize(
    ("exactly", "verdict", "fits"),
    [
        ({}, "yes", 3),
        ({"count": 2}, "yes", 1),
        ({"count": 3}, "no", 0),
        ({"selectors": cel("device.driver == 'other'")}, "no", 0),
        ({"selectors": cel("device.attributes['a'].absent")}, "maybe", None),
        ({"allocationMode": "All"}, "maybe", None),
        ({"deviceClassName": "absent"}, "maybe", None),
    ],
)
def test_a_manifest_with_a_claim_template(exactly, verdict, fits):
    template = api_object("ResourceClaimTemplate", "t", VERSION, spec={"spec": asking("gpu", **exactly)})
    manifest = workload(
        "Deployment", "w", template={"resourceClaims": [{"name": "d", "resourceClaimTemplateName": "t"}]}
    )
    answer = answer_to("fit", cluster=two_nodes(2), manifests=[template, manifest])
    assert answer["verdict"] == verdict
    assert fits in (None, answer["workloads"][0]["fits"])


def test_a_rollout_frees_the_old_pods_devices():
    cluster = [item for item in two_nodes(0) if item["metadata"]["name"] != "p"] + [
        claim("a1", "gpu", ("a", "a-1"))
    ]
    cluster.append(
        owned(
            claiming("p", "a", "c", generated=True, meta={"labels": {"pod-template-hash": "h"}}), name="w-h"
        )
    )
    template = {"containers": [{"name": "app", "resources": {"limits": {ALIAS: "1"}}}]}
    for strategy, verdict in (("RollingUpdate", "no"), ("Recreate", "yes")):
        manifest = workload("Deployment", "w", template=template, strategy={"type": strategy})
        assert answer_to("fit", cluster=cluster, manifests=[manifest])["verdict"] == verdict


def test_a_file_with_no_classes_shows_no_false_full():
    served = {"extendedResourceClaimStatus": {"resourceClaimName": "made"}}
    scrape = scrape_of(node("n"), pod("p", "n", limits={ALIAS: "1"}, status=served))
    assert scrape.value("headroom_node_requests", resource=ALIAS) == 1
    assert scrape.value("headroom_node_allocatable", resource=ALIAS) is None
