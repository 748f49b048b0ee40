"""The three reports, on the demo, a live cluster and a file, beside kubectl."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import msgspec

from benchmarks.contenders import Figures, timed
from benchmarks.fleet import Fleet
from testbed.binaries import binary
from testbed.control_plane import ADMIN, ControlPlane
from testbed.headroom import COMMAND
from testbed.processes import isolated

_KUBECTL_MOST_NODES = 1000  # Beyond this `kubectl get -o json` needs more memory than the server does.
_DEMO_NODE = "ip-10-0-2-34.eu-west-1.compute.internal"


def _seconds(runs: int, *command: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        env = isolated(Path(home))
        return statistics.median(
            timed(lambda: subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True))
            for _ in range(runs)
        )


def _save(fleet: Fleet, path: Path) -> None:
    """As kubectl prints it: indented, and without managed fields."""
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [')
        for index, item in enumerate(fleet.objects()):
            meta = {key: value for key, value in item["metadata"].items() if key != "managedFields"}
            text = msgspec.json.format(json.dumps({**item, "metadata": meta}), indent=4)
            file.write((",\n" if index else "\n") + " " * 8 + text.replace("\n", "\n" + " " * 8))
        file.write('\n    ],\n    "kind": "List"\n}\n')


def measure_commands(plane: ControlPlane, fleet: Fleet, runs: int) -> Figures:
    saved, node = plane.folder / "cluster.json", fleet.node_names[0]
    _save(fleet, saved)
    figures = {"file_mib": saved.stat().st_size / 2**20}
    sources = {"demo": "--demo", "live": f"--kubeconfig={plane.kubeconfig()}", "file": f"--from-file={saved}"}
    for source, option in sources.items():
        described = _DEMO_NODE if source == "demo" else node
        for report in (["nodes"], ["describe", described], ["fit", "cpu=2,memory=4Gi"]):
            figures[f"{report[0]}_{source}_s"] = _seconds(runs, *COMMAND, *report, option)
    saved.unlink()
    kubectl = binary("kubectl"), f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    figures["kubectl_describe_s"] = _seconds(runs, *kubectl, "describe", "node", node)
    if len(fleet.node_names) <= _KUBECTL_MOST_NODES:
        figures["kubectl_get_s"] = _seconds(runs, *kubectl, "get", "nodes,pods", "-A", "-o", "json")
    return figures
