"""Proxy variables as kubectl reads them. Python's own reading knows no address ranges in NO_PROXY."""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network

from yarl import URL


def proxy_from_environment(server: URL) -> str:
    """The proxy for this server, or an empty string. Loopback is never proxied."""
    proxy = _variable(f"{server.scheme}_proxy")
    exempt = ["localhost", "127.0.0.0/8", "::1", *_variable("no_proxy").lower().split(",")]
    if not proxy or any(_covers(entry.strip(), server) for entry in exempt):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return os.environ.get(name.upper()) or os.environ.get(name, "")


def _covers(entry: str, server: URL) -> bool:
    host = server.host or ""
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry, strict=False)
    name = entry.removesuffix(f":{server.port}").strip("[]")
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return name in ("*", host) or (bool(name) and host.endswith(f".{name}"))
