"""What the chart and dashboard tests share."""

import re
import time

import pytest

from testbed.dashboards import DASHBOARDS, filled, panel_queries

EVERYTHING = {
    "replicas": 2,
    "priorityClassName": "system-cluster-critical",
    "poolLabels": ["example.com/pool"],
    "nodeLabels": ["kubernetes.io/arch"],
    "shapes": {"small": None, "gpu": "nvidia.com/gpu=1"},
    "extraArgs": ["--log.format=json"],
    "webConfig": {"secretName": "web", "tls": True},
    "serviceMonitor": {"enabled": True, "labels": {"release": "stack"}, "endpoint": {"interval": "15s"}},
    "prometheusRule": {
        "enabled": True,
        "labels": {"release": "stack"},
        "runbookUrl": "https://wiki.example/a",
    },
    "dashboards": {"enabled": True},
    "networkPolicy": {"enabled": True},
}


def operator_kind(kind):
    """Enough of a prometheus-operator resource for the server to store it."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def check_every_query(prometheus, node):
    """For a Prometheus that has one exporter with no cluster label, and two as cluster `two`."""
    now = time.time()

    def ask(query):
        found = prometheus.query(query, time=now)
        prometheus.api("query_range", query=query, start=now - 60, end=now, step=15)
        return {tuple(sorted(labels.items())): value for labels, value in found}

    pairs = zip(panel_queries(node=node), panel_queries(node=node, cluster="two"), strict=True)
    empty = set()
    for (name, with_one, _), (_, with_two, _) in pairs:
        one, two = ask(with_one), ask(with_two)
        assert one.keys() == two.keys(), name
        assert one == pytest.approx(two) or "Last contact" in name, name
        empty |= set() if one else {name}
    for variable in (
        declared
        for board in DASHBOARDS
        for declared in board["templating"]["list"]
        if declared["type"] == "query"
    ):
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        one, two = (
            prometheus.api(
                f"label/{label}/values", **{"match[]": filled(selector, node=node, cluster=cluster)}
            )
            for cluster in ("", "two")
        )
        assert one == two != []
    return empty
