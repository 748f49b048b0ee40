"""`fit -f` to exhaustion, beside kubernetes-sigs/cluster-capacity."""

import json
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.contenders import Figures
from testbed.control_plane import ADMIN, ControlPlane, Object
from testbed.headroom import COMMAND
from testbed.processes import isolated


def has_only_loopback() -> bool:
    """cluster-capacity's configuration names a made-up server, which it must not be able to reach."""
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def manifest(cpu: str, memory: str) -> Object:
    container = {
        "name": "app",
        "image": "app",
        "imagePullPolicy": "Always",
        "resources": {"requests": {"cpu": cpu, "memory": memory}},
    }
    spec = {"containers": [container], "terminationGracePeriodSeconds": 30}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "new", "namespace": "default"},
        "spec": spec,
    }


def _run(*command: str | Path) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as home:
        started = time.monotonic()
        done = subprocess.run(command, env=isolated(Path(home)), capture_output=True, text=True, check=True)
    return time.monotonic() - started, done.stdout


def measure_exhaustion(plane: ControlPlane, cluster_capacity: Path, runs: int) -> Figures:
    path = plane.folder / "pod.json"
    path.write_text(json.dumps(manifest("4", "8Gi")))
    kubeconfig = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    ours = [_run(*COMMAND, "fit", "-f", path, "-ojson", kubeconfig) for _ in range(runs)]
    theirs = [_run(cluster_capacity, f"--podspec={path}", kubeconfig) for _ in range(runs)]
    fits, their_fits = json.loads(ours[0][1])["workloads"][0]["fits"], int(theirs[0][1].split()[-1])
    assert fits == their_fits, f"we count {fits} pods, and cluster-capacity {their_fits}"
    return {
        "exhaustion_pods": fits,
        "exhaustion_ours_s": statistics.median(seconds for seconds, _ in ours),
        "exhaustion_cluster_capacity_s": statistics.median(seconds for seconds, _ in theirs),
    }
