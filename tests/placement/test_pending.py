from tests.objects import answer_to, api_object, headroom, node, owned, pod, taint


def waiting(name, cpu, workload="w", **settings):
    return owned(pod(name, None, cpu, **settings), name=workload)


def test_the_nearest_miss_and_the_nodes_by_reason():
    cluster = (
        node("near", "1700m"),
        node("far", "1"),
        node("tainted", taints=[taint("t")]),
        waiting("p", "2"),
        waiting("q", "2"),
    )
    assert answer_to("pending", cluster=cluster)["workloads"] == [
        {
            "kind": "ReplicaSet",
            "namespace": "default",
            "name": "w",
            "pods": 2,
            "state": "unschedulable",
            "refusals": {"insufficient cpu": 2, "taint t": 1},
            "nearest": {"node": "near", "lacks": {"cpu": 0.3}},
            "why": [],
        }
    ]
    assert answer_to("pending", "-n", "other", cluster=cluster)["workloads"] == []


def test_each_state():
    cluster = [
        node("n", "4"),
        *(waiting(f"p{n}", "2", "some") for n in range(3)),
        waiting("g", "1", "gated", schedulingGates=[{"name": "g"}]),
        waiting("l", "9", "low", priority=-1),
        waiting("c", "1", "claiming", volumes=[{"persistentVolumeClaim": {"claimName": "c"}}]),
        api_object("PersistentVolumeClaim", "c"),
    ]
    assert [
        (item["name"], item["state"], item["pods"])
        for item in answer_to("pending", cluster=cluster)["workloads"]
    ] == [
        ("some", "unschedulable", 1),
        ("claiming", "uncertain", 1),
        ("some", "fits", 2),
        ("gated", "gated", 1),
        ("low", "low_priority", 1),
    ]
    assert answer_to("nodes", cluster=cluster)["pending"] == {
        "unschedulable": 0,
        "gated": 1,
        "waiting": 4,
        "low_priority": 1,
    }


def test_a_nominated_pod_may_have_the_room_that_is_held_for_it():
    cluster = node("n", "4"), waiting("p", "3", status={"nominatedNodeName": "n"}), waiting("q", "2", "other")
    found = answer_to("pending", cluster=cluster)["workloads"]
    assert {item["name"]: item["state"] for item in found} == {"w": "fits", "other": "unschedulable"}


def test_the_table_names_the_nearest_miss():
    assert (
        "Nearest: ip-10-0-3-156.eu-west-1.compute.internal lacks 7240m cpu"
        in headroom("pending", "--demo").stdout
    )
