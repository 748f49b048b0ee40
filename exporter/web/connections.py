"""Accepting connections, with bounds on their number and on what each may cost before it is admitted."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from aiohttp import web

from exporter.errors import UserError

MAX_CONNECTIONS = 200  # More than can be busy at once, so there is always one to drop for a probe.
MAX_HEADER_BYTES = 2**15
HEADER_SECONDS = 10.0
_IDLE_SECONDS = 330.0  # Longer than any usual scrape interval, so that Prometheus keeps its connection.
_BACKLOG = 1024
_TOO_LARGE = b"HTTP/1.1 431 Request Header Fields Too Large\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket for each address of the host. An empty host means all that this machine has."""
    listeners = []
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        for family, *_, address in dict.fromkeys(found):
            try:
                listeners.append(socket.create_server(address, family=family, backlog=_BACKLOG))
            except OSError as error:
                lacks_ipv6 = family == socket.AF_INET6 and error.errno in (
                    errno.EAFNOSUPPORT,
                    errno.EADDRNOTAVAIL,
                )
                if not (lacks_ipv6 and len(found) > 1):
                    raise
    except (OSError, UnicodeError) as error:
        known = isinstance(error, OSError) and not isinstance(error, socket.gaierror) and error.errno
        raise UserError(f"cannot listen on {host}:{port}: {os.strerror(known) if known else error}") from None
    return listeners


class Connection(web.RequestHandler):
    """aiohttp bounds each header, but neither their total nor how long they take."""

    def __init__(self, server: web.Server, accepted: socket.socket, others: dict["Connection", None]) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, access_log=None, auto_decompress=False)  # type: ignore[arg-type]
        self.busy = False
        self.admitted = False  # It has shown whatever credentials are asked for.
        self._socket = accepted
        self._others = others
        self._unanswered = 0  # Bytes that belong to no request that has been taken up yet.
        self._deadline = loop.call_later(HEADER_SECONDS, self.drop)
        self._idle = False
        others[self] = None

    def data_received(self, data: bytes) -> None:
        self._unanswered += len(data)
        if self._unanswered > MAX_HEADER_BYTES:
            if self.transport and not self.busy:
                self.transport.write(_TOO_LARGE)
            self.drop()
            return
        if self._idle:
            self._allow(HEADER_SECONDS, idle=False)
        super().data_received(data)

    def connection_lost(self, exc: BaseException | None) -> None:
        self.forget()
        super().connection_lost(exc)

    @contextmanager
    def serving(self, request: web.Request) -> Iterator[None]:
        size = len(f"{request.method} {request.raw_path} HTTP/1.1\r\n\r\n")
        size += sum(len(name) + len(value) + len(": \r\n") for name, value in request.raw_headers)
        self._unanswered = max(0, self._unanswered - size)
        self.busy, self._idle = True, False
        self._deadline.cancel()
        try:
            yield
        finally:
            self.busy = False
            if self in self._others:
                self._allow(_IDLE_SECONDS, idle=True)

    def _allow(self, seconds: float, *, idle: bool) -> None:
        self._idle = idle
        self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(seconds, self.drop)

    def drop(self) -> None:
        self.forget()
        if self.transport:
            self.transport.abort()
        else:  # Its TLS handshake is still under way.
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def forget(self) -> None:
        self._deadline.cancel()
        self._others.pop(self, None)


async def accept(listeners: Sequence[socket.socket], server: web.Server, tls: ssl.SSLContext | None) -> None:
    """Serve until cancelled. When full, a newcomer displaces the oldest of the least deserving."""
    loop = asyncio.get_running_loop()
    connections: dict[Connection, None] = {}  # In order of arrival.

    async def attach(connection: Connection, accepted: socket.socket) -> None:
        try:
            await loop.connect_accepted_socket(lambda: connection, accepted, ssl=tls)
        except OSError:
            connection.forget()
            accepted.close()

    async def accept_from(listener: socket.socket) -> None:
        listener.setblocking(False)
        while True:
            try:
                accepted, _ = await loop.sock_accept(listener)
            except OSError:  # The client has gone already, or there are no file descriptors to spare.
                await asyncio.sleep(0.01)
                continue
            if len(connections) >= MAX_CONNECTIONS:
                min(connections, key=lambda other: (other.busy, other.admitted)).drop()
            group.create_task(attach(Connection(server, accepted, connections), accepted))
            await asyncio.sleep(0)  # A flood of newcomers must not displace one before it has been read.

    async with asyncio.TaskGroup() as group:
        for listener in listeners:
            group.create_task(accept_from(listener))
