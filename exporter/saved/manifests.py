"""The workloads in some manifest files, as `helm template` or `kustomize build` prints them."""

import difflib
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from exporter.accounting.ledger import Statement
from exporter.accounting.nodes import Labelling
from exporter.api.kinds import ADMISSION_KINDS, KINDS, PLACEMENT_KINDS
from exporter.api.manifests import GROUPS, read_manifest
from exporter.errors import UserError
from exporter.placement.launches import Manifest
from exporter.saved.documents import Found
from exporter.saved.loading import decode_found, label_of, objects_in
from exporter.saved.spelling import check_spelling

_CLAIM_KINDS = [kind for kind in KINDS if kind.name.startswith("ResourceClaim")]
_SUPPORTING = {kind.name: kind for kind in (*PLACEMENT_KINDS, *ADMISSION_KINDS, *_CLAIM_KINDS)}


class _Workload(NamedTuple):
    source: str  # Its file, kind and name, for a message.
    kind: str
    document: Any


class Manifests:
    def __init__(self, paths: Sequence[str], namespace: str) -> None:
        """`namespace` is for the objects that name none."""
        self.unmodelled: list[str] = []  # Objects of other kinds that have a pod template.
        self._namespace = namespace
        self._workloads: list[_Workload] = []
        self._objects: dict[str, dict[str, Any]] = {}
        for path in dict.fromkeys(paths):
            with objects_in(path) as objects:
                for found in objects:
                    try:
                        self._add(found, label_of(path))
                    except ValueError as error:
                        raise ValueError(f"{found.kind} {found.name}: {error}") from None
        if not self._workloads:
            raise UserError(
                f"no workload in {', '.join(map(label_of, paths))}: expected one of {', '.join(GROUPS)}"
            )

    def _add(self, found: Found, label: str) -> None:
        document = msgspec.json.decode(found.raw)
        supporting = _SUPPORTING.get(found.kind)
        if found.kind in GROUPS and found.group in (GROUPS[found.kind], None):
            check_spelling(found.kind, document)
            self._workloads.append(_Workload(f"{label}: {found.kind} {found.name}", found.kind, document))
        elif supporting and found.group in (supporting.group, None):
            key, value = decode_found(supporting, found, Labelling(), self._namespace)
            self._objects.setdefault(supporting.resource, {})[key] = value
        elif _has_containers(document.get("spec")):
            meant = difflib.get_close_matches(found.kind.title(), GROUPS, n=1, cutoff=0.8)
            if meant and "." not in (found.group or ""):
                version = f"{GROUPS[meant[0]]}/v1".lstrip("/")
                raise ValueError(f"did you mean apiVersion {version} and kind {meant[0]}?")
            self.unmodelled.append(f"{found.kind} {found.name}")

    def applied_to(self, statement: Statement) -> Statement:
        """With the classes, limit ranges and claims that come with the workloads."""
        objects = dict(statement.objects)
        for resource, new in self._objects.items():
            if resource in objects:
                old = objects[resource]
                # Applying a claim again leaves it bound as it is.
                objects[resource] = {**new, **old} if resource.endswith("claims") else {**old, **new}
        return statement._replace(objects=objects)

    def read(self, statement: Statement, *, replicas: int | None) -> list[Manifest]:
        """Of a workload that is given twice, the later copy counts."""
        manifests = {}
        for source, kind, document in self._workloads:
            try:
                manifest = read_manifest(
                    kind, document, statement, namespace=self._namespace, replicas=replicas
                )
            except ValueError as error:
                raise UserError(f"{source}: {error}") from None
            workload, number = manifest.workload, 1
            name_is_generated = not document["metadata"].get("name")
            while name_is_generated and manifest.workload in manifests:
                number += 1
                manifest = manifest._replace(workload=workload._replace(name=f"{workload.name}{number}"))
            manifests[manifest.workload] = manifest
        return list(manifests.values())


def _has_containers(value: Any) -> bool:
    """Whether a pod's spec is anywhere in it."""
    if isinstance(value, dict):
        return isinstance(value.get("containers"), list) or any(map(_has_containers, value.values()))
    return isinstance(value, list) and any(map(_has_containers, value))
