"""A small blocking HTTP client that knows no proxy and decodes nothing."""

import http.client
import json
import ssl
from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        assert self.status < 300, f"HTTP {self.status}: {self.body[:1000]!r}"
        return json.loads(self.body)


def fetch(
    url: str,
    *,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
    timeout: float = 300,
) -> Answer:
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=tls)
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=timeout)
    )
    with closing(connection):
        connection.request(method, parts._replace(scheme="", netloc="").geturl() or "/", body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())
