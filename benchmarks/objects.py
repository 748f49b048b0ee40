"""Objects as large as real ones: with managed fields, environments, probes, statuses and sidecars."""

import copy
import random
import uuid
from typing import Any

from testbed.control_plane import Object

HOST, ZONE, POOL = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "eks.amazonaws.com/nodegroup"
APP = "app.kubernetes.io/name"
NODE_MILLICORES = 31_850
SIDECAR_MILLICORES = 100
_DRIVER = "ebs.csi.aws.com"
_TIME = "2026-11-02T08:00:00Z"
_POD_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")


def _fields(value: Any) -> Object:
    """The set of fields, as server-side apply records it."""
    if isinstance(value, dict):
        return {f"f:{key}": _fields(part) for key, part in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict) and "name" in value[0]:
        return {f'k:{{"name":"{part["name"]}"}}': {".": {}, **_fields(part)} for part in value}
    return {}


def _managed(manager: str, owned: Object) -> Object:
    entry = {"manager": manager, "operation": "Update", "apiVersion": "v1", "time": _TIME}
    return {**entry, "fieldsType": "FieldsV1", "fieldsV1": _fields(owned)}


def _uid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128)))


def _requirement(key: str, value: str) -> list[Object]:
    return [{"key": key, "operator": "In", "values": [value]}]


def template(
    rng: random.Random, name: str, namespace: str, owner: str, millicores: int, rules: Object
) -> Object:
    """What a workload's pods share. `rules` go into the spec."""
    digest = f"{rng.getrandbits(40):010x}"
    tolerations = [
        {
            "key": f"node.kubernetes.io/{key}",
            "operator": "Exists",
            "effect": "NoExecute",
            "tolerationSeconds": 300,
        }
        for key in ("not-ready", "unreachable")
    ]
    spec: Object = {
        "containers": [_container(rng, name, millicores, variables=rng.randrange(6, 20))],
        "initContainers": [],
        "serviceAccountName": name,
        "tolerations": tolerations,
        "priority": 0,
        **rules,
    }
    if rng.random() < 0.4:
        sidecar = _container(rng, "mesh-proxy", SIDECAR_MILLICORES, variables=2)
        spec["initContainers"].append({**sidecar, "restartPolicy": "Always"})
    if rng.random() < 0.2:
        spec["initContainers"].append(_container(rng, "migrate", 50, variables=1))
        del spec["initContainers"][-1]["readinessProbe"]
    controller = f"{name}-{digest}" if owner == "ReplicaSet" else name
    revision = "pod-template-hash" if owner == "ReplicaSet" else "controller-revision-hash"
    meta = {
        "generateName": f"{controller}-",
        "namespace": namespace,
        "creationTimestamp": _TIME,
        "labels": {APP: name, revision: digest, "team": namespace},
        "annotations": {"checksum/config": f"{rng.getrandbits(256):064x}", "prometheus.io/scrape": "true"},
        "ownerReferences": [
            {"apiVersion": "apps/v1", "kind": owner, "name": controller, "uid": _uid(rng), "controller": True}
        ],
    }
    managed = [
        _managed("kube-controller-manager", {"metadata": meta, "spec": spec}),
        _managed("kubelet", {"status": dict.fromkeys(_status(rng, spec))}),
    ]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {**meta, "managedFields": managed}, "spec": spec}


def pod(rng: random.Random, shared: Object, suffix: str, on: str, *, resized: bool) -> Object:
    """One pod of a template, with what its controller and admission add to it alone."""
    name = shared["metadata"]["generateName"] + suffix
    meta = {**shared["metadata"], "name": name, "uid": _uid(rng)}
    token = f"kube-api-access-{rng.getrandbits(20):05x}"
    mount = {"name": token, "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
    volumes = [{"name": token, "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}}]
    spec = {**shared["spec"], "nodeName": on, "volumes": volumes}
    for field in ("containers", "initContainers"):
        spec[field] = [{**container, "volumeMounts": [mount]} for container in spec[field]]
    owner = meta["ownerReferences"][0]["kind"]
    if owner == "DaemonSet":
        terms = {"nodeSelectorTerms": [{"matchFields": _requirement("metadata.name", on)}]}
        spec["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    elif owner == "StatefulSet":
        identity = {"statefulset.kubernetes.io/pod-name": name, "apps.kubernetes.io/pod-index": suffix}
        meta["labels"] = meta["labels"] | identity
        volumes.append({"name": "data", "persistentVolumeClaim": {"claimName": f"data-{name}"}})
    if resized:
        memory = rng.randrange(2**26, 2**31)
        spec["containers"][0]["resources"] = {
            "requests": {"cpu": f"{rng.randrange(10, 900)}m", "memory": str(memory)},
            "limits": {"memory": str(2 * memory)},
        }
    return {**shared, "metadata": meta, "spec": spec, "status": _status(rng, spec)}


def zonal_volume(rng: random.Random, user: Object, zone: str) -> list[Object]:
    """The claim and volume of a StatefulSet's pod."""
    name, space, uid = f"data-{user['metadata']['name']}", user["metadata"]["namespace"], _uid(rng)
    common = {"accessModes": ["ReadWriteOnce"], "storageClassName": "gp3", "volumeMode": "Filesystem"}
    claim = {
        "kind": "PersistentVolumeClaim",
        "metadata": {
            "name": name,
            "namespace": space,
            "uid": uid,
            "annotations": {"pv.kubernetes.io/bind-completed": "yes"},
        },
        "spec": {**common, "resources": {"requests": {"storage": "20Gi"}}, "volumeName": f"pvc-{uid}"},
    }
    volume = {
        "kind": "PersistentVolume",
        "metadata": {"name": f"pvc-{uid}", "uid": _uid(rng)},
        "spec": {
            **common,
            "capacity": {"storage": "20Gi"},
            "claimRef": {"namespace": space, "name": name, "uid": uid},
            "csi": {"driver": _DRIVER, "volumeHandle": f"vol-{rng.getrandbits(68):017x}"},
            "nodeAffinity": {
                "required": {"nodeSelectorTerms": [{"matchExpressions": _requirement(ZONE, zone)}]}
            },
        },
    }
    return [{"apiVersion": "v1", **item, "status": {"phase": "Bound"}} for item in (claim, volume)]


def csi_node(rng: random.Random, name: str) -> Object:
    drivers = [{"name": _DRIVER, "nodeID": name, "topologyKeys": [ZONE], "allocatable": {"count": 26}}]
    meta = {"name": name, "uid": _uid(rng)}
    return {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "CSINode",
        "metadata": meta,
        "spec": {"drivers": drivers},
    }


def namespace(rng: random.Random, name: str) -> Object:
    meta = {"name": name, "uid": _uid(rng), "labels": {"kubernetes.io/metadata.name": name}}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": meta, "status": {"phase": "Active"}}


def node(rng: random.Random, name: str, *, pool: int, zone: str) -> Object:
    fixed = {"hugepages-1Gi": "0", "hugepages-2Mi": "0", "pods": "110"}
    memory = 131_000_000 + rng.randrange(64) * 4
    labels = {
        HOST: name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        POOL: f"pool-{pool}",
        "node.kubernetes.io/instance-type": "m6i.8xlarge",
        "topology.kubernetes.io/region": "eu-west-1",
        ZONE: zone,
    }
    since = f"2026-11-{rng.randrange(1, 29):02}T{rng.randrange(24):02}:{rng.randrange(60):02}:00Z"
    status = {
        "capacity": {"cpu": "32", "memory": f"{memory}Ki", "ephemeral-storage": "209702892Ki", **fixed},
        "allocatable": {
            "cpu": f"{NODE_MILLICORES}m",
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
    meta: Object = {"name": name, "uid": _uid(rng), "labels": labels}
    meta |= {
        "creationTimestamp": _TIME,
        "managedFields": [_managed("kubelet", {"metadata": meta, "status": status})],
    }
    return {"apiVersion": "v1", "kind": "Node", "metadata": meta, "spec": {}, "status": status}


def _container(rng: random.Random, name: str, cpu: int, *, variables: int) -> Object:
    memory = rng.choice((64, 128, 256, 512, 1024, 2048))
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
            "volumeMounts": container.get("volumeMounts", []),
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


def life_cycle(running: Object) -> list[Object]:
    """The pod as it is bound, runs and terminates."""
    ending = copy.deepcopy(running)
    ending["metadata"] |= {"deletionTimestamp": _TIME, "deletionGracePeriodSeconds": 30}
    return [{**running, "status": {"phase": "Pending", "qosClass": "Burstable"}}, running, ending]
