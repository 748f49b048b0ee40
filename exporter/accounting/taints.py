"""Taints, and which of them only say that a node is unwell or on its way in or out."""

from typing import NamedTuple

# Exact keys, because operators also dedicate nodes with keys under node.kubernetes.io/.
_LIFECYCLE_KEYS = frozenset(
    (
        # Kubernetes and its cloud controller
        "node.kubernetes.io/not-ready",
        "node.kubernetes.io/unreachable",
        "node.kubernetes.io/unschedulable",
        "node.kubernetes.io/memory-pressure",
        "node.kubernetes.io/disk-pressure",
        "node.kubernetes.io/pid-pressure",
        "node.kubernetes.io/network-unavailable",
        "node.kubernetes.io/out-of-service",
        "node.cloudprovider.kubernetes.io/uninitialized",
        "node.cloudprovider.kubernetes.io/shutdown",
        # Autoscalers and Cluster API
        "ToBeDeletedByClusterAutoscaler",
        "karpenter.sh/disrupted",
        "karpenter.sh/disruption",
        "karpenter.sh/unregistered",
        "node.cluster.x-k8s.io/uninitialized",
        # Network and storage agents that have yet to start
        "node.cilium.io/agent-not-ready",
        "ebs.csi.aws.com/agent-not-ready",
        "efs.csi.aws.com/agent-not-ready",
        "fsx.csi.aws.com/agent-not-ready",
        "s3.csi.aws.com/agent-not-ready",
        "disk.csi.azure.com/agent-not-ready",
        "azurelustre.csi.azure.com/agent-not-ready",
        # Termination notices
        "aws-node-termination-handler/spot-itn",
        "aws-node-termination-handler/scheduled-maintenance",
        "aws-node-termination-handler/asg-lifecycle-termination",
        "aws-node-termination-handler/rebalance-recommendation",
        "cloud.google.com/impending-node-termination",
    )
)
_READINESS_PREFIX = "readiness.k8s.io/"  # The node readiness controller's rules each name their own key.


class Taint(NamedTuple):
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"

    @property
    def repels(self) -> bool:
        return self.effect in ("NoSchedule", "NoExecute")

    @property
    def is_lifecycle(self) -> bool:
        return self.key in _LIFECYCLE_KEYS or self.key.startswith(_READINESS_PREFIX)
