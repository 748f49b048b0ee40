"""From a pod's undecoded labels and scheduling rules to what placement reads."""

import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache

from exporter.accounting.selectors import NOTHING, NodeTerm, Requirement, Selector
from exporter.api import schema_pb2 as pb
from exporter.api.messages import labels_of, parse, text
from exporter.placement.constraints import (
    DEFAULT_SCHEDULER,
    Constraints,
    HostPort,
    PodClaim,
    PodTerm,
    Spread,
    Toleration,
)
from exporter.placement.filters.host_ports import EVERY_ADDRESS

_toleration = lru_cache(maxsize=1024)(Toleration)


def _requirements(entries: Iterable[pb.Requirement]) -> Selector:
    return tuple(
        Requirement(text(rule.key), rule.operator, tuple(map(text, rule.values))) for rule in entries
    )


def _equal_to(labels: Iterable[pb.Label]) -> Selector:
    return tuple(Requirement(key, "In", (value,)) for key, value in labels_of(labels).items())


def selector_of(selector: pb.LabelSelector) -> Selector:
    return _equal_to(selector.matchLabels[:]) + _requirements(selector.matchExpressions[:])


def node_terms_of(selector: pb.NodeSelector) -> tuple[NodeTerm, ...]:
    return tuple(
        NodeTerm(_requirements(term.matchExpressions[:]), _requirements(term.matchFields[:]))
        for term in selector.nodeSelectorTerms[:]
    )


def _peer_selector(term: pb.PodTerm | pb.SpreadConstraint, labels: Mapping[str, str]) -> Selector:
    """With the pod's own values for `matchLabelKeys`. Adding them again does no harm where a server has."""
    if not term.HasField("labelSelector"):
        return NOTHING
    rules = [*selector_of(term.labelSelector)]
    rules += [Requirement(key, "In", (labels[key],)) for key in term.matchLabelKeys[:] if key in labels]
    if isinstance(term, pb.PodTerm):
        rules += [
            Requirement(key, "NotIn", (labels[key],)) for key in term.mismatchLabelKeys[:] if key in labels
        ]
    return tuple(dict.fromkeys(rules))


def _pod_terms(
    affinity: pb.Affinity.ToPods, namespace: str, labels: Mapping[str, str]
) -> tuple[PodTerm, ...]:
    terms = []
    for term in affinity.requiredDuringSchedulingIgnoredDuringExecution[:]:
        by_label = selector_of(term.namespaceSelector) if term.HasField("namespaceSelector") else None
        named = tuple(map(text, term.namespaces))
        if not named and by_label is None:
            named = (namespace,)
        terms.append(PodTerm(_peer_selector(term, labels), text(term.topologyKey), named, by_label))
    return tuple(terms)


def _spreads(spec: pb.PodSpec, labels: Mapping[str, str]) -> tuple[Spread, ...]:
    return tuple(
        Spread(
            _peer_selector(spread, labels),
            text(spread.topologyKey),
            spread.maxSkew,
            spread.minDomains or 1,
            honours_affinity=spread.nodeAffinityPolicy != "Ignore",
            honours_taints=spread.nodeTaintsPolicy == "Honor",
        )
        for spread in spec.topologySpreadConstraints[:]
        if spread.whenUnsatisfiable == "DoNotSchedule"
    )


def _ports(spec: pb.PodSpec) -> tuple[HostPort, ...]:
    """An init container's ports are not held once it has ended, but a sidecar's are."""
    lasting = [container for container in spec.initContainers[:] if container.restartPolicy == "Always"]
    return tuple(
        HostPort(text(port.protocol) or "TCP", port.hostPort, text(port.hostIP) or EVERY_ADDRESS)
        for container in lasting + spec.containers[:]
        for port in container.ports[:]
        if port.hostPort
    )


def _device_claims(pod: pb.Pod) -> tuple[PodClaim, ...]:
    return tuple(
        PodClaim(text(entry.name), text(entry.resourceClaimName), text(entry.resourceClaimTemplateName))
        for entry in pod.spec.resourceClaims
    )


def storage_class_of(spec: pb.ClaimSpec) -> str | None:
    return text(spec.storageClassName) if spec.HasField("storageClassName") else None


def _is_ready(status: pb.PodStatus) -> bool:
    """A pod that was typed by hand has no conditions, and is taken to be well."""
    for condition in status.conditions[:]:
        if condition.type == "Ready":
            return condition.status == "True"
    return not status.conditions and status.phase != "Pending"


def constraints_of(pod: pb.Pod) -> Constraints:
    meta, spec, status = pod.metadata, pod.spec, pod.status
    namespace, labels = sys.intern(text(meta.namespace)), labels_of(meta.labels[:])
    tolerations = tuple(
        _toleration(text(t.key), t.operator, text(t.value), t.effect) for t in spec.tolerations[:]
    )
    claims, new_volumes, has_empty_dir, doubts = [], [], False, []
    for volume in spec.volumes[:]:
        for field, source in volume.source.ListFields():
            if field.name == "persistentVolumeClaim":
                claims.append(text(source.claimName))
            elif field.name == "ephemeral":
                new_volumes.append(storage_class_of(source.volumeClaimTemplate.spec))
            elif field.name == "emptyDir":
                has_empty_dir = True
            else:
                doubts.append(f"has an inline {field.name} volume, which is not modelled")
    if spec.schedulerName not in ("", DEFAULT_SCHEDULER):
        doubts.append(f"is placed by another scheduler, {text(spec.schedulerName)}")
    if any(toleration.operator not in ("", "Equal", "Exists") for toleration in tolerations):
        doubts.append("has a toleration that compares numbers, which is not modelled")
    node_terms, affinity, anti_affinity = _affinities(spec, namespace, labels)
    return Constraints(
        namespace=namespace,
        labels=labels,
        tolerations=tolerations,
        node_selector=_equal_to(spec.nodeSelector[:]),
        node_terms=node_terms,
        os=text(spec.os.name),
        ports=_ports(spec),
        claims=tuple(dict.fromkeys(claims)),
        new_volumes=tuple(new_volumes),
        device_claims=_device_claims(pod) if spec.resourceClaims else (),
        spreads=_spreads(spec, labels),
        affinity=affinity,
        anti_affinity=anti_affinity,
        may_preempt=spec.preemptionPolicy != "Never",
        terminating=meta.HasField("deletionTimestamp"),
        nominated=bool(status.nominatedNodeName),
        gated=bool(spec.schedulingGates),
        started=status.phase != "Pending",
        ready=_is_ready(status),
        has_empty_dir=has_empty_dir,
        doubts=tuple(doubts),
    )


def _affinities(
    spec: pb.PodSpec, namespace: str, labels: Mapping[str, str]
) -> tuple[tuple[NodeTerm, ...] | None, tuple[PodTerm, ...], tuple[PodTerm, ...]]:
    if not spec.HasField("affinity"):
        return None, (), ()
    affinity, node_terms = spec.affinity, None
    if affinity.nodeAffinity.HasField("requiredDuringSchedulingIgnoredDuringExecution"):
        node_terms = node_terms_of(affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution)
    return (
        node_terms,
        _pod_terms(affinity.podAffinity, namespace, labels),
        _pod_terms(affinity.podAntiAffinity, namespace, labels),
    )


def decode_constraints(data: bytes) -> Constraints:
    return constraints_of(parse(pb.Pod, data))
