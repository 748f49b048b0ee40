"""Work that goes on beside a measurement."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event


@contextmanager
def meanwhile(work: Callable[[Event], None]) -> Iterator[None]:
    """Run `work` on a thread. Its event is set when the block ends, and its failure is raised then."""
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work, stop)
        try:
            yield
        finally:
            stop.set()
        working.result()
