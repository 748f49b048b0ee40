"""Scheduling rules in a manifest that the API server would refuse, and that we could only misread."""

from exporter.api import schema_pb2 as pb
from exporter.api.defaulting import TAINT_EFFECTS, check_one_of

_POLICIES = ("Honor", "Ignore")
_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")


def check_rules(spec: pb.PodSpec) -> None:
    """Raises ValueError."""
    for index, toleration in enumerate(spec.tolerations[:]):
        check_one_of(
            f"spec.tolerations[{index}].operator",
            toleration.operator or "Equal",
            ("Equal", "Exists", "Gt", "Lt"),
        )
        check_one_of(f"spec.tolerations[{index}].effect", toleration.effect or "NoSchedule", TAINT_EFFECTS)
    for index, spread in enumerate(spec.topologySpreadConstraints[:]):
        where = f"spec.topologySpreadConstraints[{index}]"
        check_one_of(
            f"{where}.whenUnsatisfiable", spread.whenUnsatisfiable, ("DoNotSchedule", "ScheduleAnyway")
        )
        check_one_of(f"{where}.nodeAffinityPolicy", spread.nodeAffinityPolicy or "Honor", _POLICIES)
        check_one_of(f"{where}.nodeTaintsPolicy", spread.nodeTaintsPolicy or "Honor", _POLICIES)
        if spread.maxSkew < 1 or not spread.topologyKey:
            raise ValueError(f"{where} needs a topologyKey and a maxSkew above 0")
        _check_selector(spread.labelSelector)
    _check_affinity(spec.affinity)


def _check_affinity(affinity: pb.Affinity) -> None:
    for term in affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms:
        for rule in (*term.matchExpressions, *term.matchFields):
            check_one_of(
                "an operator in spec.affinity.nodeAffinity", rule.operator, (*_OPERATORS, "Gt", "Lt")
            )
    for to_pods in (affinity.podAffinity, affinity.podAntiAffinity):
        for peers in to_pods.requiredDuringSchedulingIgnoredDuringExecution:
            if not peers.topologyKey:
                raise ValueError("a term in spec.affinity has no topologyKey")
            _check_selector(peers.labelSelector)
            _check_selector(peers.namespaceSelector)


def _check_selector(selector: pb.LabelSelector) -> None:
    for rule in selector.matchExpressions:
        check_one_of("an operator in a label selector", rule.operator, _OPERATORS)
