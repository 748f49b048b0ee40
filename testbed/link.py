"""A network path that can be slow, cut, or run through a balancer that dislikes idle connections."""

import asyncio
import math
import socket
import time
from contextlib import suppress

from testbed.relay import Relay

_PIECE = 2**14


class Link(Relay):
    def __init__(
        self, upstream: int, *, rate: float = math.inf, idle_seconds: float = math.inf, silently: bool = False
    ) -> None:
        """An idle connection is closed, or with `silently` is left open and passes nothing more."""
        super().__init__(upstream)
        self.rate = rate  # Bytes a second towards the clients, shared by all of them.
        self.idle_seconds = idle_seconds
        self.received = 0  # Bytes that went towards the clients.
        self._silently = silently
        self._free_at = 0.0

    def cut(self) -> None:
        self.refusing = True
        self.drop()

    def mend(self) -> None:
        self.refusing, self.rate, self.idle_seconds = False, math.inf, math.inf

    async def handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.upstream)
        far_writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**20)
        active_at = time.monotonic()

        async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            nonlocal active_at
            with suppress(OSError):
                while data := await source.read(_PIECE):
                    if sink is writer:
                        await self._take_time(len(data))
                    active_at = time.monotonic()
                    sink.write(data)
                    await sink.drain()

        tasks = [
            asyncio.create_task(carry(reader, far_writer)),
            asyncio.create_task(carry(far_reader, writer)),
        ]
        try:
            while time.monotonic() - active_at < self.idle_seconds:
                if (await asyncio.wait(tasks, timeout=0.1, return_when=asyncio.FIRST_COMPLETED))[0]:
                    return
        finally:
            for task in tasks:
                task.cancel()
            far_writer.close()
        if self._silently:
            await asyncio.Event().wait()

    async def _take_time(self, size: int) -> None:
        self.received += size
        now = time.monotonic()
        self._free_at = max(self._free_at, now - 0.01) + size / self.rate
        await asyncio.sleep(self._free_at - now)
