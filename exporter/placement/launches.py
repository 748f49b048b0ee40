"""A workload from a manifest, set against the pods that it already has."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exporter.accounting.records import PodRecord
from exporter.accounting.workloads import Workload
from exporter.placement.budgets import Portion
from exporter.placement.cluster import Cluster
from exporter.placement.constraints import Constraints
from exporter.placement.moves import leave
from exporter.placement.nodesets import Nodes, members
from exporter.placement.rollouts import OneForOne, Pace, Rolling
from exporter.placement.rules import Pod
from exporter.placement.trials import Trial


class Update(NamedTuple):
    """What happens to the pods that run already."""

    replaces: bool = True
    surge: Portion = Portion(0)
    unavailable: Portion = Portion(100, is_percent=True)
    partition: int = 0  # A StatefulSet's pods below this ordinal are left alone.


class Manifest(NamedTuple):
    workload: Workload
    record: PodRecord
    constraints: Constraints
    replicas: int | None  # None leaves a running workload at its size, and gives a new one a single pod.
    update: Update | None = None  # None if its pods only ever come on top, as a Job's do.
    first_ordinal: int = 0
    of_ordinal: Callable[[int], Constraints] | None = None  # For a StatefulSet, whose pods differ.
    rejection: str = ""  # Why the API server would refuse its pods.


class Launch:
    def __init__(self, cluster: Cluster, manifest: Manifest, running: Sequence[Pod], usable: Nodes) -> None:
        self.manifest = manifest
        self.sample = cluster.pod(f"{manifest.workload}", manifest.record, constraints=manifest.constraints)
        self.kept: list[Pod] = []  # Old pods that stay.
        self.pairs: list[tuple[Pod | None, Pod]] = []  # Each new pod, with the old one that it is for.
        self._cluster = cluster
        self._update = manifest.update or Update()
        self.old = list(running) if manifest.update else []
        replicas = manifest.replicas if manifest.replicas is not None else len(self.old) or 1
        if manifest.workload.kind == "DaemonSet":
            self._plan_daemons(usable)
        elif manifest.of_ordinal:
            self._plan_ordinals(manifest.of_ordinal, replicas)
        else:
            self.kept = [] if self._update.replaces else self.old[:replicas]
            self.pairs = [(None, self._replica(number)) for number in range(replicas - len(self.kept))]
        self.replicas = len(self.kept) + len(self.pairs)

    def _replica(self, number: int) -> Pod:
        return self.sample._replace(key=f"{self.sample.key}/{number}")

    def _pair(self, old: Pod | None, new: Pod, *, replace: bool) -> None:
        if old and not replace:
            self.kept.append(old)
        else:
            self.pairs.append((old, new))

    def _plan_daemons(self, usable: Nodes) -> None:
        by_node = {pod.home: pod for pod in self.old}
        for node in members(self.sample.rules.allowed & usable):
            self._pair(
                by_node.get(node), self._replica(node)._replace(pinned=node), replace=self._update.replaces
            )

    def _plan_ordinals(self, of_ordinal: Callable[[int], Constraints], replicas: int) -> None:
        manifest, by_key = self.manifest, {pod.key: pod for pod in self.old}
        for position in reversed(range(replicas)):
            ordinal = manifest.first_ordinal + position
            key = f"{manifest.workload.namespace}/{manifest.workload.name}-{ordinal}"
            new = self._cluster.pod(key, manifest.record, constraints=of_ordinal(ordinal))
            self._pair(
                by_key.get(key), new, replace=self._update.replaces and position >= self._update.partition
            )

    @property
    def pace(self) -> Pace:
        update, rolls = self._update, self.manifest.workload.kind == "Deployment"
        surge = update.surge.of(self.replicas)
        unavailable = update.unavailable.of(self.replicas, round_up=not rolls)
        return Pace(surge, unavailable if surge or unavailable else 1)

    def start(self, trial: Trial) -> Rolling | OneForOne:
        new = [pod for _, pod in self.pairs]
        if self.manifest.workload.kind == "Deployment" and self.pace.unavailable < self.replicas:
            return Rolling(trial, self.old, new, self.pace)
        wanted = {pod.key for pod in self.kept} | {old.key for old, _ in self.pairs if old}
        for pod in self.old:
            if pod.key not in wanted and pod.home is not None:
                leave(trial.state, pod, pod.home)
        return OneForOne(trial, self.pairs, self.pace)
