"""Kubeconfigs and servers that kubectl accepts, each tried beside it."""

import json
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from testbed.binaries import binary
from testbed.control_plane import READER
from testbed.processes import run
from tests.faults import FaultProxy, answer
from tests.objects import headroom, node, pod, refusal


@pytest.fixture(autouse=True)
def one_node(plane):
    plane.create(node("only"), pod("p", "only"))


def both_work(kubeconfig):
    theirs = run(binary("kubectl"), "get", "nodes", "--kubeconfig", kubeconfig)
    ours = headroom("nodes", "--kubeconfig", kubeconfig)
    assert (theirs.returncode, ours.returncode) == (0, 0), (theirs.stderr, ours.stderr)
    return "only" in theirs.stdout and "only" in ours.stdout


def test_json_indented_with_tabs(plane):
    path = plane.kubeconfig()
    path.write_text(json.dumps(json.loads(path.read_text()), indent="\t"))
    assert both_work(path)


def test_a_plugin_with_nulls_and_a_variable_with_no_value(plane):
    version = "client.authentication.k8s.io/v1beta1"
    grant = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": READER}})
    plugin = {
        "apiVersion": version,
        "command": "/bin/sh",
        "args": ["-c", f"""test "${{A-unset}}${{B-unset}}" = "" && echo '{grant}'"""],
        "env": [{"name": "A"}, {"name": "B", "value": None}],
    }
    nulls = dict.fromkeys(("installHint", "provideClusterInfo", "interactiveMode"))
    assert both_work(plane.kubeconfig({"exec": plugin | nulls, "as-groups": None}))


def test_a_context_whose_user_is_absent(plane, start):
    path = start(FaultProxy(plane)).kubeconfig()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"users": None}))
    assert both_work(path)


def test_a_proxy_that_hides_the_version(plane, start, serve):
    proxy = start(FaultProxy(plane))
    proxy.inject(answer(404, b"not found", "text/plain"), "version")
    assert both_work(proxy.kubeconfig())
    assert (
        serve("--kubeconfig", proxy.kubeconfig()).synced().value("headroom_node_requests", resource="pods")
        == 1
    )


def test_an_empty_kubeconfig_in_a_pod(plane, serve, tmp_path):
    (tmp_path / "token").write_text(READER)
    (tmp_path / "config").touch()
    launcher = f"""
from kubernetes.config import incluster_config
incluster_config.SERVICE_TOKEN_FILENAME = {str(tmp_path / "token")!r}
incluster_config.SERVICE_CERT_FILENAME = {str(plane.ca_file)!r}
import exporter.__main__
"""
    env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(plane.port)}
    exporter = serve(
        command=[sys.executable, "-c", launcher], env=env | {"KUBECONFIG": str(tmp_path / "config")}
    )
    assert exporter.synced().value("headroom_informer_objects", kind="nodes") == 1
    assert "no current context" in refusal("nodes", "--kubeconfig", tmp_path / "config")


def test_a_server_that_redirects(plane, start):
    near, far = start(FaultProxy(plane)), start(FaultProxy(plane))

    async def redirect(proxy, request, writer):
        await answer(307, Location=f"http://127.0.0.1:{far.port}{request.target}")(proxy, request, writer)

    near.inject(redirect)
    assert both_work(near.kubeconfig())


@contextmanager
def redirecting(plane, location):
    """A server with TLS that notes the credentials of each request."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            headers = {name for name in self.headers if name.startswith(("Authorization", "Impersonate"))}
            seen.append((headers, bool(self.connection.getpeercert())))
            with suppress(OSError):
                self.send_response(302)
                self.send_header("Location", location)
                self.end_headers()

        def log_message(self, *_):
            pass

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=plane.ca_file)
    tls.verify_mode = ssl.CERT_OPTIONAL
    tls.load_cert_chain(plane.folder / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_credentials_follow_a_redirect_only_on_the_same_host(plane, tmp_path):
    pem = tmp_path / "client.pem"
    plane.ca.issue_cert("client.test").private_key_and_cert_chain_pem.write_to_path(pem)
    user = {"token": READER, "as": "other", "client-certificate": str(pem), "client-key": str(pem)}

    def refused(server):
        return refusal("nodes", "--kubeconfig", plane.kubeconfig(user, {"server": server}))

    with redirecting(plane, "/again") as (far, at_far), redirecting(plane, far) as (near, _):
        assert "redirects more than 10 times" in refused(near)
        assert at_far
        assert all(given == (set(), False) for given in at_far)
    with redirecting(plane, "/again") as (server, seen):
        refused(server)
        assert len(seen) >= 10
        assert all(given == ({"Authorization", "Impersonate-User"}, True) for given in seen)
    with redirecting(plane, f"http://127.0.0.1:{plane.port}") as (server, _):
        assert "has no TLS" in refused(server)
