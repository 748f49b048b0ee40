"""Long work on the event loop, in slices that are short enough not to hold up anything else."""

import asyncio
import time
from collections.abc import Iterable

_SLICE_SECONDS = 0.005


class Pacer:
    def __init__(self) -> None:
        self._pause_at = time.monotonic() + _SLICE_SECONDS

    async def give_way(self) -> None:
        """Let other tasks run, if this slice is used up."""
        if time.monotonic() > self._pause_at:
            await asyncio.sleep(0)
            self._pause_at = time.monotonic() + _SLICE_SECONDS


async def paced(steps: Iterable[None]) -> None:
    pacer = Pacer()
    for _ in steps:
        await pacer.give_way()
