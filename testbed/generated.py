"""Every committed file that is made from another. `make generate` writes them, and a test finds drift."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from exporter.api.kinds import KINDS
from exporter.metrics.declarations import (
    CLUSTER_METRICS,
    NAMESPACE_METRICS,
    Declaration,
    node_metrics,
    pool_metrics,
)
from exporter.metrics.exporter_metrics import EXPORTER_METRICS
from exporter.metrics.passes import NODE_STRANDED, PASS_METRICS, ZONE_STRANDED
from grafana.node import node
from grafana.overview import overview
from testbed import chart
from testbed.processes import ROOT, output

METRIC_TABLES: list[Sequence[Declaration[Any]]] = [
    node_metrics(),
    pool_metrics({}),
    CLUSTER_METRICS,
    NAMESPACE_METRICS,
    [
        NODE_STRANDED._replace(labels=("node", "pool", *NODE_STRANDED.labels)),
        ZONE_STRANDED._replace(labels=("zone", "pool", *ZONE_STRANDED.labels)),
        *PASS_METRICS,
    ],
    EXPORTER_METRICS,
]
_NOTICE = "# Made from the Helm chart by `make generate`.\n"
_NAMESPACE = """apiVersion: v1
kind: Namespace
metadata:
  name: kube-headroom
  labels:
    pod-security.kubernetes.io/enforce: restricted
"""


def _schema(path: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        outputs = f"--python_out={folder}", f"--pyi_out={folder}"
        output(
            sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, "exporter/api/schema.proto", cwd=ROOT
        )
        return Path(folder, path).read_text()


def _dashboard(make: Callable[[], Dashboard]) -> str:
    return JSONEncoder(sort_keys=True, indent=1).encode(make().build()) + "\n"


def _rules() -> str:
    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    groups = chart.rules()["groups"]
    for group in groups:
        group["rules"] = [
            dict(sorted(rule.items(), key=lambda field: field[0] not in ("alert", "record")))
            for rule in group["rules"]
        ]
    return _NOTICE + yaml.dump({"groups": groups}, Dumper=Dumper, sort_keys=False, width=110)


def rbac_rules() -> str:
    by_group: dict[str, list[str]] = {}
    for kind in KINDS:
        if kind.watched:
            by_group.setdefault(kind.group, []).append(kind.resource)
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": ["list", "watch"]}
        for group, resources in by_group.items()
    ]
    return yaml.safe_dump(rules, default_flow_style=None)


def _table(declarations: Iterable[Declaration[Any]]) -> str:
    rows = (
        f"| `{declared.name}` | {', '.join(f'`{label}`' for label in declared.labels)} | {declared.help} |\n"
        for declared in declarations
    )
    return "| Metric | Labels | Value |\n|---|---|---|\n" + "".join(rows)


def _metrics_page() -> str:
    """The page as it is, with its tables made anew."""
    tables = iter(map(_table, METRIC_TABLES))
    page = (ROOT / "docs/metrics.md").read_text()
    page = re.sub(r"\| Metric \| Labels .*\n(\|.*\n)*", lambda _: next(tables), page)
    assert next(tables, None) is None, "docs/metrics.md has lost a table"
    return page


GENERATED: dict[str, Callable[[], str]] = {
    **{
        path: partial(_schema, path) for path in ("exporter/api/schema_pb2.py", "exporter/api/schema_pb2.pyi")
    },
    **{
        f"{folder}/kube-headroom-{make.__name__}.json": partial(_dashboard, make)
        for make in (overview, node)
        # A chart cannot read outside its declared folder.
        for folder in ("grafana", "deploy/helm/kube-headroom/files/dashboards")
    },
    "deploy/helm/kube-headroom/files/rbac-rules.yaml": rbac_rules,
    "deploy/prometheus/rules.yaml": _rules,
    "deploy/kubernetes/kube-headroom.yaml": lambda: _NOTICE + _NAMESPACE + chart.render(),
    "docs/metrics.md": _metrics_page,
}

if __name__ == "__main__":
    for name, content in GENERATED.items():
        (ROOT / name).write_text(content())
