"""Work that yields often, so that a server can go on serving meanwhile."""

from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

Steps = Generator[None, None, T]

_BATCH = 32


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """For items that take microseconds each. A step for each would add a tenth to a pass."""
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch
