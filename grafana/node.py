"""One node."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders.dashboard import Dashboard

from grafana import panels
from grafana.panels import ANY_IS_BAD, FULLNESS, Column, Panel, figure, graph, grid, timeline
from grafana.queries import NODE, fresh, resource

_FLOOR = "limits: UNBOUNDED, declared part only"


def _of_node(metric: str, *matchers: str, by: str = "node") -> str:
    return fresh(f"node_{metric}", by, NODE, *matchers)


def _against_allocatable(title: str, name: str, unit: str) -> Panel:
    allocatable, requests, limits, flag = (
        _of_node(metric, resource(name))
        for metric in ("allocatable", "requests", "limits", "limit_unbounded")
    )
    queries = {
        "allocatable": allocatable,
        "requests": requests,
        "limits": f"{limits} and {flag} == 0",
        _FLOOR: f"{limits} and {flag} == 1",
    }
    about = "A solid limits line is a real ceiling. A dotted one is not: some pod has no limit."
    return graph(title, about, queries, unit, dashed=_FLOOR)


def _conditions() -> Panel:
    def status(which: str, value: str) -> str:
        return _of_node("condition", f'condition{which}"Ready"', f'status="{value}"', by="condition")

    return timeline(
        "Conditions",
        "Ready is trouble when false, and the others when true. A gap means that the exporter was blind.",
        {
            "Ready": f"{status('=', 'false')} + 2 * {status('=', 'unknown')}",
            "{{condition}}": f"{status('!=', 'true')} + 2 * {status('!=', 'unknown')}",
        },
        {0: ("OK", "green"), 1: ("Trouble", "red"), 2: ("Unknown", "purple")},
    )


def node() -> Dashboard:
    summary = [
        panels.freshness(),
        figure(
            "Schedulable",
            "Ready, uncordoned, free of pressure and not on its way in or out.",
            f"{_of_node('schedulable')} - {_of_node('cordoned')}",
            steps=[(None, "gray")],
            meanings={1: ("Yes", "green"), 0: ("No", "red"), -1: ("Cordoned", "orange")},
        ),
        figure("Pods", "Unfinished pods on the node.", _of_node("requests", resource("pods"))),
        figure(
            "No memory limit",
            "Pods that can use all of it, DaemonSets aside. At 0, a dotted limit is due to those alone.",
            " - ".join(
                _of_node(name, resource("memory")) for name in ("unbounded_pods", "daemon_unbounded_pods")
            ),
        ),
        figure(
            "Swap", "Unknown where the kubelet is too old to tell.", _of_node("swap_capacity_bytes"), "bytes"
        ),
        figure(
            "Stranded if lost",
            "Its pods that would find no other node. `can-drain NODE` names them.",
            f"sum({_of_node('stranded_pods', by='reason')})",
            steps=ANY_IS_BAD,
        ),
        figure("Could swap", "Pods that LimitedSwap would let swap.", _of_node("swap_eligible_pods")),
    ]
    usage = [
        _against_allocatable("CPU, in cores", "cpu", "short"),
        _against_allocatable("Memory", "memory", "bytes"),
        _against_allocatable("Ephemeral storage", "ephemeral-storage", "bytes"),
    ]
    swap = graph(
        "Swap",
        "The allowance assumes LimitedSwap, which the API does not reveal. It is not usage.",
        {"capacity": _of_node("swap_capacity_bytes"), "allowance": _of_node("swap_allowance_bytes")},
        "bytes",
    )
    offered = f"({_of_node('allocatable', by='resource')} > 0)"
    shares = grid(
        "Every resource",
        "Requests as a share of allocatable, devices and hugepages included.",
        [
            Column(title, f"{_of_node(metric, by='resource')} / {offered}", "percentunit", FULLNESS)
            for title, metric in (("Booked", "requests"), ("By DaemonSets", "daemon_requests"))
        ],
    )
    rows: list[tuple[int, Sequence[Panel]]] = [
        (4, summary),
        (9, usage),
        (7, [_conditions()]),
        (8, [swap, shares]),
    ]
    about = "One node's requests, limits, conditions and swap."
    return panels.board(panels.NODE_UID, "Headroom / Node", about, rows).with_variable(panels.node_variable())
