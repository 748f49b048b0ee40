"""Small caches. Those of byte strings are bounded by size and not by count, since the cluster sets that."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar, cast

V = TypeVar("V")
H = TypeVar("H", bound=Hashable)

_ENTRY_BYTES = 500  # Roughly what a value and its slot cost on top of the key.


class Cache(dict[bytes, V], Generic[V]):
    """A full one starts afresh, which keeps a hit a plain dict lookup."""

    __slots__ = ("_max_bytes", "_used")

    def __init__(self, *, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._used = 0

    def keep(self, key: bytes, value: V) -> V:
        if self._used > self._max_bytes:
            self.clear()
            self._used = 0
        self[key] = value
        self._used += len(key) + _ENTRY_BYTES
        return value


class Memo(Cache[V]):
    """`memo[key]` is `compute(key)`."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[bytes], V], *, max_bytes: int) -> None:
        super().__init__(max_bytes=max_bytes)
        self._compute = compute

    def __missing__(self, key: bytes) -> V:
        return self.keep(key, self._compute(key))


def one_copy(value: H) -> H:
    """An equal value that was seen lately, if there is one, so that thousands need not be kept."""
    return cast(H, _first_seen(value))


@lru_cache(maxsize=4096, typed=True)
def _first_seen(value: Hashable) -> Hashable:
    return value
