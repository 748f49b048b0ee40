"""From a workload's manifest to the pods that its controller would make."""

from functools import partial
from typing import Annotated, Any, Literal

import msgspec

from exporter.accounting.ledger import Statement
from exporter.accounting.quantity import is_device
from exporter.accounting.selectors import NodeTerm, Requirement
from exporter.accounting.workloads import Workload
from exporter.api import schema_pb2 as pb
from exporter.api.admission import admit
from exporter.api.budgets import parse_portion
from exporter.api.constraints import constraints_of, storage_class_of
from exporter.api.defaulting import default_pod
from exporter.api.from_json import convert, to_message
from exporter.api.pods import TEMPLATE_HASH, containers, decode_pod
from exporter.api.validation import check_rules
from exporter.placement.budgets import Portion
from exporter.placement.constraints import Constraints, Toleration
from exporter.placement.filters.volumes import CLAIMS
from exporter.placement.launches import Manifest, Update

MOST_REPLICAS = 150_000  # As many pods as a cluster may have.
GROUPS = {
    "Deployment": "apps",
    "StatefulSet": "apps",
    "ReplicaSet": "apps",
    "DaemonSet": "apps",
    "Job": "batch",
    "CronJob": "batch",
    "Pod": "",
}

_NEW_REVISION = "kube-headroom"  # In place of the hash of the template: no running pod has it.
# What the DaemonSet controller adds, less those that only delay an eviction.
_DAEMONS_TOLERATE = ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")

_Count = Annotated[int, msgspec.Meta(ge=0, le=MOST_REPLICAS)]


class _Part(msgspec.Struct, rename="camel", frozen=True):
    pass


class _Meta(_Part, frozen=True):
    name: str | None = None
    generate_name: str | None = None
    namespace: str | None = None


class _Rolling(_Part, frozen=True):
    max_surge: int | str | None = None
    max_unavailable: int | str | None = None
    partition: _Count | None = None


class _Strategy(_Part, frozen=True):
    type: Literal["RollingUpdate", "Recreate", "OnDelete"] | None = None
    rolling_update: _Rolling | None = None


class _Ordinals(_Part, frozen=True):
    start: int | None = None


class _Spec(_Part, frozen=True):
    template: dict[str, Any] | None = None
    replicas: _Count | None = None
    strategy: _Strategy | None = None
    update_strategy: _Strategy | None = None
    volume_claim_templates: list[dict[str, Any]] | None = None
    ordinals: _Ordinals | None = None
    parallelism: _Count | None = None
    completions: int | None = None
    job_template: "_Object | None" = None


class _Object(_Part, frozen=True):
    metadata: _Meta | None = None
    spec: _Spec | None = None


def _message(kind: type[Any], value: object, where: str) -> Any:
    try:
        return to_message(kind, msgspec.Raw(msgspec.json.encode(value)))
    except ValueError as error:
        raise ValueError(f"{where}{error}") from None


def read_manifest(
    kind: str, document: Any, statement: Statement, *, namespace: str, replicas: int | None
) -> Manifest:
    """`namespace` is for an object that names none. `replicas` overrides its own. Raises ValueError."""
    whole: _Object = convert(_Object, document)
    meta, spec, where = whole.metadata or _Meta(), whole.spec or _Spec(), "spec.template."
    if not (meta.name or meta.generate_name):
        raise ValueError("metadata.name is missing")
    workload = Workload(meta.namespace or namespace, kind, meta.name or meta.generate_name or "")
    if kind == "CronJob":
        spec, where = (spec.job_template or _Object()).spec or _Spec(), f"spec.jobTemplate.{where}"
    template, where = (document, "") if kind == "Pod" else (spec.template, where)
    pod: pb.Pod = _message(pb.Pod, {part: (template or {}).get(part) for part in ("metadata", "spec")}, where)
    pod.metadata.namespace = workload.namespace
    try:
        default_pod(pod)
        check_rules(pod.spec)
    except ValueError as error:
        raise ValueError(f"{where}{error}") from None
    admitted = admit(pod, statement.objects)
    _as_its_controller_makes_it(pod, workload)
    count = _replicas(kind, spec) if replicas is None else replicas
    constraints = _constraints(pod, statement, admitted.doubts, several=(count or 1) > 1)
    placed = decode_pod(pod)
    assert placed
    manifest = Manifest(
        workload, placed[1], constraints, count, _update(kind, spec), rejection=admitted.rejection
    )
    if kind != "StatefulSet":
        return manifest
    claims = [
        _message(pb.PersistentVolumeClaim, claim, "spec.volumeClaimTemplates: ")
        for claim in spec.volume_claim_templates or ()
    ]
    of_ordinal = partial(_of_ordinal, constraints, workload, claims, statement)
    first = (spec.ordinals or _Ordinals()).start or 0
    return manifest._replace(constraints=of_ordinal(-1), of_ordinal=of_ordinal, first_ordinal=first)


def _replicas(kind: str, spec: _Spec) -> int | None:
    if kind not in ("Job", "CronJob"):
        return spec.replicas
    parallelism = 1 if spec.parallelism is None else spec.parallelism
    return parallelism if spec.completions is None else max(0, min(parallelism, spec.completions))


def _update(kind: str, spec: _Spec) -> Update | None:
    if kind in ("Job", "CronJob"):
        return None
    strategy = spec.strategy or spec.update_strategy or _Strategy()
    if kind == "ReplicaSet" or strategy.type == "OnDelete":
        return Update(replaces=False)
    if kind == "Pod" or strategy.type == "Recreate":
        return Update()
    rolling = strategy.rolling_update or _Rolling()

    def portion(given: int | str | None, of_a_deployment: str, of_others: int) -> Portion:
        default = of_a_deployment if kind == "Deployment" else of_others
        return parse_portion(default if given is None else given)

    surge, unavailable = portion(rolling.max_surge, "25%", 0), portion(rolling.max_unavailable, "25%", 1)
    return Update(surge=surge, unavailable=unavailable, partition=rolling.partition or 0)


def _as_its_controller_makes_it(pod: pb.Pod, workload: Workload) -> None:
    pod.metadata.ClearField("deletionTimestamp")
    labels = {
        "Deployment": {TEMPLATE_HASH: _NEW_REVISION},
        "StatefulSet": {"controller-revision-hash": _NEW_REVISION},
        "DaemonSet": {"controller-revision-hash": _NEW_REVISION},
        "Job": dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), workload.name),
        "CronJob": dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), _NEW_REVISION),
    }
    for key, value in labels.get(workload.kind, {}).items():
        pod.metadata.labels.add(key=key, value=value)
    if workload.kind == "DaemonSet":
        for name in (*_DAEMONS_TOLERATE, *(["network-unavailable"] if pod.spec.hostNetwork else [])):
            pod.spec.tolerations.add(key=f"node.kubernetes.io/{name}", operator="Exists", effect="NoSchedule")


def _constraints(pod: pb.Pod, statement: Statement, doubts: list[str], *, several: bool) -> Constraints:
    constraints = constraints_of(pod)
    if constraints.gated:
        doubts.append("has scheduling gates")
    if pod.spec.nodeName:
        doubts.append("sets nodeName, and so bypasses the scheduler")
        only = NodeTerm((), (Requirement("metadata.name", "In", (pod.spec.nodeName,)),))
        constraints = constraints._replace(node_terms=(only,), tolerations=(Toleration(""),))
    claims = statement.objects.get(CLAIMS, {})
    for name in constraints.claims if several else ():
        if (claim := claims.get(f"{constraints.namespace}/{name}")) and not claim.volume:
            doubts.append(f"shares the claim {name}, whose volume may keep all its pods near the first")
    if several and any(entry.claim for entry in constraints.device_claims):
        doubts.append("shares a ResourceClaim among its pods, which is not modelled")
    devices = {name for part in containers(pod) for name in part.sizing.spec.requests if is_device(name)}
    taints = (
        {taint for account in statement.accounts.values() for taint in account.node.taints} if devices else ()
    )
    for taint in sorted(taints):
        if taint.key in devices and not any(
            toleration.tolerates(taint) for toleration in constraints.tolerations
        ):
            doubts.append(f"tolerates the taint {taint.key} only where ExtendedResourceToleration is on")
            constraints = constraints._replace(tolerations=(*constraints.tolerations, Toleration(taint.key)))
    return constraints._replace(doubts=(*constraints.doubts, *doubts))


def _of_ordinal(
    shared: Constraints,
    workload: Workload,
    templates: list[pb.PersistentVolumeClaim],
    statement: Statement,
    ordinal: int,
) -> Constraints:
    name = f"{workload.name}-{ordinal}"
    claims, new_volumes = list(shared.claims), list(shared.new_volumes)
    for template in templates:
        claim = f"{template.metadata.name}-{name}"
        if f"{workload.namespace}/{claim}" in statement.objects.get(CLAIMS, {}):
            claims.append(claim)
        else:
            new_volumes.append(storage_class_of(template.spec))
    identity = {"statefulset.kubernetes.io/pod-name": name, "apps.kubernetes.io/pod-index": str(ordinal)}
    return shared._replace(
        labels={**shared.labels, **identity}, claims=tuple(claims), new_volumes=tuple(new_volumes)
    )
