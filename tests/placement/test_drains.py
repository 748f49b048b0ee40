import random

import pytest

from exporter.placement import losses
from tests.awkward import SEED
from tests.objects import answer_to, api_object, node, owned, pod, refusal, taint
from tests.placement.worlds import HOST, REQUIRED, ZONE, World

REFUSED = {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}


def app(name, on, cpu="1", **settings):
    return owned(pod(name, on, cpu, **settings))


def drain(*cluster, what=("a",)):
    answer = answer_to("can-drain", *what, cluster=cluster)
    assert answer["status"] == {"yes": 0, "no": 1, "maybe": 3}[answer["verdict"]]
    assert bool(answer["why"]) == (answer["verdict"] != "yes")
    return answer["verdict"], {item["name"]: item["outcome"] for item in answer["pods"]}


def test_enough_room_in_all_is_not_enough_on_one_node():
    cluster = node("a"), node("b", "3"), node("c", "3"), app("p", "a", "4"), pod("d", "a", daemon=True)
    assert drain(*cluster) == ("no", {"p": "room"})
    (stranded,) = answer_to("can-drain", "a", cluster=cluster)["pods"]
    assert (stranded["refusals"], stranded["to"]) == ({"insufficient cpu": 2, "drained": 1}, None)


def test_a_pod_that_moves_says_where_to():
    (moved,) = answer_to("can-drain", "node/a", cluster=[node("a"), node("b"), app("p", "a")])["pods"]
    assert (moved["outcome"], moved["to"], moved["workload"]["kind"]) == ("moves", "b", "ReplicaSet")


def test_an_answer_that_depends_on_the_order_is_maybe():
    cluster = node("a"), node("b", "3"), node("c", "1"), app("large", "a", "3"), app("small", "a", "1")
    assert drain(*cluster) == ("maybe", {"large": "uncertain", "small": "moves"})


def test_one_unlucky_choice_among_many_is_found():
    small = [node(f"small-{n}", "2", "64Gi") for n in range(400)]
    cluster = node("a"), node("only", "3"), app("large", "a", "3"), app("small", "a", "1"), *small
    assert drain(*cluster) == ("maybe", {"large": "uncertain", "small": "moves"})


@pytest.mark.parametrize(
    ("others", "verdict"),
    [
        ([app("waiting", None, "3")], "maybe"),
        ([app("too-large", None, "5", status=REFUSED)], "yes"),
        ([app("gated", None, "3", schedulingGates=[{"name": "g"}])], "yes"),
        ([app("placeholder", None, "3", priority=-1)], "yes"),
        ([app("nominee", None, "3", status={"nominatedNodeName": "b"})], "no"),
        ([node("c", unschedulable=True), app("next", "c", "3")], "maybe"),
        ([node("c", Ready="Unknown"), app("next", "c", "3")], "maybe"),
        ([app("placeholder", "b", "4", priority=-1)], "yes"),
        ([app("lower", "b", "4", priority=5)], "maybe"),
        ([app("equal", "b", "4", priority=10)], "no"),
    ],
)
def test_other_pods_take_or_give_room(others, verdict):
    assert drain(node("a", "2"), node("b", "4"), app("p", "a", "2", priority=10), *others)[0] == verdict


def test_a_pod_that_never_preempts_cannot_have_a_placeholders_room():
    cluster = (
        node("a"),
        node("b", "4"),
        app("p", "a", preemptionPolicy="Never"),
        app("q", "b", "4", priority=-1),
    )
    assert drain(*cluster) == ("no", {"p": "room"})


def test_a_pending_pod_that_the_loss_sets_free_goes_first():
    apart = {
        "podAntiAffinity": {REQUIRED: [{"topologyKey": ZONE, "labelSelector": {"matchLabels": {"x": "y"}}}]}
    }
    nodes = node("a", "1", zone="z"), node("b", "1", zone="z")
    pods = app("p", "a", meta={"labels": {"x": "y"}}), app("rival", None, affinity=apart, status=REFUSED)
    assert drain(*nodes, *pods)[0] == "maybe"


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (pod("p", "a"), ("maybe", {"p": "gone"})),
        (app("p", "a", "99", meta={"deletionTimestamp": "2026-01-01T00:00:00Z"}), ("yes", {"p": "gone"})),
        (app("p", "a", "99", priority=-1), ("yes", {"p": "yields"})),
        (pod("p", "a", "99", meta={"annotations": {"kubernetes.io/config.mirror": "x"}}), ("yes", {})),
        (app("p", "a", schedulerName="other"), ("maybe", {"p": "uncertain"})),
        (app("p", "a", volumes=[{"rbd": {}}]), ("maybe", {"p": "uncertain"})),
        (
            app("p", "a", volumes=[{"persistentVolumeClaim": {"claimName": "gone"}}]),
            ("maybe", {"p": "uncertain"}),
        ),
        (app("p", "a", nodeSelector={"none": "such"}), ("no", {"p": "rules"})),
    ],
)
def test_each_outcome(subject, expected):
    assert drain(node("a"), node("b"), subject) == expected


@pytest.mark.parametrize(
    "target",
    [
        node("b", PIDPressure="True"),
        node("b", Ready="False"),
        node("b", labels={"kubernetes.io/os": "windows"}),
        node("b", labels={"type": "virtual-kubelet"}),
        node("b", taints=[taint("t")]),
    ],
)
def test_nodes_that_take_no_plain_pod(target):
    assert drain(node("a"), target, app("p", "a")) == ("no", {"p": "rules"})


def test_a_windows_pod_stays_on_windows():
    first, second = (node(name, labels={"kubernetes.io/os": "windows"}) for name in "ab")
    assert drain(first, second, app("p", "a"))[0] == "yes"
    assert drain(first, node("b"), app("p", "a"))[0] == "no"


@pytest.mark.parametrize(("policy", "verdict"), [("Ignore", "no"), ("Honor", "yes")])
def test_a_lost_zone_still_counts_in_a_spread(policy, verdict):
    spread = {
        "maxSkew": 1,
        "topologyKey": ZONE,
        "whenUnsatisfiable": "DoNotSchedule",
        "nodeTaintsPolicy": policy,
    }
    settings = {
        "meta": {"labels": {"x": "y"}},
        "topologySpreadConstraints": [spread | {"labelSelector": {"matchLabels": {"x": "y"}}}],
    }
    cluster = [item for name in "ab" for item in (node(name, zone=name), app(f"p{name}", name, **settings))]
    assert drain(*cluster, what=["--zone=a"])[0] == verdict


def test_each_takes_the_nodes_one_at_a_time():
    cluster = node("a", pool="p"), node("b", pool="p"), node("c", "1"), app("p", "a", "4"), app("q", "b", "4")
    assert drain(*cluster, what=["--pool=p"])[0] == "no"
    answer = answer_to("can-drain", "-l", "karpenter.sh/nodepool in (p)", "--each", cluster=cluster)
    assert answer["nodes"] == [{"name": "a", "verdict": "yes"}, {"name": "b", "verdict": "yes"}]


def test_a_budget_that_waits_for_health_is_maybe_and_empty_dirs_are_mentioned():
    sick = {"conditions": [{"type": "Ready", "status": "False"}]}
    budget = api_object("PodDisruptionBudget", "b", "policy/v1", spec={"maxUnavailable": 1, "selector": {}})
    cluster = (
        node("a"),
        node("b"),
        app("p", "a", volumes=[{"emptyDir": {}}]),
        app("q", "b", status=sick),
        budget,
    )
    answer = answer_to("can-drain", "a", cluster=cluster)
    assert (answer["verdict"], answer["budgets"][0]["pods"]) == ("maybe", ["default/p"])
    assert "emptyDir data of default/replicaset/p" in answer["notes"][0]
    assert drain(*cluster, what=["b"])[0] == "yes"  # The sick pod itself may go.


@pytest.mark.parametrize(
    ("namespaces", "verdict"),
    [([], "maybe"), (["a"], "maybe"), (["kube-system"], "yes"), (["a", "b"], "yes")],
)
def test_a_file_that_looks_partial_is_never_a_yes(namespaces, verdict):
    cluster = [node("a"), node("b"), *(app("p", "a", meta={"namespace": name}) for name in namespaces)]
    cluster[0]["metadata"]["resourceVersion"] = "7"
    assert drain(*cluster)[0] == verdict
    assert answer_to("fit", "cpu=1", "--count=1", cluster=cluster)["verdict"] == verdict


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name the nodes"),
        ("ip-10-0-2-3", "did you mean"),
        ("--zone eu-west-1", "did you mean eu-west-1a"),
        ("-l none=such", "no node meets"),
        ("-l a=b,", "not a label selector"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    assert cause in refusal("can-drain", "--demo", *arguments.split())


def scattered(rng, nodes, fullness):
    world = World(rng, "w", nodes=nodes, share=rng.choice([0, 0.3, 1]))
    pods = world.pods(fullness)
    for item in pods:
        item["spec"]["nodeName"] = (
            rng.choice(world.nodes)["metadata"]["labels"][HOST] if rng.random() < 0.95 else None
        )
    return world.objects + pods


def test_the_bound_never_overrules_the_trials(monkeypatch):
    rng, proofs, real = random.Random(SEED), [], losses.surely_placed
    for _ in range(25):
        cluster = scattered(rng, rng.choice([6, 12, 40]), rng.uniform(0.1, 0.6))
        monkeypatch.setattr(losses, "surely_placed", lambda *given: proofs.append(real(*given)) or proofs[-1])
        quick = answer_to("nodes", cluster=cluster)
        monkeypatch.setattr(losses, "surely_placed", lambda *given: False)
        assert quick == answer_to("nodes", cluster=cluster)
    assert sum(proofs) > 500


def test_the_same_state_gives_the_same_answer_in_any_order():
    rng = random.Random(SEED)
    for _ in range(10):
        cluster = scattered(rng, 6, 0.7)
        first = answer_to("can-drain", "--zone=w-x", cluster=cluster)
        rng.shuffle(cluster)
        assert answer_to("can-drain", "--zone=w-x", cluster=cluster) == first
