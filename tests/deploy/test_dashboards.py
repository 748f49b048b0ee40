import json
import re
from itertools import combinations

import pytest

from testbed.control_plane import write_kubeconfig
from testbed.dashboards import DASHBOARDS, panel_queries
from testbed.processes import ROOT, free_port
from testbed.prometheus import Prometheus, job
from tests.objects import headroom

NODE = "ip-10-0-18-71.eu-west-1.compute.internal"  # In the demo: under pressure, with swap, unbounded.
SHAPES = {"plain": "cpu=1", "gpu": "cpu=1,nvidia.com/gpu=1"}
BOUNDED = ("CPU, in cores / limits", "Memory / limits", "Ephemeral storage / limits")


@pytest.mark.parametrize("board", DASHBOARDS, ids=lambda board: board["uid"])
def test_layout_and_labelling(board):
    panels = board["panels"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    for panel in panels:
        assert panel["description"]
        assert panel["fieldConfig"]["defaults"]["unit"]
        assert panel["datasource"]["uid"] == "${datasource}"
        assert len({target["refId"] for target in panel["targets"]}) == len(panel["targets"])
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24
    for a, b in combinations([panel["gridPos"] for panel in panels], 2):
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in ("xw", "yh"))


@pytest.fixture
def prometheus(serve, start, tmp_path):
    """The demo as three clusters: with one exporter and no label, with two, and with a blind one."""
    first, second = (
        serve("--demo", *(f"--shape={name}:{size}" for name, size in SHAPES.items())) for _ in range(2)
    )
    nowhere = write_kubeconfig(tmp_path / "config", {"server": f"https://127.0.0.1:{free_port()}"}, {})
    blind = serve("--kubeconfig", nowhere)
    jobs = [
        job([first.address], "one"),
        job([first.address, second.address], "two", cluster="two"),
        job([blind.address], "blind", cluster="blind"),
    ]
    prometheus = start(Prometheus(jobs))
    prometheus.wait_for(lambda: len(prometheus.values("headroom_up")) == 4)
    prometheus.wait_for(lambda: len(prometheus.values("headroom_placement_duration_seconds")) == 3)
    return prometheus


def answers(prometheus, **variables):
    return {
        name: sorted((sorted(labels.items()), value) for labels, value in prometheus.query(query))
        for name, query, _ in panel_queries(node=NODE, **variables)
    }


def test_blind_shows_nothing_but_that_and_unbounded_is_no_ceiling(prometheus):
    seen = {name: found for name, found in answers(prometheus, cluster="blind").items() if found}
    assert seen == {f"Headroom / {board} / Data / Data": [([], 0)] for board in ("Node", "Overview")}
    one = answers(prometheus)
    assert [one[f"Headroom / Node / {name}"] for name in BOUNDED] == [[], [], []]
    assert one["Headroom / Node / CPU, in cores / limits: UNBOUNDED, declared part only"][0][1] == 13.75
    assert one["Headroom / Overview / Under pressure / Under pressure"] == [([], 3)]
    assert answers(prometheus, pool="batch")["Headroom / Overview / Under pressure / Under pressure"] == [
        ([], 2)
    ]


def test_totals_of_room_agree_with_the_reports(prometheus):
    for pool, chosen in ((".*", []), ("gpu", ["--pool=gpu"])):
        shown = answers(prometheus, pool=pool)
        assert shown["Headroom / Overview / More pods that fit / {{shape}}"] == [
            ([("shape", name)], json.loads(headroom("fit", size, "--demo", "-ojson", *chosen).stdout)["fits"])
            for name, size in sorted(SHAPES.items())
        ]
        pools = json.loads(headroom("nodes", "--demo", "-ojson", *chosen).stdout)["pools"]
        free = sum(pool["resources"]["cpu"]["free"] for pool in pools if chosen or not pool["taints"])
        assert shown["Headroom / Overview / CPU free / CPU free"] == [([], pytest.approx(free))]


def test_the_cookbook(prometheus):
    queries = re.findall(r"```promql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.DOTALL)
    assert len(queries) > 10
    for query in queries:
        assert bool(prometheus.query(query)) == ("headroom_" in query), query
