import asyncio
import base64
import http.client
import json
import resource
import socket
import ssl
from contextlib import closing, suppress
from pathlib import Path

import aiohttp
import bcrypt
import psutil
import pytest
import trustme

from exporter.errors import UserError
from exporter.web.app import MAX_SCRAPES
from exporter.web.guard import Guard
from testbed.binaries import binary
from testbed.processes import eventually, run
from testbed.web import fetch
from tests.objects import as_list, node, refusal


def hashed(password, cost=4):
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(cost)).decode().replace("$2b$", "$2y$")


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def client(ca, certificate=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    ca.configure_trust(context)
    if certificate:
        certificate.configure_cert(context)
    return context


class Protected:
    def __init__(self, serve, folder):
        self.serve, self.folder, self.path = serve, folder, folder / "web.yml"
        self.tls = {"cert_file": "server.pem", "key_file": "server.pem"}
        self.renew()

    def renew(self):
        self.ca = trustme.CA()
        self.ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            self.folder / "server.pem"
        )

    def write(self, **config):
        self.path.write_text(json.dumps(config))

    def start(self, **config):
        self.write(**config)
        self.exporter = self.serve("--demo", "--web.config.file", self.path)
        self.exporter.wait_for(lambda: "serving" in self.exporter.log)
        self.url = f"http{'s' * ('tls_server_config' in config)}://{self.exporter.address}"

    def status(self, path="/metrics", certificate=None, headers=None):
        return fetch(self.url + path, tls=client(self.ca, certificate), headers=headers).status


@pytest.fixture
def web(serve, tmp_path):
    return Protected(serve, tmp_path)


def test_tls_and_a_renewed_certificate(web):
    web.start(tls_server_config=web.tls)
    assert web.status() == 200
    with pytest.raises(ConnectionError):
        fetch(f"{web.exporter.url}/metrics")
    web.renew()
    assert eventually(web.status) == 200


def test_inline_keys_versions_ciphers_and_headers(web):
    pem = (web.folder / "server.pem").read_text()
    suites = ["TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_AES_128_GCM_SHA256"]
    web.start(
        tls_server_config={"cert": pem, "key": pem, "max_version": "TLS12", "cipher_suites": suites},
        http_server_config={"http2": False, "headers": {"X-Frame-Options": "deny"}},
    )
    with socket.create_connection(("127.0.0.1", web.exporter.port)) as plain:
        secured = client(web.ca).wrap_socket(plain, server_hostname="127.0.0.1")
        assert secured.cipher()[:2] == ("ECDHE-ECDSA-AES128-GCM-SHA256", "TLSv1.2")
    assert fetch(f"{web.url}/metrics", tls=client(web.ca)).headers["X-Frame-Options"] == "deny"


def test_client_certificates(web):
    clients = trustme.CA()
    checks = {
        "client_auth_type": "RequireAndVerifyClientCert",
        "client_ca": clients.cert_pem.bytes().decode(),
    }
    web.start(tls_server_config=web.tls | checks)
    assert web.status(certificate=clients.issue_cert("anyone.test")) == 200
    assert [web.status(path) for path in ("/metrics", "/", "/healthz", "/readyz")] == [403, 403, 200, 200]
    with pytest.raises((ssl.SSLError, ConnectionError)):
        web.status(certificate=trustme.CA().issue_cert("anyone.test"))
    web.write(tls_server_config=web.tls | checks | {"client_allowed_sans": ["prometheus.test", "::1"]})
    eventually(lambda: web.status(certificate=clients.issue_cert("anyone.test")) == 403)
    assert [web.status(certificate=clients.issue_cert(name)) for name in ("prometheus.test", "::1")] == [
        200,
        200,
    ]


def test_losing_the_allowed_names_does_not_admit_everyone(web):
    checks = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca": web.ca.cert_pem.bytes().decode()}
    web.start(tls_server_config=web.tls | checks | {"client_allowed_sans": ["prometheus.test"]})
    web.write(tls_server_config=web.tls | checks)
    stranger = web.ca.issue_cert("anyone.test")

    def noticed():
        assert web.status(certificate=stranger) == 403
        return "needs a restart" in web.exporter.log

    eventually(noticed)
    assert web.status(certificate=stranger) == 403


def test_basic_authentication(web):
    web.start(basic_auth_users={"alice": hashed("sésame"), "bob": hashed("other")})
    assert web.status(headers=basic("alice", "sésame")) == 200
    wrong = [
        None,
        basic("alice", "other"),
        basic("eve", "sésame"),
        basic("alice", "x" * 200),
        basic("alice", "\0"),
    ]
    wrong += [{"Authorization": text} for text in ("Basic", "Basic é", "Basic a", "Bearer YQ==")]
    assert {web.status(headers=headers) for headers in wrong} == {401}
    assert [web.status(path) for path in ("/", "/healthz", "/healthz/../metrics")] == [401, 200, 401]
    web.write(basic_auth_users={"alice": hashed("new")})

    def changed():
        assert web.status() == 401
        return web.status(headers=basic("alice", "sésame")) == 401

    eventually(changed)
    assert web.status(headers=basic("alice", "new")) == 200


@pytest.mark.parametrize("spoilt", ["", "{}", "basic_auth_users: [", "basic_auth_users: {}"])
def test_a_spoilt_file_never_opens_the_endpoint(web, spoilt):
    web.start(basic_auth_users={"alice": hashed("pw")})
    web.path.write_text(spoilt)

    def noticed():
        assert web.status() == 401
        return "keeping the last good web config" in web.exporter.log

    eventually(noticed)
    assert (web.status(), web.status(headers=basic("alice", "pw"))) == (401, 200)


async def test_probes_are_answered_while_a_password_is_checked(web):
    web.start(basic_auth_users={"alice": hashed("pw").replace("$04$", "$20$")})  # A minute's work.
    async with aiohttp.ClientSession() as session:
        slow = asyncio.ensure_future(session.get(f"{web.url}/metrics", headers=basic("alice", "pw")))
        await asyncio.sleep(0.3)
        assert (await session.get(f"{web.url}/healthz")).status == 200
        assert not slow.done()
        slow.cancel()


def test_rate_limit(web):
    web.start(rate_limit={"interval": "1h", "burst": 2})
    assert [web.status() for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("basic_auth_user: {}", "unknown field `basic_auth_user`"),
        ("basic_auth_users:\nalice: hunter2", "unknown field `alice`"),
        ("basic_auth_users: {alice: }", "Expected `str`, got `null`"),
        ("basic_auth_users: {a: hunter2}", "not a bcrypt hash"),
        ("basic_auth_users: {a: hunter2: x}", "line 1"),
        ("basic_auth_users: {}\nbasic_auth_users: {}", "given twice"),
        ("{}\n---\n{}", "several documents"),
        ("tls_server_config: {cert_file: server.pem}", "needs both a certificate and a key"),
        ("tls_server_config: {cert_file: gone, key_file: gone}", "No such file"),
        ("tls_server_config: {cert_file: server.pem, key: hunter2}", "not a PEM pair"),
        ("tls_server_config: {TLS, client_ca_file: server.pem}", "go together"),
        ("tls_server_config: {TLS, client_auth_type: RequireAndVerifyClientCert}", "go together"),
        ("tls_server_config: {TLS, client_auth_type: RequireAnyClientCert}", "would accept any certificate"),
        ("tls_server_config: {TLS, client_auth_type: Yes}", "Invalid enum value 'Yes'"),
        ("tls_server_config: {TLS, cipher_suites: [ROT13]}", "unknown cipher suite"),
        ("tls_server_config: {TLS, max_version: TLS11}", "must be TLS12 or later"),
        ("rate_limit: {interval: soon}", "rate_limit needs"),
    ],
)
def test_a_bad_file_is_refused_at_start(web, text, cause):
    web.path.write_text(text.replace("TLS,", "cert_file: server.pem, key_file: server.pem,"))
    line = refusal("serve", "--demo", "--web.config.file", web.path)
    assert cause in line
    assert "hunter2" not in line


def test_readers_that_stall_are_bounded_and_cut_off(serve, start, tmp_path):
    path = tmp_path / "cluster.json"
    path.write_text(json.dumps(as_list(*(node(f"{'n' * 100}{n}") for n in range(2000)))))
    exporter = serve("--from-file", path)
    size = len(exporter.synced().text)
    process = psutil.Process(exporter.popen.pid)
    before = process.memory_info().rss
    for _ in range(MAX_SCRAPES + 20):
        start(socket.create_connection(("127.0.0.1", exporter.port))).sendall(
            b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
        )
    eventually(lambda: exporter.gzipped().status == 503)
    assert fetch(f"{exporter.url}/healthz").status == 200
    grown = []
    eventually(lambda: grown.append(process.memory_info().rss - before) or exporter.gzipped().status == 200)
    assert max(grown) < MAX_SCRAPES * size / 10


def test_a_retry_does_not_swallow_a_failed_assertion():
    statuses = iter([200, 401])

    def closed():
        assert next(statuses) == 401
        return True

    with pytest.raises(AssertionError):
        eventually(closed)


def peak_mib(exporter):
    return (
        int(Path(f"/proc/{exporter.popen.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    )


def test_unfinished_headers_cost_little(web, start):
    web.start(basic_auth_users={"alice": hashed("pw")})
    header = b"X-Padding: " + b"x" * 8000 + b"\r\n"
    for count in [3, 120] * 150:
        connection = start(socket.create_connection(("127.0.0.1", web.exporter.port)))
        with suppress(ConnectionError):
            connection.sendall(b"GET /metrics HTTP/1.1\r\n" + header * count)
    assert web.status("/healthz") == 200
    assert peak_mib(web.exporter) < 110


def test_idle_tls_connections_cost_little_and_do_not_displace_a_scraper(web, start):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    web.start(tls_server_config=web.tls)
    context = client(web.ca)
    scraper = start(closing(http.client.HTTPSConnection(web.exporter.address, context=context)))

    def scrape():
        scraper.request("GET", "/metrics")
        return b"headroom_up 1" in scraper.getresponse().read()

    assert scrape()
    for number in range(min(5000, most - 500)):
        connection = start(socket.create_connection(("127.0.0.1", web.exporter.port)))
        if number % 2:
            start(context.wrap_socket(connection, server_hostname="127.0.0.1"))
    assert web.status("/healthz") == 200
    assert scrape()
    assert peak_mib(web.exporter) < 110


def test_headers_that_are_too_large_or_too_slow_end_the_connection(web, start):
    web.start(rate_limit={})
    large, slow, later = (
        start(socket.create_connection(("127.0.0.1", web.exporter.port), 30)) for _ in range(3)
    )
    large.sendall(b"GET / HTTP/1.1\r\n" + (b"X: " + b"x" * 4000 + b"\r\n") * 9)
    assert large.recv(100).startswith(b"HTTP/1.1 431")
    for _ in range(200):  # Far more in all than one request may have.
        later.sendall(b"GET /healthz HTTP/1.1\r\nHost: " + b"x" * 500 + b"\r\n\r\n")
        assert later.recv(1000).startswith(b"HTTP/1.1 200")
    for connection in (slow, later):
        connection.sendall(b"GET / HTTP/1.1\r\n")
    assert (slow.recv(100), later.recv(100)) == (b"", b"")


@pytest.mark.parametrize(
    "text",
    [
        "# to do",
        "tls_server_config: {}",
        "tls_server_config:",
        "basic_auth_users:",
        "http_server_config: {headers: }",
        "tls_server_config: {TLS, client_auth_type: VerifyClientCertIfGiven}",
        "tls_server_config: {TLS, client_ca_file: , cipher_suites: }",
        "tls_server_config: {TLS, client_ca_file: server.pem}",
        "tls_server_config: {cert_file: server.pem}",
        "tls_server_config: {client_auth_type: RequireAndVerifyClientCert}",
        *(f"http_server_config: {{headers: {{X-Frame-Options: {v}}}}}" for v in ("deny", "DENY", "x")),
        *(f"http_server_config: {{headers: {{X-Content-Type-Options: {v}}}}}" for v in ("nosniff", "x")),
        "http_server_config: {headers: {Server: x}}",
    ],
)
def test_promtool_agrees_about_a_file(web, text):
    web.path.write_text(text.replace("TLS,", "cert_file: server.pem, key_file: server.pem,"))
    try:
        is_valid = bool(Guard(web.path))
    except UserError:
        is_valid = False
    assert is_valid == (run(binary("promtool"), "check", "web-config", web.path).returncode == 0)


def test_optional_certificates_with_no_authority_admit_only_those_without(web):
    web.start(tls_server_config=web.tls | {"client_auth_type": "VerifyClientCertIfGiven"})
    assert web.status() == 200
    with pytest.raises((ssl.SSLError, ConnectionError)):
        web.status(certificate=web.ca.issue_cert("client.test"))
