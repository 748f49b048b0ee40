"""The sample cluster behind `--demo`: made up, and the same every time."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

Object = dict[str, Any]

_GI = 2**30
_TEMPLATE_HASH = "6d4cf56db6"
_POOL = "eks.amazonaws.com/nodegroup"
_HOST = "kubernetes.io/hostname"
_ZONE = "topology.kubernetes.io/zone"
_ZONES = ("eu-west-1a", "eu-west-1b", "eu-west-1c")


class _Pool(NamedTuple):
    name: str
    nodes: int
    instance_type: str
    cores: int
    memory_gi: int
    gpus: int = 0


_POOLS = (
    _Pool("system", 3, "m6i.large", 2, 8),
    _Pool("general", 6, "m6i.2xlarge", 8, 32),
    _Pool("batch", 4, "c6i.4xlarge", 16, 32),
    _Pool("gpu", 2, "g5.12xlarge", 48, 192, gpus=4),
    _Pool("inference", 2, "g6.12xlarge", 48, 192),  # Its GPUs come by DRA.
)
_TROUBLE = {
    ("general", 1): "MemoryPressure",
    ("general", 4): "cordoned",
    ("batch", 1): "PIDPressure",
    ("batch", 2): "DiskPressure",
    ("system", 2): "silent",
}
_SWAP_GI = {("general", 0): 8, ("general", 1): 8, ("general", 2): 8, **{("batch", n): 16 for n in range(4)}}
_TAINTS = {
    "MemoryPressure": "memory-pressure",
    "DiskPressure": "disk-pressure",
    "PIDPressure": "pid-pressure",
    "cordoned": "unschedulable",
    "silent": "unreachable",
}


def _container(name: str, requests: str = "", limits: str = "", **more: str) -> Object:
    """Amounts are `cpu memory gpus`, with `-` for none."""

    def amounts(text: str) -> dict[str, str]:
        pairs = zip(("cpu", "memory", "nvidia.com/gpu"), text.split(), strict=False)
        return {resource: amount for resource, amount in pairs if amount != "-"}

    return {"name": name, "resources": {"requests": amounts(requests), "limits": amounts(limits)}, **more}


def _spec(*containers: Object, init: tuple[Object, ...] = ()) -> Object:
    return {"containers": containers, "initContainers": init}


_MESH = _container("mesh-proxy", "100m 128Mi", "1 256Mi", restartPolicy="Always")
_DAEMONS = {
    "kube-system/kube-proxy": _spec(_container("kube-proxy", "100m")),
    "monitoring/node-exporter": _spec(_container("node-exporter", "50m 64Mi", "250m 128Mi")),
}
_TRANSCODE = _spec(_container("ffmpeg", "3 5Gi", "4 6Gi"))
_OTHER_DNS = {"topologyKey": _HOST, "labelSelector": {"matchLabels": {"app": "coredns"}}}
_ONE_DNS_A_NODE = {
    "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [_OTHER_DNS]}}
}
_ON_GPUS = {"tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}
# Name, pool, replicas and spec. Replicas go round the pool's nodes.
_WORKLOADS: tuple[tuple[str, str, int, Object], ...] = (
    (
        "kube-system/coredns",
        "system",
        3,
        _spec(_container("coredns", "100m 70Mi", "- 170Mi")) | _ONE_DNS_A_NODE,
    ),
    ("monitoring/prometheus", "system", 2, _spec(_container("prometheus", "1 4Gi", "1500m 6Gi"))),
    ("shop/storefront", "general", 10, _spec(_container("web", "1 2Gi", "2 3Gi"), init=(_MESH,))),
    (
        "shop/checkout",
        "general",
        6,
        _spec(
            _container("api", "500m 1Gi", "1 2Gi"), init=(_MESH, _container("migrate", "1 512Mi", "1 512Mi"))
        ),
    ),
    (
        "search/indexer",
        "general",
        4,
        _spec(_container("indexer", "2 12Gi", "4 16Gi"), _container("log-tail")),
    ),
    ("media/transcode", "batch", 13, _TRANSCODE),
    ("ci/runner", "batch", 3, _spec(_container("build", "2 4Gi")) | {"volumes": [{"emptyDir": {}}]}),
    ("ml/trainer", "gpu", 3, _spec(_container("trainer", "16 64Gi 2", "16 64Gi 2")) | _ON_GPUS),
)


def _node_name(pool: _Pool, index: int) -> str:
    number = _POOLS.index(pool)
    return (
        f"ip-10-0-{16 * (index % 3) + number + 1}-{23 + 37 * index + 11 * number}.eu-west-1.compute.internal"
    )


def _node(pool: _Pool, index: int) -> Object:
    trouble = _TROUBLE.get((pool.name, index))
    taints = [{"key": f"node.kubernetes.io/{_TAINTS[trouble]}", "effect": "NoSchedule"}] if trouble else []
    shared = {"pods": "110"}
    if pool.name in ("gpu", "inference"):
        taints.append({"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"})
    if pool.gpus:
        shared["nvidia.com/gpu"] = str(pool.gpus)
    info: Object = {"kubeletVersion": "v1.32.9" if pool.gpus else "v1.34.3"}
    if swap := _SWAP_GI.get((pool.name, index)):
        info["swap"] = {"capacity": swap * _GI}
    labels = {
        _POOL: pool.name,
        "node.kubernetes.io/instance-type": pool.instance_type,
        _HOST: _node_name(pool, index),
        _ZONE: _ZONES[index % 3],
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
    }
    conditions = [
        {
            "type": kind,
            "status": "Unknown" if trouble == "silent" else str(kind in ("Ready", trouble)),
            "lastTransitionTime": "2026-12-01T09:30:00Z"
            if trouble in (kind, "silent")
            else "2026-11-02T08:00:00Z",
        }
        for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
    ]
    return {
        "kind": "Node",
        "metadata": {"name": _node_name(pool, index), "labels": labels},
        "spec": {"unschedulable": trouble == "cordoned", "taints": taints},
        "status": {
            "capacity": {
                "cpu": pool.cores,
                "memory": f"{pool.memory_gi}Gi",
                "ephemeral-storage": "100Gi",
                **shared,
            },
            "allocatable": {
                "cpu": f"{pool.cores * 1000 - 90}m",
                "memory": f"{pool.memory_gi * 1024 - 1100}Mi",
                "ephemeral-storage": "89Gi",
                **shared,
            },
            "conditions": conditions,
            "nodeInfo": info,
        },
    }


def _pod(workload: str, seed: object, spec: Object, owner: str = "ReplicaSet", **status: Any) -> Object:
    namespace, name = workload.split("/")
    suffix = hashlib.sha256(f"{workload}{seed}".encode()).hexdigest()[:5]
    labels = {"app": name, "pod-template-hash": _TEMPLATE_HASH}
    controller = f"{name}-{_TEMPLATE_HASH}" if owner == "ReplicaSet" else name
    owners = [{"kind": owner, "name": controller, "controller": True}] if owner else []
    name = f"{name}-{seed if owner == 'StatefulSet' else suffix}"
    return {
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": name, "labels": labels, "ownerReferences": owners},
        "spec": spec,
        "status": {"phase": "Running" if "nodeName" in spec else "Pending", **status},
    }


def _postgres(ordinal: int, node: str) -> Iterator[Object]:
    """One replica has a zonal disk, and the other a disk in its node."""
    name = f"data-postgres-{ordinal}"
    key, value = (_HOST, node) if ordinal else (_ZONE, _ZONES[0])
    terms = [{"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}]
    reach = {"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}
    yield {"kind": "PersistentVolume", "metadata": {"name": name}, "spec": reach}
    yield {
        "kind": "PersistentVolumeClaim",
        "metadata": {"namespace": "data", "name": name},
        "spec": {"volumeName": name},
    }
    spec = _spec(_container("postgres", "1500m 8Gi", "1500m 8Gi"))
    volumes = [{"persistentVolumeClaim": {"claimName": name}}]
    yield _pod("data/postgres", ordinal, {**spec, "volumes": volumes, "nodeName": node}, "StatefulSet")


def _special_cases() -> Iterator[Object]:
    """With the rest, these give a drain each outcome that it can have."""
    general = [_node_name(_POOLS[1], index) for index in range(_POOLS[1].nodes)]
    for ordinal in range(2):
        yield from _postgres(ordinal, general[ordinal])
    small = _spec(_container("main", "10m 16Mi", "10m 16Mi"))
    yield _pod("shop/debug", 0, {**small, "nodeName": general[2]}, owner="")
    yield _pod("data/report", 0, {**small, "nodeName": general[2], "schedulerName": "batch-scheduler"}, "Job")
    yield _pod("kube-system/overprovisioning", 1, {**small, "nodeName": general[2], "priority": -1000})
    budget = {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "prometheus"}}}
    yield {
        "kind": "PodDisruptionBudget",
        "metadata": {"namespace": "monitoring", "name": "prometheus"},
        "spec": budget,
    }


def _dynamic_devices() -> Iterator[Object]:
    """Two nodes of four GPUs, of which five are claimed."""
    driver, nodes = "gpu.nvidia.com", [_node_name(_POOLS[-1], index) for index in range(2)]
    selectors = [{"cel": {"expression": f"device.driver == '{driver}'"}}]
    yield {"kind": "DeviceClass", "metadata": {"name": driver}, "spec": {"selectors": selectors}}
    for node in nodes:
        pool = {"name": node, "generation": 1, "resourceSliceCount": 1}
        spec = {
            "driver": driver,
            "nodeName": node,
            "pool": pool,
            "devices": [{"name": f"gpu-{n}"} for n in range(4)],
        }
        yield {"kind": "ResourceSlice", "metadata": {"name": node}, "spec": spec}
    for replica in range(5):
        node, claim = nodes[replica % 2], f"serving-gpu-{replica}"
        result = {"driver": driver, "pool": node, "device": f"gpu-{replica // 2}"}
        yield {
            "kind": "ResourceClaim",
            "metadata": {"namespace": "ml", "name": claim},
            "spec": {"devices": {"requests": [{"exactly": {"deviceClassName": driver}}]}},
            "status": {"allocation": {"devices": {"results": [result]}}},
        }
        spec = _spec(_container("server", "4 24Gi", "4 24Gi")) | _ON_GPUS | {"nodeName": node}
        spec["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}]
        yield _pod(
            "ml/serving", replica, spec, resourceClaimStatuses=[{"name": "gpu", "resourceClaimName": claim}]
        )


def demo_objects() -> Iterator[Object]:
    yield from _special_cases()
    yield from _dynamic_devices()
    for pool in _POOLS:
        names = [_node_name(pool, index) for index in range(pool.nodes)]
        for index, node in enumerate(names):
            yield _node(pool, index)
            for workload, spec in _DAEMONS.items():
                yield _pod(workload, node, {**spec, "nodeName": node}, "DaemonSet")
        for workload, home, replicas, spec in _WORKLOADS:
            for replica in range(replicas if home == pool.name else 0):
                placed = {"nodeName": names[replica % pool.nodes], "nodeSelector": {_POOL: home}}
                yield _pod(workload, replica, spec | placed)
    refused = [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]
    for replica in range(2):
        yield _pod(
            "ml/finetune",
            replica,
            _spec(_container("trainer", "32 128Gi 4", "32 128Gi 4")) | _ON_GPUS,
            conditions=refused,
        )
    yield _pod("media/transcode", "gated", {**_TRANSCODE, "schedulingGates": [{"name": "example.com/quota"}]})
    yield _pod("media/transcode", "new", _TRANSCODE)
    placeholder = _spec(_container("pause", "14 8Gi", "14 8Gi"))
    yield _pod("kube-system/overprovisioning", 0, {**placeholder, "priority": -1000}, conditions=refused)
