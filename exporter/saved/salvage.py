"""A hand-typed pod with a mistake in a field that no total depends on is read without that field."""

import re

import msgspec

_DISPENSABLE = re.compile(
    r"""(?:
        metadata\.(?:labels|ownerReferences\[\d+\]\.name)
      | spec\.(?:affinity|hostNetwork|nodeSelector|os|preemptionPolicy|resourceClaims|runtimeClassName
               |schedulerName|tolerations|topologySpreadConstraints|volumes|(?:initC|c)ontainers\[\d+\]\.ports)
      | status\.(?:conditions\[\d+\]\.status|extendedResourceClaimStatus|nominatedNodeName
                 |resourceClaimStatuses)
    )\b""",
    re.VERBOSE,
)


def without_bad_field(pod: msgspec.Raw, error: ValueError) -> msgspec.Raw | None:
    """`error` starts with the field's path. None if that is a field which cannot be done without."""
    path = _DISPENSABLE.match(str(error))
    if path is None:
        return None
    *parents, field = re.findall(r"\w+", path[0])
    whole = holder = msgspec.json.decode(pod)
    for step in parents:
        holder = holder[int(step) if step.isdigit() else step]
    del holder[field]
    return msgspec.Raw(msgspec.json.encode(whole))
