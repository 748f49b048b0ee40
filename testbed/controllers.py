"""kube-controller-manager, and as much of a kubelet as its controllers wait for."""

import threading
from typing import Self

from testbed.binaries import binary
from testbed.control_plane import ADMIN, ControlPlane, path_of
from testbed.processes import Process

_CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,cronjob,disruption"


class ControllerManager(Process):
    def __init__(self, plane: ControlPlane) -> None:
        super().__init__(
            [
                binary("kube-controller-manager", plane.version),
                f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}",
                f"--controllers={_CONTROLLERS}",
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=1000",
                "--kube-api-burst=1000",
            ]
        )


class Kubelets:
    """Makes each bound pod ready, and ends each that is terminating."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}
        while not self._stop.wait(0.1):
            for pod in self._plane.items("/api/v1/pods"):
                # A pod may have gone since the list, and a StatefulSet's may have come back under its name.
                same = {"uid": pod["metadata"]["uid"]}
                if "deletionTimestamp" in pod["metadata"]:
                    self._plane.call("DELETE", path_of(pod), {"gracePeriodSeconds": 0, "preconditions": same})
                elif pod["spec"].get("nodeName") and pod["status"]["phase"] == "Pending":
                    change = {"metadata": same, "status": {"phase": "Running", "conditions": [ready]}}
                    self._plane.call("PATCH", f"{path_of(pod)}/status", change)
