"""etcd and kube-apiserver. Nodes and pods are plain objects here: nothing runs them."""

import base64
import json
import ssl
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import trustme

from exporter.api.kinds import KINDS
from testbed.binaries import NEWEST, binary
from testbed.processes import Process, free_port
from testbed.web import Answer, fetch

Object = dict[str, Any]

ADMIN = "admin-token"
READER = "reader-token"  # May list and watch the kinds that are read, and no more.
MINIMAL = "minimal-token"  # The same for nodes and pods alone.
NOBODY = "nobody-token"
SERVER_NAME = "kubernetes.test"
_TOKENS = f"{ADMIN},admin,1,system:masters\n{READER},reader,2\n{NOBODY},nobody,3\n{MINIMAL},minimal,4\n"
# These would refuse or alter objects that no controller is here to look after.
_NO_ADMISSION = "ServiceAccount,TaintNodesByCondition,RuntimeClass,Priority"
_CLUSTER_WIDE = (
    "Node",
    "Namespace",
    "PersistentVolume",
    "CSINode",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "APIService",
    "DeviceClass",
    "ResourceSlice",
    "CertificateSigningRequest",
)


def _resource_of(item: Object) -> str:
    kind: str = item["kind"].lower()
    return f"{kind}es" if kind.endswith("s") else f"{kind}s"


def _namespace_of(item: Object) -> str:
    return "" if item["kind"] in _CLUSTER_WIDE else str(item["metadata"].get("namespace", "default"))


def path_of(item: Object) -> str:
    version, namespace = item.get("apiVersion", "v1"), _namespace_of(item)
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}{scope}/{_resource_of(item)}/{item['metadata']['name']}"


def etcd_write(item: Object, *, delete: bool = False) -> Object:
    """An operation for `ControlPlane.transact`."""
    folder = "minions" if item["kind"] == "Node" else _resource_of(item)
    parts = "/registry", folder, _namespace_of(item), item["metadata"]["name"]
    key = base64.b64encode("/".join(filter(None, parts)).encode()).decode()
    if delete:
        return {"requestDeleteRange": {"key": key}}
    value = json.dumps(item, separators=(",", ":")).encode()
    return {"requestPut": {"key": key, "value": base64.b64encode(value).decode()}}


class ControlPlane:
    def __init__(self, version: str = NEWEST) -> None:
        self.version = version
        self._etcd_binary, self._server_binary = binary("etcd"), binary("kube-apiserver", version)
        self._stack = ExitStack()
        self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="headroom-")))
        self.data = self.folder / "etcd"
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.etcd_port = free_port()
        self._etcd_url = f"http://127.0.0.1:{self.etcd_port}"
        self.server_flags: dict[str, object] = {}  # Further ones, or others in place of the usual.
        self.ca = trustme.CA()
        self.ca_file = self.folder / "ca.crt"
        self.ca.cert_pem.write_to_path(self.ca_file)
        served = self.ca.issue_cert("127.0.0.1", "::1", SERVER_NAME)
        served.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        self.ca.private_key_pem.write_to_path(self.folder / "accounts.key")
        (self.folder / "tokens.csv").write_text(_TOKENS)
        self.tls = ssl.create_default_context(cafile=self.ca_file)
        self._kubeconfigs = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(self) -> None:
        self.start_etcd()
        self.start_server()

    def stop(self) -> None:
        self.server.kill()
        self.etcd.popen.terminate()  # Cleanly, so that its data can be copied.
        self.etcd.popen.wait()

    def start_etcd(self) -> None:
        peer = f"http://127.0.0.1:{free_port()}"
        flags = {
            "data-dir": self.data,
            "listen-client-urls": self._etcd_url,
            "advertise-client-urls": self._etcd_url,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "quota-backend-bytes": 8 * 2**30,
            "max-request-bytes": 4 * 2**20,
            "snapshot-count": 5000,
            "unsafe-no-fsync": "true",
        }
        self.etcd = self._launch(self._etcd_binary, flags)
        self.etcd.wait_for(lambda: fetch(f"{self._etcd_url}/health").status == 200)

    def start_server(self) -> None:
        flags: dict[str, object] = {
            "etcd-servers": self._etcd_url,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": self.port,
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.0.0.0/24",
            "cert-dir": self.folder,
            "tls-cert-file": self.folder / "server.pem",
            "tls-private-key-file": self.folder / "server.pem",
            "client-ca-file": self.ca_file,
            "token-auth-file": self.folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": f"https://{SERVER_NAME}",
            "service-account-key-file": self.folder / "accounts.key",
            "service-account-signing-key-file": self.folder / "accounts.key",
            "disable-admission-plugins": _NO_ADMISSION,
        }
        self.server = self._launch(self._server_binary, flags | self.server_flags)
        self.server.wait_for(lambda: self.call("GET", "/readyz").status == 200, seconds=900, every=0.1)
        self.server.wait_for(lambda: self.call("GET", "/api/v1/namespaces/default").status == 200)
        self.grant("reader", ["list", "watch"], [kind.resource for kind in KINDS])
        self.grant("minimal", ["list", "watch"])

    def _launch(self, program: str, flags: Mapping[str, object]) -> Process:
        return self._stack.enter_context(Process([program, *(f"--{k}={v}" for k, v in flags.items())]))

    def call(self, method: str, path: str, body: object = None) -> Answer:
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {ADMIN}", "Content-Type": media}
        data = None if body is None else json.dumps(body).encode()
        return fetch(self.url + path, method=method, body=data, headers=headers, tls=self.tls)

    def create(self, *items: Object) -> None:
        """Create objects. A pod's status, and that it is terminating, take a further request."""
        for item in items:
            self.call("POST", path_of(item).rpartition("/")[0], item).json()
            if item["kind"] == "Pod" and item.get("status"):
                self.patch(item, {"status": item["status"]})
            if item["metadata"].get("deletionTimestamp"):
                self.call("DELETE", f"{path_of(item)}?gracePeriodSeconds=3600").json()

    def create_all(self, items: Iterable[Object]) -> None:
        """Several at a time, in roughly the order given."""
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(self.create, items))

    def items(self, path: str) -> list[Object]:
        """A list's items, each with its kind."""
        listed = self.call("GET", path).json()
        about = {"apiVersion": listed["apiVersion"], "kind": listed["kind"].removesuffix("List")}
        return [about | item for item in listed["items"]]

    def patch(self, item: Object, change: Object) -> None:
        self.call("PATCH", path_of(item) + ("/status" if "status" in change else ""), change).json()

    def delete(self, item: Object) -> None:
        self.call("DELETE", f"{path_of(item)}?gracePeriodSeconds=0").json()

    def clear(self) -> None:
        for namespace in self.call("GET", "/api/v1/namespaces").json()["items"]:
            pods = f"/api/v1/namespaces/{namespace['metadata']['name']}/pods"
            self.call("DELETE", f"{pods}?gracePeriodSeconds=0").json()
        self.call("DELETE", "/api/v1/nodes").json()

    def grant(self, user: str, verbs: Iterable[str], resources: Sequence[str] = ("nodes", "pods")) -> None:
        """Set what the user may do with these resources."""
        rules = [{"apiGroups": ["*"], "resources": list(resources), "verbs": [verb]} for verb in verbs]
        binding = {
            "roleRef": {"kind": "ClusterRole", "name": user},
            "subjects": [{"kind": "User", "name": user}],
        }
        for kind, body in (("clusterroles", {"rules": rules}), ("clusterrolebindings", binding)):
            path = f"/apis/rbac.authorization.k8s.io/v1/{kind}/{user}"
            self.call("PUT", path, {"metadata": {"name": user}, **body}).json()

    def transact(self, operations: Iterable[Object]) -> None:
        """Write straight to etcd, which is far quicker than the API."""
        fetch(
            f"{self._etcd_url}/v3/kv/txn",
            method="POST",
            body=json.dumps({"success": list(operations)}).encode(),
        ).json()

    def kubeconfig(self, user: Object | None = None, cluster: Object | None = None) -> Path:
        self._kubeconfigs += 1
        return write_kubeconfig(
            self.folder / f"kubeconfig-{self._kubeconfigs}",
            {"server": self.url, "certificate-authority": str(self.ca_file), **(cluster or {})},
            {"token": READER} if user is None else user,
        )

    def kubeconfig_through(self, port: int, cluster: Object | None = None) -> Path:
        """For reaching the server by way of a relay."""
        return self.kubeconfig(cluster={"server": f"https://127.0.0.1:{port}", **(cluster or {})})


def write_kubeconfig(path: Path, cluster: Object, user: Object) -> Path:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    }
    path.write_text(json.dumps(config))
    return path
