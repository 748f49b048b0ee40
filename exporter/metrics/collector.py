"""Declarations as a prometheus-client collector."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from exporter.metrics.declarations import Declaration, S


class DeclaredCollector(Collector, Generic[S]):
    """Collects each declaration over each subject. A subject is keyed by its values for `labels`."""

    def __init__(
        self,
        declarations: Sequence[Declaration[S]],
        subjects: Mapping[tuple[str, ...], S],
        labels: tuple[str, ...] = (),
    ) -> None:
        self._declarations = declarations
        self._subjects = subjects
        self._labels = labels

    def collect(self) -> Iterator[Metric]:
        for declared in self._declarations:
            make = CounterMetricFamily if declared.counter else GaugeMetricFamily
            family = make(declared.name, declared.help, labels=self._labels + declared.labels)
            for identity, subject in self._subjects.items():
                for values, value in declared.samples(subject):
                    family.add_metric(identity + values, value)
            yield family
