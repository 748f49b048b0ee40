import base64
import datetime
import json
import sys

import psutil
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from testbed.binaries import binary
from testbed.control_plane import ADMIN, NOBODY, READER, SERVER_NAME, write_kubeconfig
from testbed.processes import eventually, run
from testbed.relay import Relay
from testbed.web import fetch
from tests.faults import FaultProxy
from tests.objects import headroom, node, refusal

PLUGIN = """
import json, os, sys, time
folder = os.path.dirname(__file__)
open(folder + "/calls", "a").write(os.environ["KUBERNETES_EXEC_INFO"] + "\\n")
status = json.load(open(folder + "/status"))
if "fail" in status:
    sys.exit(status["fail"])
if "hang" in status:
    print("open your browser", file=sys.stderr, flush=True)
    time.sleep(600)
print(json.dumps({"apiVersion": os.environ["VERSION"], "kind": "ExecCredential", "status": status}))
"""


@pytest.fixture(autouse=True)
def one_node(plane):
    plane.create(node("only"))


def works(kubeconfig=None, **settings):
    done = headroom("nodes", *(["--kubeconfig", kubeconfig] if kubeconfig else []), **settings)
    assert done.returncode == 0, done.stderr
    return "only" in done.stdout


def count(scrape, reason):
    return scrape.value("headroom_informer_errors_total", kind="pods", reason=reason)


def identity(plane, name="reader"):
    issued = plane.ca.issue_cert("client.test", common_name=name)
    return issued.cert_chain_pems[0].bytes(), issued.private_key_pem.bytes()


def encoded(data):
    return base64.b64encode(data).decode()


class Plugin:
    def __init__(self, plane, folder):
        self.folder = folder
        script = plane.folder / "plugin"
        (folder / "plugin.py").write_text(PLUGIN)
        script.write_text(f'#!/bin/sh\n"{sys.executable}" "$1"\n')
        script.chmod(0o755)
        version = "client.authentication.k8s.io/v1"
        settings = {"command": "./plugin", "args": [str(folder / "plugin.py")], "apiVersion": version}
        settings |= {"env": [{"name": "VERSION", "value": version}], "provideClusterInfo": True}
        self.kubeconfig = plane.kubeconfig({"exec": settings})

    def gives(self, **status):
        (self.folder / "next").write_text(json.dumps(status))
        (self.folder / "next").replace(self.folder / "status")

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]


@pytest.fixture
def plugin(plane, tmp_path):
    return Plugin(plane, tmp_path)


def rotates(exporter, token_file):
    """The file starts with a good token."""
    exporter.synced()
    token_file.write_text("revoked-hunter2\n")
    exporter.until(lambda scrape: count(scrape, "unauthorized") and not scrape.up)
    token_file.write_text(f"\ufeff{READER}\r\n")
    exporter.synced()
    return "hunter2" not in exporter.log


def test_a_token_file_is_read_again(plane, serve):
    (plane.folder / "token").write_text(f"{READER}\n")
    exporter = serve(
        "--kubeconfig", plane.kubeconfig({"tokenFile": "token"}), "--watch-timeout=2", "--log.level=debug"
    )
    assert rotates(exporter, plane.folder / "token")


def test_in_cluster_with_a_rotating_token_and_no_writes(plane, serve, tmp_path):
    token = tmp_path / "token"
    token.write_text(READER)
    launcher = f"""
import os, sys
from kubernetes.config import incluster_config
incluster_config.SERVICE_TOKEN_FILENAME = {str(token)!r}
incluster_config.SERVICE_CERT_FILENAME = {str(plane.ca_file)!r}
def read_only(event, arguments):
    if event == "open" and not isinstance(arguments[0], int) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        os._exit(30)
sys.addaudithook(read_only)
import exporter.__main__
"""
    env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(plane.port)}
    assert rotates(serve("--watch-timeout=2", command=[sys.executable, "-B", "-c", launcher], env=env), token)


def test_a_plugin_is_asked_once_until_its_token_expires(plane, plugin, serve):
    plugin.gives(token=READER, expirationTimestamp="2999-01-01T00:00:00Z")
    assert works(plugin.kubeconfig)
    assert len(plugin.calls) == 1
    plugin.gives(token=READER, expirationTimestamp="2001-01-01T00:00:00Z")
    exporter = serve("--kubeconfig", plugin.kubeconfig, "--watch-timeout=2")
    exporter.synced()
    assert len(plugin.calls) > 2
    assert plugin.calls[0]["spec"] == {
        "interactive": False,
        "cluster": {"server": plane.url, "certificate-authority-data": encoded(plane.ca_file.read_bytes())},
    }


def test_a_plugin_is_asked_again_after_a_401(plugin, serve):
    plugin.gives(token="revoked")
    exporter = serve("--kubeconfig", plugin.kubeconfig)
    exporter.until(lambda scrape: count(scrape, "unauthorized"))
    plugin.gives(token=READER)
    assert exporter.synced().requests() == {"only": {}}


def test_a_plugins_certificate_is_renewed(plane, plugin, serve):
    def gives(name):
        certificate, key = (pem.decode() for pem in identity(plane, name))
        plugin.gives(
            clientCertificateData=certificate, clientKeyData=key, expirationTimestamp="2001-01-01T00:00:00Z"
        )

    gives("stranger")
    exporter = serve("--kubeconfig", plugin.kubeconfig)
    exporter.until(lambda scrape: count(scrape, "forbidden"))
    gives("reader")
    assert exporter.synced().requests() == {"only": {}}


def test_a_plugins_failure_is_reported_with_its_stderr(plugin):
    plugin.gives(fail="session expired, run login")
    assert "exited with status 1: session expired, run login" in refusal(
        "nodes", "--kubeconfig", plugin.kubeconfig
    )
    plugin.gives()
    assert "neither a token nor a certificate" in refusal("nodes", "--kubeconfig", plugin.kubeconfig)


def test_a_hanging_plugin_blocks_nothing_and_is_ended(plugin, serve):
    plugin.gives(hang=True)
    exporter = serve("--kubeconfig", plugin.kubeconfig, "--watch-timeout=2")
    process = psutil.Process(exporter.popen.pid)
    hanging = eventually(lambda: len(found := process.children(recursive=True)) == 2 and found)
    assert fetch(f"{exporter.url}/healthz").status == 200
    exporter.wait_for(lambda: "no answer in" in exporter.log)
    plugin.gives(token=READER)
    assert "open your browser" in exporter.log
    exporter.synced()
    assert all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in hanging)


def test_inline_keys_never_touch_the_disk(plane, serve, tmp_path):
    certificate, key = map(encoded, identity(plane))
    kubeconfig = plane.kubeconfig({"client-certificate-data": certificate, "client-key-data": key})
    before = kubeconfig.read_bytes(), kubeconfig.stat().st_mtime_ns
    exporter = serve("--kubeconfig", kubeconfig, env={"TMPDIR": str(tmp_path)})
    exporter.synced()
    exporter.kill()
    assert [path.name for folder in (tmp_path, exporter.home) for path in folder.iterdir()] == ["log"]
    assert (kubeconfig.read_bytes(), kubeconfig.stat().st_mtime_ns) == before


def test_certificate_files_are_read_again(plane, serve):
    def write(name):
        (plane.folder / "client.pem").write_bytes(b"".join(identity(plane, name)))

    write("stranger")
    exporter = serve(
        "--kubeconfig", plane.kubeconfig({"client-certificate": "client.pem", "client-key": "client.pem"})
    )
    exporter.until(lambda scrape: count(scrape, "forbidden"))
    write("reader")
    assert exporter.synced().requests() == {"only": {}}


def test_several_kubeconfigs_merge_as_in_kubectl(plane, tmp_path):
    first, second = (json.loads(plane.kubeconfig({"token": token}).read_text()) for token in (READER, NOBODY))
    second["contexts"].append({"name": "other", "context": {"cluster": "test", "user": "other"}})
    second["users"].append({"name": "other", "user": {"token": "wrong"}})
    second["current-context"], first["clusters"] = "other", None
    files = {"empty": b"", "unset": b'current-context: ""', "first": json.dumps(first).encode("utf-16")}
    for name, content in {**files, "second": json.dumps(second).encode()}.items():
        (tmp_path / name).write_bytes(content)
    for order, allowed in (("gone empty unset first second", True), ("second first", False)):
        env = {"KUBECONFIG": ":".join(str(tmp_path / name) for name in order.split())}
        theirs, ours = run(binary("kubectl"), "get", "nodes", env=env), headroom("nodes", env=env)
        assert (theirs.returncode == 0, ours.returncode == 0) == (allowed, allowed)


def test_impersonation(plane):
    assert works(plane.kubeconfig({"token": ADMIN, "as": "reader"}))
    assert "grant list on nodes" in refusal(
        "nodes", "--kubeconfig", plane.kubeconfig({"token": ADMIN, "as": "x"})
    )


def test_the_server_is_verified(plane, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.crt")
    for wrong in ({"certificate-authority": str(tmp_path / "other.crt")}, {"tls-server-name": "wrong.test"}):
        assert "certificate verify failed" in refusal(
            "nodes", "--kubeconfig", plane.kubeconfig(cluster=wrong)
        )
    assert works(plane.kubeconfig(cluster={"certificate-authority": None, "insecure-skip-tls-verify": True}))
    assert works(
        plane.kubeconfig(
            cluster={"server": f"https://localhost:{plane.port}", "tls-server-name": SERVER_NAME}
        )
    )


def test_an_older_ca_without_key_usage_or_identifiers(plane, tmp_path):
    """The same name and key as the real CA, but bare, which Python 3.13's strict mode rejects."""
    key = serialization.load_pem_private_key(plane.ca.private_key_pem.bytes(), None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    name = x509.load_pem_x509_certificate(plane.ca.cert_pem.bytes()).subject
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    bare = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    bare = bare.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=False)
    pem = bare.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    assert works(
        plane.kubeconfig(cluster={"certificate-authority": None, "certificate-authority-data": encoded(pem)})
    )


def test_ipv6_and_a_path_prefix(plane, start):
    assert works(
        plane.kubeconfig(cluster={"server": f"https://[::1]:{start(Relay(plane.port, host='::1')).port}"})
    )
    assert works(start(FaultProxy(plane, prefix="/k8s/clusters/c-1")).kubeconfig())


class Tunnel(Relay):
    """An HTTP or SOCKS5 proxy that leads to the API server whatever it is asked for."""

    asked = b""

    async def handle(self, reader, writer):
        if await reader.readexactly(1) == b"\5":
            await reader.read(100)
            writer.write(b"\5\0")
            self.asked = await reader.read(300)
            writer.write(b"\5\0\0\1" + bytes(6))
        else:
            self.asked = await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await super().handle(reader, writer)


@pytest.mark.parametrize("way", ["http", "socks5", "variable"])
def test_proxies(plane, start, serve, way):
    tunnel = start(Tunnel(plane.port))
    cluster = {"server": "https://behind.test:6443", "tls-server-name": SERVER_NAME}
    env = {"HTTPS_PROXY": f"127.0.0.1:{tunnel.port}"} if way == "variable" else {}
    if not env:
        cluster["proxy-url"] = f"{way}://{'me:hunter2@' * (way == 'http')}127.0.0.1:{tunnel.port}"
    exporter = serve("--kubeconfig", plane.kubeconfig(cluster=cluster), env=env)
    exporter.synced()
    plane.create(node("second"))
    exporter.until(lambda scrape: len(scrape.requests()) == 2)
    assert b"behind.test" in tunnel.asked
    assert (base64.b64encode(b"me:hunter2") in tunnel.asked) == (way == "http")
    tunnel.refusing = True
    tunnel.drop()
    exporter.until(lambda scrape: count(scrape, "connection") >= 2)
    assert "hunter2" not in exporter.log


def test_no_credentials_are_sent_without_tls(plane, start, tmp_path):
    listener = start(Tunnel(plane.port))
    server = {"server": f"http://127.0.0.1:{listener.port}"}
    refusal("nodes", "--kubeconfig", write_kubeconfig(tmp_path / "config", server, {"token": "hunter2"}))
    assert b"/version" in listener.asked
    assert b"hunter2" not in listener.asked
