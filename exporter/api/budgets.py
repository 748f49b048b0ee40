"""From a PodDisruptionBudget to what placement reads."""

import re

from exporter.accounting.selectors import NOTHING
from exporter.api import schema_pb2 as pb
from exporter.api.constraints import selector_of
from exporter.placement.budgets import Budget, Portion, Tallied


def parse_portion(value: int | str) -> Portion:
    """Raises ValueError."""
    match = re.fullmatch(r"([0-9]{1,10})(%?)", str(value))
    if match is None:
        raise ValueError(f"{str(value)[:40]!r} is neither a number of pods nor a percentage such as 25%")
    return Portion(int(match[1]), is_percent=bool(match[2]))


def _portion(value: pb.IntOrString) -> Portion:
    return parse_portion(value.strVal if value.type else value.intVal)


def decode_budget(budget: pb.PodDisruptionBudget) -> Budget:
    spec, status = budget.spec, budget.status
    is_current = status.observedGeneration >= max(budget.metadata.generation, 1)
    return Budget(
        selector=selector_of(spec.selector) if spec.HasField("selector") else NOTHING,
        min_available=_portion(spec.minAvailable) if spec.HasField("minAvailable") else None,
        max_unavailable=_portion(spec.maxUnavailable) if spec.HasField("maxUnavailable") else None,
        frees_unhealthy=spec.unhealthyPodEvictionPolicy == "AlwaysAllow",
        status=Tallied(status.expectedPods, status.desiredHealthy, status.currentHealthy)
        if is_current
        else None,
    )
