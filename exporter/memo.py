"""A cache of decoded byte strings, bounded by size and not by count, since the cluster sets their size."""

from collections.abc import Callable
from typing import Generic, TypeVar

V = TypeVar("V")

_ENTRY_BYTES = 500  # Roughly what a value and its slot cost on top of the key.


class Memo(dict[bytes, V], Generic[V]):
    """`memo[key]` is `compute(key)`. A full memo starts afresh, which keeps a hit a plain dict lookup."""

    def __init__(self, compute: Callable[[bytes], V], *, max_bytes: int) -> None:
        self._compute = compute
        self._max_bytes = max_bytes
        self._used = 0

    def __missing__(self, key: bytes) -> V:
        if self._used > self._max_bytes:
            self.clear()
            self._used = 0
        value = self[key] = self._compute(key)
        self._used += len(key) + _ENTRY_BYTES
        return value
