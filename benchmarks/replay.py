"""A cluster larger than the machine can host: the real server's lists, replayed several times over."""

import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.contenders import Figures, measure_start, our_exporter
from benchmarks.fleet import NAMESPACE_PREFIX, NODE_PREFIX
from exporter.api import schema_pb2 as pb
from exporter.api.messages import parse
from exporter.live.client import PROTOBUF
from exporter.live.framing import MAGIC
from testbed.control_plane import READER, ControlPlane
from testbed.web import fetch


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _record(plane: ControlPlane, resource: str, copies: int) -> None:
    """Copies differ in one letter of their node names and namespaces, so every length stays as it is."""
    headers = {"Authorization": f"Bearer {READER}", "Accept": PROTOBUF}
    url = f"{plane.url}/api/v1/{resource}?resourceVersion=0"
    probe = fetch(f"{url}&fieldSelector=metadata.name=none", headers=headers, tls=plane.tls)
    (plane.folder / f"{resource}-probe").write_bytes(probe.body)
    envelope = parse(pb.Envelope, fetch(url, headers=headers, tls=plane.tls).body[len(MAGIC) :])
    payload = envelope.payload
    with (plane.folder / resource).open("wb") as file:
        file.write(MAGIC + pb.Envelope(type=envelope.type).SerializeToString())
        file.write(b"\x12" + _varint(len(payload) * copies))
        for number in range(copies):
            copy = payload
            for prefix in (NODE_PREFIX.encode(), NAMESPACE_PREFIX.encode()):
                copy = copy.replace(prefix, bytes([ord("a") + number]) + prefix[1:])
            file.write(copy)


@contextmanager
def _replaying(folder: Path) -> Iterator[int]:
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            resource = self.path.partition("?")[0].rpartition("/")[2]
            if resource not in ("version", "nodes", "pods"):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "application/json" if resource == "version" else PROTOBUF)
            self.end_headers()
            if resource == "version":
                self.wfile.write(b'{"gitVersion": "v1.34.3"}')
            elif "-probe" in self.path:
                self.wfile.write((folder / f"{resource}-probe").read_bytes())
            elif "watch=" in self.path:
                over.wait()
            else:
                with (folder / resource).open("rb") as file, suppress(OSError):
                    while data := file.read(2**20):
                        self.wfile.write(data)

        def log_message(self, *_: object) -> None:
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_port
        finally:
            over.set()
            server.shutdown()


def measure_replay(plane: ControlPlane, copies: int, runs: int) -> list[Figures]:
    for resource in ("nodes", "pods"):
        _record(plane, resource, copies)
    plane.stop()  # Its memory is needed to keep the recording in the page cache.
    results = []
    with _replaying(plane.folder) as port:
        for _ in range(runs):
            with our_exporter(plane.kubeconfig_through(port)) as ours:
                figures = measure_start(ours)
                held = ours.scrape().series("headroom_informer_objects")
                results.append(figures | {labels["kind"]: count for labels, count in held})
    return results
