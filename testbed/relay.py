"""A TCP server on a thread of its own, as the base of proxies."""

import asyncio
import socket
import threading
from contextlib import suppress
from typing import Self


async def pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(2**20):
            writer.write(data)
            await writer.drain()
    writer.close()


class Relay:
    """Passes each connection on to a port on loopback, untouched."""

    def __init__(self, upstream: int, *, host: str = "127.0.0.1") -> None:
        self.upstream = upstream
        self.refusing = False
        self._socket = socket.create_server(
            (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
        self.port: int = self._socket.getsockname()[1]
        self._open: set[asyncio.StreamWriter] = set()
        self._running = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run()], daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._running.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self.drop()
        self.loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _run(self) -> None:
        self.loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._accept, sock=self._socket)
        self._running.set()
        await self._stop.wait()
        server.close()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                if not self.refusing:
                    await self.handle(reader, writer)
        finally:
            self._open.discard(writer)
            writer.close()

    async def handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.upstream, limit=2**20)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    def drop(self) -> None:
        """Break every open connection."""
        for writer in list(self._open):
            self.loop.call_soon_threadsafe(writer.transport.abort)
