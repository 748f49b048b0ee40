import asyncio
import base64
import json
import socket
import ssl

import aiohttp
import bcrypt
import psutil
import pytest
import trustme

from exporter.web.app import MAX_SCRAPES
from testbed.processes import eventually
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
    eventually(lambda: web.status(certificate=stranger) == 403 and "needs a restart" in web.exporter.log)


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
    eventually(lambda: web.status(headers=basic("alice", "sésame")) == 401)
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
        ("basic_auth_users:\n", "Expected `object`, got `null`"),
        ("basic_auth_users: {a: hunter2}", "not a bcrypt hash"),
        ("basic_auth_users: {a: hunter2: x}", "line 1"),
        ("basic_auth_users: {}\nbasic_auth_users: {}", "given twice"),
        ("{}\n---\n{}", "several documents"),
        ("# to do", "it is empty"),
        ("tls_server_config: {}", "needs both a certificate and a key"),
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
