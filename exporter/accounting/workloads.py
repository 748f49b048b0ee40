"""Which workload a pod belongs to. That comes from its controller reference alone."""

import re
from typing import NamedTuple

BARE = "Pod"
MIRROR = "StaticPod"

# A CronJob names each Job after its minute since 1970. Starting at 2017 keeps dates such as 20270131 out.
_SCHEDULED = re.compile(r"(.+)-(2[5-9]\d{6}|[3-9]\d{7})", re.ASCII)


class Workload(NamedTuple):
    namespace: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.kind.lower()}/{self.name}"


def controlled_by(namespace: str, kind: str, name: str, template_hash: str) -> Workload:
    """`template_hash` is the pod's `pod-template-hash` label."""
    if kind == "ReplicaSet" and template_hash and name.endswith(f"-{template_hash}"):
        return Workload(namespace, "Deployment", name.removesuffix(f"-{template_hash}"))
    if kind == "Job" and (scheduled := _SCHEDULED.fullmatch(name)):
        return Workload(namespace, "CronJob", scheduled[1])
    return Workload(namespace, kind, name)
