"""The committed dashboards' queries, as Grafana would send them."""

import json
from collections.abc import Iterator
from string import Template
from typing import Any

from testbed.processes import ROOT

DASHBOARDS: list[Any] = [json.loads(path.read_text()) for path in sorted(ROOT.glob("grafana/*.json"))]


def filled(query: str, *, node: str, cluster: str = "", pool: str = ".*") -> str:
    return Template(query).substitute(node=node, cluster=cluster, pool=pool)


def panel_queries(**variables: str) -> Iterator[tuple[str, str, bool]]:
    """Each query's name and text, and whether it is an instant one."""
    for board in DASHBOARDS:
        for panel in board["panels"]:
            for target in panel["targets"]:
                name = f"{board['title']} / {panel['title']} / {target['legendFormat']}"
                yield name, filled(target["expr"], **variables), target["instant"]
