"""Writes to the benchmark's cluster. They go straight to etcd, so that two cores can keep up the rate."""

import random
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from threading import Event

from benchmarks.background import meanwhile
from benchmarks.fleet import PODS_PER_NODE, Fleet
from benchmarks.objects import life_cycle
from testbed.control_plane import ControlPlane, Object, etcd_write

EVENTS_PER_SECOND = 400


def preload(plane: ControlPlane, items: Iterable[Object]) -> None:
    """In batches, so only before the API server starts."""
    operations = map(etcd_write, items)
    with ThreadPoolExecutor(1) as sender:
        sending = None
        while batch := list(islice(operations, 50)):
            if sending:
                sending.result()
            sending = sender.submit(plane.transact, batch)
        if sending:
            sending.result()


class Load:
    """Every contender gets the same writes, and so ends in the same state."""

    def __init__(self, plane: ControlPlane, fleet: Fleet, seed: int) -> None:
        self._plane = plane
        self._fleet = fleet
        self._rng = random.Random(f"load {seed}")  # Apart from the fleet, or UIDs would repeat.
        self._added: list[Object] = []

    def _write(self, pods: Iterable[Object], *, delete: bool = False) -> None:
        """One at a time. A batch shares one version, and a watch that resumed there would miss the rest."""
        for pod in pods:
            self._plane.transact([etcd_write(pod, delete=delete)])

    @property
    def pods(self) -> int:
        return len(self._fleet.node_names) * PODS_PER_NODE + len(self._added)

    def change_nodes(self, share: float) -> None:
        """Bind one more pod to this share of the nodes."""
        names = self._rng.sample(self._fleet.node_names, max(1, round(share * len(self._fleet.node_names))))
        pods = [
            self._fleet.extra_pod(self._rng, name, f"x{len(self._added) + n}") for n, name in enumerate(names)
        ]
        self._added += pods
        self._write(pods)

    def undo(self) -> None:
        self._write(self._added, delete=True)
        self._added.clear()

    @contextmanager
    def churn(self) -> Iterator[list[int]]:
        """Pods are bound, run, terminate and go, one write at a time. Yields a count that grows."""
        pods = [
            self._fleet.extra_pod(self._rng, self._rng.choice(self._fleet.node_names), f"c{n}")
            for n in range(1500)
        ]
        script = []
        for start in range(0, len(pods), 100):
            wave = pods[start : start + 100]
            script += [etcd_write(pod) for stage in zip(*map(life_cycle, wave), strict=True) for pod in stage]
            script += [etcd_write(pod, delete=True) for pod in wave]
        sent = [0]

        def play(stop: Event) -> None:
            started = time.monotonic()
            for operation in cycle(script):
                if stop.wait(started + sent[0] / EVENTS_PER_SECOND - time.monotonic()):
                    return
                self._plane.transact([operation])
                sent[0] += 1

        with meanwhile(play):
            yield sent
        self._write(pods, delete=True)
