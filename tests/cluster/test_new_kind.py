"""One more kind takes a message and a declaration, and no other change."""

import base64
import importlib
import json
import sys

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding

from exporter.accounting.nodes import Labelling
from exporter.api.kinds import NODES, PODS
from exporter.auth.kubeconfig import find_target
from exporter.live.once import Reader
from exporter.saved.loading import load_files
from testbed.control_plane import ADMIN
from testbed.processes import ROOT, output
from tests.objects import node

SCHEMA = """
syntax = "proto2";
package headroom;
import "exporter/api/schema.proto";
message CertificateSigningRequest {
  message Spec {
    optional bytes request = 1;
    repeated string usages = 5;
    optional int32 expirationSeconds = 8;
  }
  optional Meta metadata = 1;
  optional Spec spec = 2;
}
"""
DECLARATION = """
from exporter.api.kinds import KINDS, Kind
from signing_pb2 import CertificateSigningRequest

def decode(item, _):
    return list(item.spec.usages), item.spec.expirationSeconds, item.spec.request

KIND = Kind("certificates.k8s.io", "v1", "certificatesigningrequests", CertificateSigningRequest, decode)
"""
RESOURCE = "certificatesigningrequests"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kind")
    (folder / "signing.proto").write_text(SCHEMA)
    (folder / "signing.py").write_text(DECLARATION)
    protoc = sys.executable, "-m", "grpc_tools.protoc"
    output(*protoc, f"-I{ROOT}", f"-I{folder}", f"--python_out={folder}", "signing.proto")
    return folder


@pytest.fixture
def serve_with(folder, serve):
    def start(kubeconfig, kind="KIND"):
        launcher = f"from signing import *; KINDS.append({kind}); import exporter.__main__"
        command = [sys.executable, "-c", launcher]
        return serve(
            "--kubeconfig", kubeconfig, "--watch-timeout=2", command=command, env={"PYTHONPATH": str(folder)}
        )

    return start


def signing_request(name):
    key = ec.generate_private_key(ec.SECP256R1())
    pem = (
        x509.CertificateSigningRequestBuilder(x509.Name([]))
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
    spec = {"signerName": "a.test/b", "usages": ["client auth", "signing"], "expirationSeconds": 600}
    return pem, {
        "apiVersion": "certificates.k8s.io/v1",
        "kind": "CertificateSigningRequest",
        "metadata": {"name": name},
        "spec": spec | {"request": base64.b64encode(pem).decode()},
    }


async def test_it_is_read_live_and_from_a_file(plane, folder, serve_with, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    kind = importlib.import_module("signing").KIND
    kinds = [NODES, PODS, kind]
    monkeypatch.setattr("exporter.saved.documents._LISTS", {f"{kind.name}List"})
    admin = plane.kubeconfig({"token": ADMIN})
    exporter = serve_with(admin)
    exporter.until(lambda scrape: scrape.value("headroom_informer_up", kind=RESOURCE))
    pem, item = signing_request("r")
    plane.create(node("n"), item)
    exporter.until(lambda scrape: scrape.value("headroom_informer_objects", kind=RESOURCE) == 1)

    expected = {RESOURCE: {"r": (["client auth", "signing"], 600, pem)}}
    live = await Reader(find_target(str(admin), None), Labelling(), lambda _: None).read(kinds)
    assert live.statement().objects == expected
    (folder / "list.json").write_text(json.dumps(plane.call("GET", kind.path()).json()))
    (folder / "node.json").write_text(json.dumps(node("n")))
    saved = load_files([str(folder / "list.json"), str(folder / "node.json")], kinds, Labelling())
    assert saved.statement().objects == expected
    forbidden = await Reader(find_target(str(plane.kubeconfig()), None), Labelling(), lambda _: None).read(
        kinds
    )
    assert forbidden.statement().objects == {}


def test_forbidden_or_not_served_it_blinds_nothing_and_is_logged_at_most_once(plane, serve_with):
    forbidden = serve_with(plane.kubeconfig())
    absent = serve_with(plane.kubeconfig({"token": ADMIN}), "KIND._replace(version='v9')")
    scrape = forbidden.until(
        lambda seen: seen.value("headroom_informer_errors_total", kind=RESOURCE, reason="forbidden") == 2
    )
    assert (scrape.up, forbidden.ready(), scrape.value("headroom_informer_up", kind=RESOURCE)) == (
        True,
        True,
        0,
    )
    assert forbidden.log.count(f"grant list on {RESOURCE}.certificates.k8s.io") == 1
    scrape = absent.scrape()
    assert scrape.up
    assert RESOURCE not in scrape.text + absent.log
    assert "level=warn" not in forbidden.log + absent.log
