"""kube-scheduler, whose cache is the reference for every request total."""

import json
import re
import signal
import ssl

from testbed.binaries import binary
from testbed.control_plane import ADMIN, ControlPlane
from testbed.processes import Process, free_port
from testbed.web import Answer, fetch

Totals = dict[str, dict[str, float]]

_NODE = re.compile(
    r"Node name: (\S+)\s+Deleted: false\s+Requested Resources: &\{MilliCPU:(\d+) Memory:(\d+) "
    r"EphemeralStorage:(\d+) AllowedPodNumber:\d+ ScalarResources:map\[(.*?)\]\}"
    r".*?Scheduled Pods\(number: (\d+)\)",
    re.DOTALL,
)


class Scheduler(Process):
    def __init__(self, plane: ControlPlane, *flags: str) -> None:
        port = free_port()
        self._url = f"https://127.0.0.1:{port}"
        self._tls: ssl.SSLContext = plane.tls
        config = plane.folder / f"scheduler-{port}"
        settings = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {
                "kubeconfig": str(plane.kubeconfig({"token": ADMIN})),
                "qps": 5000,
                "burst": 5000,
            },
            "leaderElection": {"leaderElect": False},
            "percentageOfNodesToScore": 100,
            "podMaxBackoffSeconds": 1,
        }
        config.write_text(json.dumps(settings))
        super().__init__(
            [
                binary("kube-scheduler", plane.version),
                f"--config={config}",
                "--bind-address=127.0.0.1",
                f"--secure-port={port}",
                f"--tls-cert-file={plane.folder / 'server.pem'}",
                f"--tls-private-key-file={plane.folder / 'server.pem'}",
                "--authorization-always-allow-paths=/readyz,/metrics/resources",
                *flags,
            ]
        )

    def ready(self) -> bool:
        return fetch(f"{self._url}/readyz", tls=self._tls).status == 200

    def gzipped(self) -> Answer:
        return fetch(f"{self._url}/metrics/resources", headers={"Accept-Encoding": "gzip"}, tls=self._tls)

    def plain(self) -> Answer:
        return fetch(f"{self._url}/metrics/resources", tls=self._tls)

    def requests(self) -> Totals:
        """Each node's requests in cores, bytes and counts, without zeros, from the dump of the cache."""
        self.wait_for(lambda: "Serving securely" in self.log)  # Before that, the signal would end it.
        before = len(self.log)
        self.popen.send_signal(signal.SIGUSR2)
        self.wait_for(lambda: "Dump of scheduling queue" in self.log[before:], every=0.2)
        totals = {}
        for name, cpu, memory, storage, others, pods in _NODE.findall(self.log[before:]):
            amounts = {"cpu": int(cpu) / 1000, "memory": memory, "ephemeral-storage": storage, "pods": pods}
            amounts |= dict(pair.rsplit(":", 1) for pair in others.split())
            totals[name] = {resource: float(value) for resource, value in amounts.items() if float(value)}
        return totals
