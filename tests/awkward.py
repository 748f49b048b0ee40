"""Random pods that use every corner of the scheduler's arithmetic, and random changes to them."""

import json
import os
import random

from tests.objects import container, node, pod

SEED = int(os.environ.get("SEED", "1"))
_SIZES = {
    "cpu": ["0", "1m", "0.1", "333m", "1", "1500u", "2.5"],
    "memory": ["0", "1", "1000400m", "129e6", "1.5Gi", "100M", "77Ki"],
    "ephemeral-storage": ["1Gi", "1500m", "3G"],
}


def _amounts(rng, chance=0.6):
    return {name: rng.choice(sizes) for name, sizes in _SIZES.items() if rng.random() < chance}


def _container(rng, name, *, devices, **more):
    requests = _amounts(rng)
    limits = _amounts(rng, 0.4) | {part: size for part, size in requests.items() if rng.random() < 0.3}
    limits = {part: requests.get(part, size) for part, size in limits.items()}
    if devices and rng.random() < 0.3:
        requests["cpu"], limits["cpu"] = "1", "2"
        limits |= rng.choice([{"example.com/gpu": str(rng.randint(1, 3))}, {"hugepages-2Mi": "6Mi"}])
    return container(name, requests, limits, **more)


def _status(rng, spec):
    def statuses(containers):
        return [
            {"name": part["name"], "allocatedResources": _amounts(rng)}
            | (
                {"resources": {"requests": _amounts(rng), "limits": _amounts(rng)}}
                if rng.random() < 0.8
                else {}
            )
            for part in containers
            if rng.random() < 0.5
        ]

    resize = {"type": "PodResizePending", "status": "True", "reason": rng.choice(["Deferred", "Infeasible"])}
    return {
        "phase": rng.choice(["Running"] * 6 + ["Pending", "Succeeded", "Failed"]),
        "conditions": [resize] if rng.random() < 0.4 else [],
        "containerStatuses": statuses(spec["containers"]),
        "initContainerStatuses": statuses(spec["initContainers"]),
    }


def awkward_pod(rng, name, on):
    pod_level = rng.random() < 0.2
    spec = {
        "containers": [_container(rng, f"app{n}", devices=not pod_level) for n in range(rng.randint(1, 3))],
        "initContainers": [
            _container(rng, f"init{n}", devices=not pod_level, restartPolicy=rng.choice(["Always", None]))
            for n in range(rng.randint(0, 3))
        ],
    }
    if pod_level:
        # The server derives a pod-level request before it rounds, and then refuses its own result.
        spec = json.loads(json.dumps(spec).replace("1500u", "2m"))
        large = {"cpu": "20001m", "memory": "20Gi"}
        spec["resources"] = rng.choice([{"requests": large}, {"limits": large}, {"requests": {"cpu": "21"}}])
    if rng.random() < 0.2:
        spec["overhead"] = {"cpu": "50m", "memory": "1500m"}
    if rng.random() < 0.1:
        spec["priority"] = -1
    meta = {"deletionTimestamp": "2026-12-01T00:00:00Z"} if rng.random() < 0.1 else {}
    return pod(name, on, meta=meta, status=_status(rng, spec), daemon=rng.random() < 0.2, **spec)


class Churn:
    """Keeps a real cluster changing."""

    def __init__(self, plane, *, nodes, pods):
        self.plane = plane
        self.rng = random.Random(SEED)
        self.nodes = [f"n{n}" for n in range(nodes)]
        self.names = [f"p{n}" for n in range(pods)]
        self.pods = {}
        plane.create(*map(node, self.nodes))
        for name in self.names:
            self._create(name)

    def _create(self, name):
        self.pods[name] = awkward_pod(self.rng, name, self.rng.choice(self.nodes))
        self.plane.create(self.pods[name])

    def step(self):
        name = self.rng.choice(self.names)
        if name not in self.pods:
            self._create(name)
        elif self.rng.random() < 0.5 or self.pods[name]["status"]["phase"] in ("Succeeded", "Failed"):
            self.plane.call("DELETE", f"/api/v1/namespaces/default/pods/{name}?gracePeriodSeconds=0")
            del self.pods[name]
        else:
            status = self.pods[name]["status"] = _status(self.rng, self.pods[name]["spec"])
            self.plane.patch(self.pods[name], {"status": status})
