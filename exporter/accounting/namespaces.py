"""Totals by namespace, kept in step with the nodes' accounts."""

from collections import Counter

from exporter.accounting.accounts import Account
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.quantity import Amounts
from exporter.accounting.records import PodRecord


class NamespaceTotals:
    def __init__(self) -> None:
        self._pods: Counter[tuple[str, tuple[str, ...]]] = Counter()  # By namespace and what is unbounded.

    def move(self, old: Account | None, new: Account | None) -> None:
        """One node's account has taken the place of another."""
        leaving = dict(old.pods) if old else {}
        for key, pod in new.pods.items() if new else ():
            if leaving.get(key) is pod:
                del leaving[key]
            else:
                self._count(pod, 1)
        for pod in leaving.values():
            self._count(pod, -1)

    def _count(self, pod: PodRecord, sign: int) -> None:
        group = pod.standing.namespace, pod.footprint.unbounded.resources
        self._pods[group] += sign
        if not self._pods[group]:
            del self._pods[group]

    def unbounded_pods(self) -> dict[str, Amounts]:
        result = {namespace: dict.fromkeys(BOUNDABLE, 0) for namespace, _ in self._pods}
        for (namespace, resources), pods in self._pods.items():
            for resource in resources:
                result[namespace][resource] += pods
        return dict(result)
