"""A stand-in for metrics-server, behind the real API server's aggregator."""

import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import urlsplit

from testbed.control_plane import ControlPlane, Object
from testbed.processes import eventually

_VERSION = "metrics.k8s.io/v1beta1"
_SAMPLE = {"timestamp": "2026-12-01T00:00:00Z", "window": "15s"}


class MetricsApi:
    def __init__(self, plane: ControlPlane, nodes: dict[str, Object], pods: dict[str, list[Object]]) -> None:
        """Use by node, and for each container of the pods in the namespace `default`."""
        self.delay = 0.0
        self._plane = plane
        of_nodes = [{"metadata": {"name": name}, "usage": use, **_SAMPLE} for name, use in nodes.items()]
        of_pods = {
            name: {
                "metadata": {"name": name, "namespace": "default"},
                "containers": [{"name": f"c{number}", "usage": use} for number, use in enumerate(uses)],
                **_SAMPLE,
            }
            for name, uses in pods.items()
        }
        resources = [
            {
                "name": f"{kind.lower()}s",
                "singularName": "",
                "kind": f"{kind}Metrics",
                "namespaced": kind == "Pod",
                "verbs": ["get", "list"],
            }
            for kind in ("Node", "Pod")
        ]
        self._answers: dict[str, Object] = {
            "": {
                "kind": "APIResourceList",
                "apiVersion": "v1",
                "groupVersion": _VERSION,
                "resources": resources,
            },
            "/nodes": {"kind": "NodeMetricsList", "items": of_nodes},
            "/namespaces/default/pods": {"kind": "PodMetricsList", "items": list(of_pods.values())},
            **{
                f"/namespaces/default/pods/{name}": {"kind": "PodMetrics", **item}
                for name, item in of_pods.items()
            },
        }

    def __enter__(self) -> Self:
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                path = urlsplit(self.path).path.removeprefix(f"/apis/{_VERSION}")
                time.sleep(api.delay if path else 0)
                self.send_response(200 if path in api._answers else 404)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"apiVersion": _VERSION, **api._answers.get(path, {})}).encode())

            def log_message(self, *_: object) -> None:
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._plane.folder / "server.pem")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        service = {"name": "metrics", "namespace": "default"}
        spec = {
            "group": "metrics.k8s.io",
            "version": "v1beta1",
            "groupPriorityMinimum": 100,
            "versionPriority": 100,
        }
        spec |= {"service": {**service, "port": self._server.server_port}, "insecureSkipTLSVerify": True}
        self._plane.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": service,
                "spec": {"type": "ExternalName", "externalName": "localhost"},
            },
            {
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "metadata": {"name": "v1beta1.metrics.k8s.io"},
                "spec": spec,
            },
        )
        eventually(lambda: self._plane.call("GET", f"/apis/{_VERSION}/nodes").status == 200)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
