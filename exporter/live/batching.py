"""Reading response bodies in large batches.

Being woken for each event costs 155 µs, and a batched event 38. So after each read the kernel is told
to wake us only for a full batch, until a short time has passed or somebody wants what has come so far.
"""

import asyncio
import socket
from collections.abc import AsyncGenerator
from contextlib import suppress

import aiohttp

BATCH_BYTES = 2**19


def _wake_at(connection: socket.socket, size: int) -> None:
    with suppress(OSError, ValueError):  # It may just have closed.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)


class Batcher:
    def __init__(self) -> None:
        self._held: set[socket.socket] = set()

    async def chunks(self, response: aiohttp.ClientResponse, linger: float) -> AsyncGenerator[bytes]:
        loop = asyncio.get_running_loop()
        chunk = await response.content.readany()
        while chunk:
            yield chunk
            transport = response.connection and response.connection.transport
            if not transport or transport.is_closing():
                chunk = await response.content.readany()
                continue
            connection = transport.get_extra_info("socket")
            _wake_at(connection, BATCH_BYTES)
            self._held.add(connection)
            timer = loop.call_later(linger, self._release, connection)
            try:
                chunk = await response.content.readany()
            finally:
                timer.cancel()
                self._release(connection)

    def _release(self, connection: socket.socket) -> None:
        if connection in self._held:
            self._held.remove(connection)
            _wake_at(connection, 1)

    async def hurry(self) -> None:
        """Let in whatever is being held back."""
        if self._held:
            for connection in list(self._held):
                self._release(connection)
            await asyncio.sleep(0.001)
