"""What it adds if every node has eight devices by DRA, and six of its pods claim one each."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.contenders import Figures, await_pass, measure_start, our_exporter, peak_mib
from benchmarks.fleet import Fleet
from testbed.control_plane import ControlPlane, Object, etcd_write

_DRIVER = "gpu.example.com"
_DEVICES, _CLAIMS = 8, 6


def _object(kind: str, meta: Object, **body: Object) -> Object:
    return {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": meta, **body}


def _slice(rng: random.Random, node: str) -> Object:
    devices = [
        {
            "name": f"gpu-{number}",
            "attributes": {
                "type": {"string": "gpu"},
                "uuid": {"string": f"GPU-{rng.getrandbits(128):032x}"},
                "driverVersion": {"version": "570.1.0"},
                "index": {"int": number},
            },
            "capacity": {"memory": {"value": "80Gi"}},
        }
        for number in range(_DEVICES)
    ]
    pool = {"name": node, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": _DRIVER, "nodeName": node, "pool": pool, "devices": devices}
    return _object("ResourceSlice", {"name": node}, spec=spec)


def _claimed(pod: Object, device: int) -> list[Object]:
    """A claim that holds this device, and the pod as its user."""
    meta, node = pod["metadata"], pod["spec"]["nodeName"]
    result = {"request": "gpu", "driver": _DRIVER, "pool": node, "device": f"gpu-{device}"}
    here = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    claim = _object(
        "ResourceClaim",
        {"name": meta["name"], "namespace": meta["namespace"]},
        spec={"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}},
        status={
            "allocation": {"devices": {"results": [result]}, "nodeSelector": {"nodeSelectorTerms": [here]}},
            "reservedFor": [{"resource": "pods", "name": meta["name"], "uid": meta["uid"]}],
        },
    )
    spec = pod["spec"] | {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]}
    status = pod["status"] | {"resourceClaimStatuses": [{"name": "gpu", "resourceClaimName": meta["name"]}]}
    return [claim, pod | {"spec": spec, "status": status}]


def _objects(fleet: Fleet) -> Iterator[Object]:
    rule = f"device.driver == '{_DRIVER}' && device.attributes['{_DRIVER}'].type == 'gpu'"
    yield _object("DeviceClass", {"name": "gpu"}, spec={"selectors": [{"cel": {"expression": rule}}]})
    rng, claims = random.Random(0), Counter[str]()
    for item in fleet.objects():
        if item["kind"] == "Node":
            yield _slice(rng, item["metadata"]["name"])
        elif item["kind"] == "Pod" and item["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet":
            node = item["spec"]["nodeName"]
            if claims[node] < _CLAIMS:
                yield from _claimed(item, claims[node])
                claims[node] += 1


def _starts(plane: ControlPlane, runs: int, label: str) -> Figures:
    results = []
    for _ in range(runs):
        with our_exporter(plane.kubeconfig()) as ours:
            figures = measure_start(ours)
            await_pass(ours)
            held = ours.scrape().series("headroom_node_requests")
            in_use = sum(count for labels, count in held if labels["resource"].endswith("/gpu"))
            results.append(figures | {"peak_mib": max(figures["peak_mib"], peak_mib(ours)), "in_use": in_use})
    rows = "synced_s", "first_scrape_done_s", "peak_mib", "in_use"
    return {f"{label}_{row}": statistics.median(run[row] for run in results) for row in rows}


def measure_devices(plane: ControlPlane, fleet: Fleet, runs: int) -> Figures:
    """The devices stay in the cluster."""
    without = _starts(plane, runs, "no_devices")
    for item in _objects(fleet):
        plane.transact([etcd_write(item)])
    time.sleep(3)
    return without | _starts(plane, runs, "devices")
