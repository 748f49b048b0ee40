"""Every scenario goes through `promtool test rules` with one and two replicas, and one and two clusters."""

import json
import re

import pytest
import yaml

from testbed import chart
from testbed.binaries import binary
from testbed.processes import ROOT, output

RULES_FILE = ROOT / "deploy/prometheus/rules.yaml"
ALERTS = {
    entry["alert"]: entry
    for entry in yaml.safe_load(RULES_FILE.read_text())["groups"][0]["rules"]
    if "alert" in entry
}
MINUTES = 100


def held(*spans):
    """A value for each minute: 1 within the spans, and 0 outside."""
    return [int(any(start <= minute < end for start, end in spans)) for minute in range(MINUTES)]


def healthy():
    """Ten nodes in pool p, all with kube-proxy's unbounded flag."""
    series = {'headroom_pending_requests{state="unschedulable",resource="pods"': 0}
    series['headroom_pool_free_after_loss{pool="p",domain="node",resource="cpu"'] = -1
    series['headroom_zone_stranded_pods{pool="p",zone="z",reason="room"'] = 3
    series['headroom_node_stranded_pods{node="n1",pool="p",reason="rules"'] = 1
    series['headroom_node_stranded_pods{node="n1",pool="p",reason="uncertain"'] = 1
    for number in range(10):
        series |= node_series(f"n{number}")
    return series


def node_series(name, pool="p"):
    of = f'node="{name}",pool="{pool}"'
    return {
        **{pressure(kind, name, pool): 0 for kind in ("Memory", "Disk", "PID")},
        f'headroom_node_condition{{{of},condition="Ready",status="unknown"': 0,
        f"headroom_node_swap_capacity_bytes{{{of}": 0,
        loss(pool, name): 0,
        f'headroom_node_allocatable{{{of},resource="memory"': 100,
        f'headroom_node_limits{{{of},resource="memory"': 200,
        f'headroom_node_limit_unbounded{{{of},resource="memory"': 1,
    }


def pressure(kind, name="n0", pool="p"):
    return f'headroom_node_condition{{node="{name}",pool="{pool}",condition="{kind}Pressure",status="true"'


def loss(pool, name="n0"):
    return f'headroom_node_stranded_pods{{node="{name}",pool="{pool}",reason="room"'


def swap(name):
    return f'headroom_node_swap_capacity_bytes{{node="{name}",pool="p"'


SILENT = 'headroom_node_condition{node="n0",pool="p",condition="Ready",status="unknown"'
PENDING = 'headroom_pending_requests{state="unschedulable",resource="pods"'
LIMITS = 'headroom_node_limits{node="n0",pool="p",resource="memory"'
# What differs from healthy, and what fires at given minutes.
SCENARIOS = {
    "healthy": ({}, {5: [], 99: []}),
    **{
        f"{kind} pressure, for the kubelet's hold": (
            {pressure(kind): held((10, 15))},
            {10: [], 11: [f"Node{kind}Pressure"], 14: [f"Node{kind}Pressure"], 15: []},
        )
        for kind in ("Memory", "Disk", "PID")
    },
    "pressure returns": (
        {pressure("PID"): held((10, 15), (30, 35), (50, 55))},
        {40: [], 50: ["NodePressureRecurring"], 60: ["NodePressureRecurring"]},
    ),
    "three nodes of ten": (
        {pressure("Disk", f"n{n}"): held((10 + 10 * (n == 2), 30)) for n in range(3)}
        | {pressure("PID"): held((10, 19))},
        {
            15: ["NodeDiskPressure"] * 2 + ["NodePIDPressure"],
            21: ["NodeDiskPressure"] * 3 + ["PoolUnderPressure"],
            30: [],
        },
    ),
    "the only node of a pool": (
        node_series("solo", "q") | {pressure("PID", "solo", "q"): 1, loss("q", "solo"): 1},
        {99: ["NodePIDPressure"]},
    ),
    "a silent kubelet": (
        {SILENT: held((5, 9), (20, 40))},
        {8: [], 24: [], 25: ["NodePressureUnknown"], 40: []},
    ),
    "no room for a loss": ({loss("p"): 2, loss("p", "n1"): 1}, {59: [], 60: ["PoolCannotLoseNode"]}),
    "an ignored pool": (
        node_series("c0", "control-plane")
        | node_series("c1", "control-plane")
        | {loss("control-plane", "c0"): 1},
        {99: []},
    ),
    "a Karpenter pool": ({loss("p"): 1, 'headroom_pool_info{pool="p",autoscaler="karpenter"': 1}, {99: []}),
    "unschedulable": (
        {PENDING: held((5, 15), (20, 50))},
        {14: [], 34: [], 35: ["PodsUnschedulable"], 50: []},
    ),
    "overcommitted": ({LIMITS: 201}, {59: [], 60: ["NodeMemoryOvercommitted"]}),
    "swap on one node": ({swap("n0"): 8}, {59: [], 60: ["PoolSwapPartial"]}),
    "swap on every node": ({swap(f"n{n}"): 8 for n in range(10)}, {99: []}),
}


def replica(series, instance, *, cluster="", up=None, serving=None, present=None):
    """Each of `up`, `serving` and `present` has a flag for each minute."""
    present = present or [1] * MINUTES
    labels = f'job="headroom",instance="{instance}",namespace="monitoring",cluster="{cluster}"'

    def written(values, shown):
        values = values if isinstance(values, list) else [values] * MINUTES
        gaps = ["stale" if minute and shown[minute - 1] else "_" for minute in range(MINUTES)]
        return " ".join(str(entry) if on else gap for entry, on, gap in zip(values, shown, gaps, strict=True))

    inputs = [
        {"series": f"{name},{labels}}}", "values": written(entry, serving or present)}
        for name, entry in series.items()
    ]
    return [*inputs, {"series": f"headroom_up{{{labels}}}", "values": written(up or 1, present)}]


def case(inputs, expected, cluster=""):
    named = f',cluster="{cluster}"' if cluster else ""
    checks = [
        {
            "expr": 'count by (cluster, alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{minute}m",
            "exp_samples": [
                {"labels": f'{{alertname="Headroom{name}"{named}}}', "value": names.count(name)}
                for name in set(names)
            ],
        }
        for minute, names in expected.items()
    ]
    return {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}


@pytest.fixture
def promtool(tmp_path):
    def passes(*cases, rules=RULES_FILE):
        (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(rules)], "tests": cases}))
        return "SUCCESS" in output(binary("promtool"), "test", "rules", tmp_path / "test.yml")

    return passes


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(promtool, name):
    changes, expected = SCENARIOS[name]
    series = healthy() | changes
    # Restarts under a new name, each with a minute of nothing and a minute of syncing.
    lives = [(0, 12), (13, 22), (23, 55), (56, MINUTES)]
    restarting = [
        entry
        for start, end in lives
        for entry in replica(
            series,
            f"r{start}",
            **dict.fromkeys(("up", "serving"), held((start + bool(start), end))),
            present=held((start, end)),
        )
    ]
    assert promtool(
        case(replica(series, "a"), expected),
        case(replica(series, "a") + replica(series, "b"), expected),
        case(replica(series, "a", cluster="x") + replica(healthy(), "a", cluster="y"), expected, "x"),
        case(restarting, expected),
    )


def test_every_alert_fires_in_some_scenario():
    fired = {
        f"Headroom{name}"
        for _, expected in SCENARIOS.values()
        for names in expected.values()
        for name in names
    }
    assert fired | {"HeadroomBlind"} == set(ALERTS)


@pytest.mark.parametrize("cluster", ["", "x"])
def test_blind_fires_long_before_other_alerts_resolve(promtool, cluster):
    pressed = healthy() | {pressure("PID"): 1}
    other = replica(healthy(), "a", cluster="y") if cluster else []
    expected = {
        12: ["NodePIDPressure"],
        13: ["NodePIDPressure", "Blind"],
        23: ["NodePIDPressure", "Blind"],
        30: ["Blind"],
    }
    until_10 = held((0, 10))
    looping = held((0, 10), *((start, start + 1) for start in range(11, MINUTES, 2)))
    assert promtool(
        case(
            replica(pressed, "a", cluster=cluster, up=until_10, serving=held((0, 15))) + other,
            expected,
            cluster,
        ),
        case(replica(pressed, "a", cluster=cluster, present=until_10) + other, expected, cluster),
        case(
            replica(pressed, "a", cluster=cluster, up=until_10, serving=until_10, present=looping) + other,
            expected,
            cluster,
        ),
    )


def test_an_exporter_that_was_never_there(promtool):
    assert promtool(case([], {2: [], 3: ["Blind"]}))


def test_a_stale_replica_is_not_believed_and_pages_nobody(promtool):
    stale = replica(healthy() | {pressure("PID"): 1}, "b", up=[0] * MINUTES)
    assert promtool(case(replica(healthy(), "a") + stale, {10: []}))


def test_figures_in_descriptions_are_not_doubled(promtool):
    series = healthy() | {PENDING: 7}
    annotations = ALERTS["HeadroomPodsUnschedulable"]["annotations"]
    alert = {
        "exp_labels": {"severity": "warning", "state": "unschedulable", "namespace": "kube-headroom"},
        "exp_annotations": annotations | {"description": "The scheduler finds no node for 7 pods."},
    }
    check = {"eval_time": "20m", "alertname": "HeadroomPodsUnschedulable", "exp_alerts": [alert]}
    assert promtool(case(replica(series, "a") + replica(series, "b"), {}) | {"alert_rule_test": [check]})


def test_thresholds_are_chart_values(promtool, tmp_path):
    thresholds = {"lossIgnoredPools": r"p|spot-\d+", "memoryLimitRatio": 1.5, "memoryLimitFor": "5m"}
    rules = chart.rules(thresholds=thresholds, disabled=["HeadroomNodePIDPressure"])
    (tmp_path / "rules.yml").write_text(json.dumps(rules))
    inputs = replica(healthy() | {loss("p"): 1, pressure("PID"): 1}, "a")
    expected = dict.fromkeys((5, 99), ["NodeMemoryOvercommitted"] * 10)
    assert promtool(case(inputs, expected), rules=tmp_path / "rules.yml")


@pytest.mark.parametrize("name", ALERTS)
def test_each_alert_explains_itself(name):
    alert = ALERTS[name]
    assert alert["labels"]["severity"] in ("info", "warning", "critical")
    assert alert["annotations"].keys() == {"summary", "description", "runbook"}
    section = re.search(rf"^## {name}\n(.*?)(?=^## |\Z)", (ROOT / "docs/alerts.md").read_text(), re.M | re.S)
    assert "```sh" in section[1]
