"""Every report, on the demo, a live cluster and a file, beside kubectl."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import msgspec

from benchmarks.contenders import Figures, timed
from benchmarks.fleet import ZONES, Fleet
from benchmarks.placement import manifest
from testbed.binaries import binary
from testbed.control_plane import ADMIN, ControlPlane
from testbed.headroom import COMMAND
from testbed.processes import isolated

_LARGE = 1000


def _seconds(runs: int, *command: str) -> float:
    def once() -> None:
        done = subprocess.run(command, env=isolated(Path(home)), stdout=subprocess.DEVNULL, check=False)
        assert done.returncode in (0, 1, 3), command  # Yes, no or maybe.

    with tempfile.TemporaryDirectory() as home:
        return statistics.median(timed(once) for _ in range(runs))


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
    is_large = len(fleet.node_names) > _LARGE
    runs = 1 if is_large else runs  # One round takes five minutes at 5,000 nodes.
    saved, node = plane.folder / "cluster.json", fleet.node_names[0]
    _save(fleet, saved)
    figures = {"file_mib": saved.stat().st_size / 2**20}
    new_pod = plane.folder / "new.json"
    new_pod.write_text(json.dumps(manifest("4", "8Gi")))
    reports = {
        "nodes": ["nodes"],
        "describe": ["describe", node],
        "fit": ["fit", "cpu=2,memory=4Gi"],
        "fit_manifest": ["fit", "-f", str(new_pod)],
        "can_drain_node": ["can-drain", node],
        "can_drain_zone": ["can-drain", "--zone", ZONES[0]],
        "pending": ["pending"],
        "workloads": ["workloads"],
    }
    figures["nodes_demo_s"] = _seconds(runs, *COMMAND, "nodes", "--demo")
    for source, option in (("live", f"--kubeconfig={plane.kubeconfig()}"), ("file", f"--from-file={saved}")):
        for name, report in reports.items():
            figures[f"{name}_{source}_s"] = _seconds(runs, *COMMAND, *report, option)
    saved.unlink()
    if is_large:
        return figures
    kubectl = binary("kubectl"), f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    figures["kubectl_describe_s"] = _seconds(runs, *kubectl, "describe", "node", node)
    return figures
