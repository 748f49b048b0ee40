"""A proxy in front of the real API server, for the faults that it will not produce on demand.

It speaks plain HTTP to the exporter and adds the token itself.
"""

import asyncio
import time
from http import HTTPStatus
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from exporter.api import schema_pb2 as pb
from exporter.live.client import PROTOBUF
from testbed.control_plane import READER, write_kubeconfig
from testbed.relay import Relay


def wrap(message):
    envelope = pb.Envelope(type={"kind": type(message).__name__}, payload=message.SerializeToString())
    return b"k8s\0" + envelope.SerializeToString()


def wrap_list(items):
    def field(number, message):  # The envelope's payload is field 2, so it can encode the length.
        return (
            bytes([number << 3 | 2])
            + pb.Envelope(payload=message.SerializeToString()).SerializeToString()[1:]
        )

    payload = field(1, pb.ListMeta(resourceVersion="7")) + b"".join(field(2, item) for item in items)
    return (
        b"k8s\0"
        + pb.Envelope(type={"kind": f"{type(items[0]).__name__}List"}, payload=payload).SerializeToString()
    )


def frame(what, message):
    event = pb.WatchEvent(type=what, object={"body": wrap(message)}).SerializeToString()
    return len(event).to_bytes(4) + event


def answer(status, body=b"", media=PROTOBUF, **headers):
    """A fault that answers in the server's place."""
    lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"Content-Type: {media}", "Connection: close"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]

    async def fault(proxy, request, writer):
        writer.write("\r\n".join([*lines, "", ""]).encode() + body)

    return fault


def cut(after, *, hang=False):
    """A fault that passes on so many bytes of the body, and then closes or falls silent."""

    async def fault(proxy, request, writer):
        await proxy.forward(request, writer, most=after)
        if hang:
            await asyncio.Event().wait()

    return fault


async def silence(proxy, request, writer):
    await asyncio.Event().wait()


async def buffered(proxy, request, writer):
    """Holds each piece of the answer back for three seconds."""
    loop = asyncio.get_running_loop()
    late = SimpleNamespace(write=lambda data: loop.call_later(3, writer.write, data), drain=writer.drain)
    await proxy.forward(request, late)
    await asyncio.sleep(3.1)


EXPIRED = answer(200, frame("ERROR", pb.Status(code=410, message="too old resource version")))


class Request(NamedTuple):
    at: float
    target: str
    verb: str  # version, probe, list or watch
    resource: str
    query: dict
    accept: str


class FaultProxy(Relay):
    def __init__(self, plane, prefix=""):
        super().__init__(plane.port)
        self.plane = plane
        self.prefix = prefix
        self.token = READER
        self.requests = []
        self.faults = []
        self.frozen = False  # Connections stay open, and nothing more arrives on them.

    def kubeconfig(self):
        server = {"server": f"http://127.0.0.1:{self.port}{self.prefix}"}
        return write_kubeconfig(self.plane.folder / f"proxy-{self.port}", server, {})

    def inject(self, fault, verb=None, resource=None, times=None):
        self.faults.append(
            {"fault": fault, "verb": verb, "resource": resource, "left": times or float("inf")}
        )

    def heal(self):
        self.faults = []
        self.frozen = False

    def seen(self, verb, resource="pods"):
        return [request for request in self.requests if (request.verb, request.resource) == (verb, resource)]

    async def handle(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        target, accept = head.split()[1], head.partition("\nAccept: ")[2].partition("\r")[0]
        assert target.startswith(self.prefix)
        target = target.removeprefix(self.prefix)
        parts = urlsplit(target)
        query, resource = dict(parse_qsl(parts.query)), parts.path.rpartition("/")[2]
        verb = "watch" if "watch" in query else "probe" if "-probe" in target else "list"
        request = Request(
            time.monotonic(), target, "version" if resource == "version" else verb, resource, query, accept
        )
        self.requests.append(request)
        fault = silence if self.frozen else FaultProxy.forward
        for rule in self.faults:
            if rule["left"] and rule["verb"] in (None, request.verb) and rule["resource"] in (None, resource):
                rule["left"] -= 1
                fault = rule["fault"]
                break
        tasks = [asyncio.create_task(fault(self, request, writer)), asyncio.create_task(reader.read())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def forward(self, request, writer, most=2**62):
        far, far_writer = await asyncio.open_connection("127.0.0.1", self.plane.port, ssl=self.plane.tls)
        # HTTP/1.0 has no chunks, so a body that is cut looks whole to the HTTP layer.
        head = (
            f"GET {request.target} HTTP/1.0\r\nAuthorization: Bearer {self.token}\r\n"
            f"Accept: {request.accept}\r\n\r\n"
        )
        try:
            far_writer.write(head.encode())
            writer.write(await far.readuntil(b"\r\n\r\n"))
            while most and (data := await far.read(min(most, 2**16))):
                if self.frozen:
                    break
                most -= len(data)
                writer.write(data)
                await writer.drain()
            if self.frozen:
                await asyncio.Event().wait()
        finally:
            far_writer.transport.abort()


BROKEN = {
    "410 as a status": (answer(410, wrap(pb.Status(code=410))), "expired"),
    "500": (answer(500, wrap(pb.Status(message="etcd\nis down"))), "server"),
    "502 in HTML": (answer(502, b"<html>Bad gateway</html>", "text/html"), "server"),
    "200 in HTML": (answer(200, b"<html>Sign in</html>", "text/html"), "protocol"),
    "200 in JSON": (answer(200, b'{"items": []}', "application/json"), "protocol"),
    "a malformed redirect": (answer(302, Location="ftp://127.0.0.1/"), "server"),
    "cut short": (cut(300), "protocol"),
    "an oversized frame": (answer(200, b"\xff" * 64), "protocol"),
    "no answer": (silence, "timeout"),
}
