"""A seeded cluster of realistic objects: managed fields, environments, probes, statuses and sidecars."""

import copy
import random
import uuid
from collections.abc import Iterator
from typing import Any

from testbed.control_plane import Object

PODS_PER_NODE = 30
NODE_PREFIX = "ip-10-"
NAMESPACE_PREFIX = "team-"
_DAEMONS = ("kube-proxy", "cni-agent", "log-shipper")
_TIME = "2026-11-02T08:00:00Z"
_POD_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
_MOUNT = {
    "name": "kube-api-access",
    "readOnly": True,
    "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
}


def _fields(value: Any) -> Object:
    """The set of fields, as server-side apply records it."""
    if isinstance(value, dict):
        return {f"f:{key}": _fields(own) for key, own in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict) and "name" in value[0]:
        return {f'k:{{"name":"{own["name"]}"}}': {".": {}, **_fields(own)} for own in value}
    return {}


def _managed(manager: str, owned: Object) -> Object:
    entry = {"manager": manager, "operation": "Update", "apiVersion": "v1", "time": _TIME}
    return {**entry, "fieldsType": "FieldsV1", "fieldsV1": _fields(owned)}


class Fleet:
    def __init__(self, nodes: int, seed: int, *, distinct: bool) -> None:
        """With `distinct`, no two pods ask for the same, as under a vertical autoscaler."""
        self._seed = seed
        self._distinct = distinct
        self.node_names = [
            f"{NODE_PREFIX}{n // 250}-{n % 250}-{n * 7 % 200 + 10}.eu-west-1.compute.internal"
            for n in range(nodes)
        ]
        rng = random.Random(seed)
        self._daemons = [self._template(rng, name, "platform", "DaemonSet") for name in _DAEMONS]
        # A few large workloads and a long tail of small ones, 25 replicas on average.
        self._workloads = [
            self._template(rng, f"service-{n}", str(rng.randrange(max(3, nodes // 25))), "ReplicaSet")
            for n in range(nodes * PODS_PER_NODE // 25)
        ]

    def objects(self) -> Iterator[Object]:
        rng = random.Random(self._seed)
        yield from map(self._node, range(len(self.node_names)))
        for index, node in enumerate(self.node_names):
            for slot in range(PODS_PER_NODE):
                daemon = self._daemons[slot] if slot < len(_DAEMONS) else None
                yield self.pod(rng, node, f"{index * PODS_PER_NODE + slot:06x}", daemon)

    def pod(self, rng: random.Random, node: str, suffix: str, template: Object | None = None) -> Object:
        template = template or self._workloads[int(len(self._workloads) * rng.random() ** 2)]
        meta, spec = template["metadata"], {**template["spec"], "nodeName": node}
        if self._distinct:
            app, *others = spec["containers"]
            memory = rng.randrange(2**26, 2**31)
            sized = {"requests": {"cpu": f"{rng.randrange(10, 900)}m", "memory": str(memory)}}
            spec["containers"] = [
                {**app, "resources": {**sized, "limits": {"memory": str(2 * memory)}}},
                *others,
            ]
        identity = {"name": meta["generateName"] + suffix, "uid": str(uuid.UUID(int=rng.getrandbits(128)))}
        return {**template, "metadata": {**meta, **identity}, "spec": spec, "status": _status(rng, spec)}

    def _template(self, rng: random.Random, name: str, team: str, owner: str) -> Object:
        digest = f"{rng.getrandbits(40):010x}"
        spec: Object = {
            "containers": [_container(rng, name, variables=rng.randrange(6, 20))],
            "initContainers": [],
            "volumes": [
                {
                    "name": _MOUNT["name"],
                    "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]},
                }
            ],
            "serviceAccountName": name,
            "tolerations": [
                {
                    "key": f"node.kubernetes.io/{key}",
                    "operator": "Exists",
                    "effect": "NoExecute",
                    "tolerationSeconds": 300,
                }
                for key in ("not-ready", "unreachable")
            ],
            "priority": 0,
        }
        if rng.random() < 0.4:
            spec["initContainers"].append(
                {**_container(rng, "mesh-proxy", variables=2), "restartPolicy": "Always"}
            )
        if rng.random() < 0.2:
            spec["initContainers"].append(_container(rng, "migrate", variables=1))
            del spec["initContainers"][-1]["readinessProbe"]
        meta = {
            "generateName": f"{name}-{digest}-",
            "namespace": NAMESPACE_PREFIX + team,
            "creationTimestamp": _TIME,
            "labels": {"app.kubernetes.io/name": name, "pod-template-hash": digest, "team": team},
            "annotations": {
                "checksum/config": f"{rng.getrandbits(256):064x}",
                "prometheus.io/scrape": "true",
            },
            "ownerReferences": [
                {
                    "apiVersion": "apps/v1",
                    "kind": owner,
                    "name": f"{name}-{digest}",
                    "uid": str(uuid.UUID(int=rng.getrandbits(128))),
                    "controller": True,
                }
            ],
        }
        managed = [
            _managed("kube-controller-manager", {"metadata": meta, "spec": spec}),
            _managed("kubelet", {"status": dict.fromkeys(_status(rng, spec))}),
        ]
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {**meta, "managedFields": managed},
            "spec": spec,
        }

    def _node(self, index: int) -> Object:
        rng = random.Random(f"{self._seed} {index}")
        name, pool = self.node_names[index], index % min(12, max(1, len(self.node_names) // 5))
        fixed = {"hugepages-1Gi": "0", "hugepages-2Mi": "0", "pods": "110"}
        memory = 131_000_000 + rng.randrange(64) * 4
        labels = {
            "kubernetes.io/hostname": name,
            "kubernetes.io/os": "linux",
            "kubernetes.io/arch": "amd64",
            "eks.amazonaws.com/nodegroup": f"pool-{pool}",
            "node.kubernetes.io/instance-type": "m6i.8xlarge",
            "topology.kubernetes.io/region": "eu-west-1",
            "topology.kubernetes.io/zone": f"eu-west-1{rng.choice('abc')}",
        }
        since = f"2026-11-{rng.randrange(1, 29):02}T{rng.randrange(24):02}:{rng.randrange(60):02}:00Z"
        status = {
            "capacity": {"cpu": "32", "memory": f"{memory}Ki", "ephemeral-storage": "209702892Ki", **fixed},
            "allocatable": {
                "cpu": "31850m",
                "memory": f"{memory - 3_000_000}Ki",
                "ephemeral-storage": "180Gi",
                **fixed,
            },
            "conditions": [
                {
                    "type": kind,
                    "status": str(kind == "Ready"),
                    "lastHeartbeatTime": _TIME,
                    "lastTransitionTime": since,
                    "reason": f"KubeletReports{kind}",
                    "message": "kubelet is posting its status",
                }
                for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
            ],
            "addresses": [{"type": "Hostname", "address": name}],
            "nodeInfo": {
                "kubeletVersion": "v1.34.3",
                **({"swap": {"capacity": 2**34}} if pool % 3 == 0 else {}),
            },
            "images": [
                {
                    "names": [f"registry.example/image-{n}@sha256:{rng.getrandbits(256):064x}"],
                    "sizeBytes": 10**8,
                }
                for n in range(25)
            ],
        }
        meta: Object = {"name": name, "uid": str(uuid.UUID(int=rng.getrandbits(128))), "labels": labels}
        meta |= {
            "creationTimestamp": _TIME,
            "managedFields": [_managed("kubelet", {"metadata": meta, "status": status})],
        }
        return {"apiVersion": "v1", "kind": "Node", "metadata": meta, "spec": {}, "status": status}


def _container(rng: random.Random, name: str, *, variables: int) -> Object:
    cpu, memory = rng.choice((25, 50, 100, 250, 500, 750)), rng.choice((64, 128, 256, 512, 1024, 2048))
    limits = {"cpu": f"{2 * cpu}m", "memory": f"{2 * memory}Mi"}
    return {
        "name": name,
        "image": f"registry.example/{name}:1.{rng.randrange(40)}.0",
        "ports": [{"name": name[:15], "containerPort": 8080, "protocol": "TCP"}],
        "env": [{"name": f"SETTING_{n}", "value": f"{rng.getrandbits(96):x}"} for n in range(variables)],
        "resources": {
            "requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"},
            "limits": dict(list(limits.items())[rng.choice((0, 0, 0, 1, 1, 2)) :]),
        },
        "volumeMounts": [_MOUNT],
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 10},
        "terminationMessagePath": "/dev/termination-log",
        "imagePullPolicy": "IfNotPresent",
    }


def _status(rng: random.Random, spec: Object) -> Object:
    def running(container: Object) -> Object:
        return {
            "name": container["name"],
            "state": {"running": {"startedAt": _TIME}},
            "ready": True,
            "restartCount": 0,
            "image": container["image"],
            "imageID": f"registry.example/image@sha256:{rng.getrandbits(256):064x}",
            "containerID": f"containerd://{rng.getrandbits(256):064x}",
            "allocatedResources": container["resources"]["requests"],
            "resources": container["resources"],
            "volumeMounts": [_MOUNT],
        }

    address = f"100.64.{rng.randrange(256)}.{rng.randrange(1, 255)}"
    return {
        "phase": "Running",
        "conditions": [
            {"type": kind, "status": "True", "lastTransitionTime": _TIME} for kind in _POD_CONDITIONS
        ],
        "hostIP": "10.0.0.1",
        "podIP": address,
        "podIPs": [{"ip": address}],
        "startTime": _TIME,
        "qosClass": "Burstable",
        "containerStatuses": list(map(running, spec["containers"])),
        "initContainerStatuses": list(map(running, spec["initContainers"])),
    }


def life_cycle(pod: Object) -> list[Object]:
    """The pod as it is bound, runs and terminates."""
    ending = copy.deepcopy(pod)
    ending["metadata"] |= {"deletionTimestamp": _TIME, "deletionGracePeriodSeconds": 30}
    return [{**pod, "status": {"phase": "Pending", "qosClass": "Burstable"}}, pod, ending]
