import os

import pytest
from yarl import URL

from exporter.auth.proxies import proxy_from_environment


@pytest.mark.parametrize(
    ("server", "no_proxy", "proxied"),
    [
        ("https://api.corp.test", "", True),
        ("http://api.corp.test", "", False),
        ("https://127.0.0.1:6443", "", False),
        ("https://[::1]", "", False),
        ("https://localhost", "", False),
        ("https://api.corp.test", "*", False),
        ("https://api.corp.test", "other, CORP.test", False),
        ("https://api.corp.test", ".corp.test", False),
        ("https://corp.test", ".corp.test", True),
        ("https://api.notcorp.test", "corp.test", True),
        ("https://api.corp.test:6443", "api.corp.test:6443", False),
        ("https://api.corp.test:6443", "api.corp.test:443", True),
        ("https://192.0.2.9", "192.0.2.0/24", False),
        ("https://192.0.2.9", "198.51.100.0/24,2001:db8::/32", True),
        ("https://[2001:db8::1]", "2001:db8::/32", False),
    ],
)
def test_proxy_variables(monkeypatch, server, no_proxy, proxied):
    monkeypatch.setattr(os, "environ", {"https_proxy": "proxy.test:3128", "NO_PROXY": no_proxy})
    assert proxy_from_environment(URL(server)) == ("http://proxy.test:3128" if proxied else "")
