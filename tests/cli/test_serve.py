import gzip
import json
import signal
import socket
from collections import Counter

import pytest

from testbed.binaries import binary
from testbed.control_plane import write_kubeconfig
from testbed.headroom import COMMAND
from testbed.processes import Process, free_port, run
from testbed.web import fetch
from tests.objects import cluster_lines, node, refusal


@pytest.fixture
def demo(serve):
    exporter = serve("--demo", "--shape=large:cpu=2,memory=4Gi", "--node-label=kubernetes.io/arch")
    exporter.synced()
    return exporter


def test_the_demo_shows_every_feature(demo):
    scrape = demo.scrape()
    nodes = [labels for labels, _ in scrape.series("headroom_node_info", label_kubernetes_io_arch="amd64")]
    assert [len({tags[key] for tags in nodes}) for key in ("node", "pool", "zone")] == [17, 5, 3]
    held = Counter(
        (tags["condition"], tags["status"]) for tags, on in scrape.series("headroom_node_condition") if on
    )
    assert [held[f"{kind}Pressure", "true"] for kind in ("Memory", "Disk", "PID")] == [1, 1, 1]
    assert held["Ready", "unknown"] == 1
    assert sum(value for _, value in scrape.series("headroom_node_cordoned")) == 1
    assert {value > 0 for _, value in scrape.series("headroom_node_swap_capacity_bytes")} == {True, False}
    assert scrape.value("headroom_pool_free", pool="gpu", resource="nvidia.com/gpu") == 2
    assert scrape.value("headroom_pool_fits", pool="general", shape="large") == 4
    assert all(value for _, value in scrape.series("headroom_pending_requests", resource="pods"))


def test_promtool_finds_nothing(demo):
    done = run(binary("promtool"), "check", "metrics", stdin=demo.scrape().text.encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("accepted", "zipped"),
    [("gzip", True), ("br, GZIP;q=0.5", True), ("identity", False), ("gzip;q=0", False), ("", False)],
)
def test_encodings(demo, accepted, zipped):
    answer = fetch(f"{demo.url}/metrics", headers={"Accept-Encoding": accepted})
    assert answer.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert answer.headers["Content-Encoding"] == ("gzip" if zipped else None)
    text = (gzip.decompress(answer.body) if zipped else answer.body).decode()
    assert set(cluster_lines(demo.scrape())) < set(text.split("\n"))


def test_the_page_escapes_what_it_shows(serve, tmp_path):
    path = tmp_path / "<b>.json"
    path.write_text(json.dumps(node("n")))
    exporter = serve("--from-file", path)
    exporter.synced()
    page = fetch(exporter.url).body.decode()
    assert "&lt;b&gt;.json" in page
    assert "1 nodes and 0 pods" in page
    assert fetch(f"{exporter.url}/other").status == 404


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly_with_connections_hanging(serve, start, tmp_path, number):
    silent = start(socket.create_server(("127.0.0.1", 0)))
    server = {"server": f"https://127.0.0.1:{silent.getsockname()[1]}"}
    exporter = serve("--kubeconfig", write_kubeconfig(tmp_path / "config", server, {}), "--log.format=json")
    exporter.until(lambda scrape: not scrape.up)
    start(socket.create_connection(("127.0.0.1", exporter.port))).sendall(b"GET /metrics HTTP/1.1\r\n")
    exporter.popen.send_signal(number)
    assert exporter.popen.wait(2) == 0
    assert [json.loads(line)["msg"] for line in exporter.log.splitlines()] == ["serving", "stopping"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--kubeconfig /no/such", "cannot read kubeconfig /no/such: No such file"),
        ("--from-file /no/such", "cannot read /no/such: No such file"),
        ("--from-file -", "standard input: it is empty"),
        ("--demo --from-file x", "not allowed with argument --demo"),
        ("--demo --context x", "--context is for a live cluster"),
        ("--demo --nonsense", "unrecognized arguments: --nonsense"),
        ("--demo --watch-timeout 0", "--watch-timeout: '0' is not a whole number of at least 1"),
        ("--demo --web.listen-address 80", "not HOST:PORT"),
        ("--demo --shape cpu=2", "not NAME:SHAPE"),
        ("--demo --shape a:memory=4GB", "'4GB' is not a quantity"),
        ("--demo --shape a:cpu=1 --shape a:cpu=2", "same name"),
        ("--demo --node-label a.b --node-label a-b", "would both be exported as label_a_b"),
        ("--demo --pool-label a=b", "not a label key"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    assert cause in refusal("serve", *arguments.split())


def test_a_taken_port(start):
    port = start(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    assert f"127.0.0.1:{port}: Address already in use" in refusal(
        "serve", "--demo", f"--web.listen-address=127.0.0.1:{port}"
    )


def test_listening_on_ipv6(start):
    address = f"[::1]:{free_port()}"
    exporter = start(Process([*COMMAND, "serve", "--demo", "--web.listen-address", address]))
    assert exporter.wait_for(lambda: fetch(f"http://{address}/readyz")).status == 200


SERVER = {"server": "https://127.0.0.1:1"}


@pytest.mark.parametrize(
    ("cluster", "user", "cause"),
    [
        ({}, {}, "has no server"),
        ({"server": "ftp://me:hunter2@127.0.0.1"}, {}, "is not a URL"),
        ({**SERVER, "proxy-url": "gopher://me:hunter2@127.0.0.1"}, {}, "the proxy is not a URL"),
        (
            {**SERVER, "certificate-authority": "gone.crt"},
            {},
            "cannot read the kubeconfig's certificate-authority",
        ),
        (SERVER, {"client-key-data": "hunter2!"}, "client-key-data in the kubeconfig is not base64"),
        (SERVER, {"token": ["hunter2"]}, "Expected `str`, got `array` - at `$.token`"),
        (SERVER, {"exec": {"args": ["hunter2"]}}, "missing required field `command`"),
        (SERVER, {"token": "hunter2", "username": "me"}, "both a token and a password"),
        (SERVER, {"auth-provider": {"name": "gcp"}}, "use its exec plugin"),
    ],
)
def test_a_bad_kubeconfig_is_explained_without_its_secrets(tmp_path, cluster, user, cause):
    line = refusal("serve", "--kubeconfig", write_kubeconfig(tmp_path / "config", cluster, user))
    assert cause in line
    assert "hunter2" not in line


def test_kubeconfig_mistakes(tmp_path):
    path = write_kubeconfig(tmp_path / "config", SERVER, {})
    assert "no context named 'prod'" in refusal("serve", "--kubeconfig", path, "--context=prod")
    path.write_text("users:\n- user:\n    token: hunter2: oops\n")
    assert refusal("serve", "--kubeconfig", path).endswith("line 3: it is not valid YAML\n")
    assert "no kubeconfig at /no/such" in refusal("serve", env={"KUBECONFIG": "/no/such"})
