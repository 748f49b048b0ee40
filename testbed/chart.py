"""Rendering the Helm chart."""

import json
from typing import Any

import yaml

from testbed.binaries import NEWEST, binary
from testbed.processes import ROOT, output

CHART = ROOT / "deploy/helm/kube-headroom"


def render(values: dict[str, Any] | None = None) -> str:
    command = binary("helm"), "template", "kube-headroom", CHART, "--namespace=kube-headroom"
    return output(*command, f"--kube-version={NEWEST}", "--values=-", stdin=json.dumps(values or {}).encode())


def by_kind(values: dict[str, Any] | None = None) -> dict[str, Any]:
    return {item["kind"]: item for item in yaml.safe_load_all(render(values)) if item}


def rules(**settings: Any) -> dict[str, Any]:
    """The content of a Prometheus rules file."""
    return dict(by_kind({"prometheusRule": {"enabled": True, **settings}})["PrometheusRule"]["spec"])
