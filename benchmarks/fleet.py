"""A seeded cluster laid out as real ones are. Every pod keeps its own rules, and no node is overbooked."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from benchmarks import objects
from benchmarks.objects import APP, HOST, NODE_MILLICORES, POOL, SIDECAR_MILLICORES, ZONE
from testbed.control_plane import Object

PODS_PER_NODE = 30
NODE_PREFIX = "ip-10-"
NAMESPACE_PREFIX = "team-"
ZONES = ("eu-west-1a", "eu-west-1b", "eu-west-1c")
_DAEMONS = ("kube-proxy", "cni-agent", "log-shipper")
_MILLICORES = (50, 100, 250, 500, 750, 1000, 1500)
_SMALLEST_POD = _MILLICORES[0] + SIDECAR_MILLICORES
# The share of workloads with so many replicas: three in four have one or two.
_REPLICAS = {(1, 1): 55, (2, 2): 20, (3, 6): 15, (7, 40): 8, (41, 300): 2}
_TRIES = 30


@dataclass(eq=False)
class _Seat:
    """What a node has left while the fleet is laid out."""

    name: str
    pool: int
    zone: str
    slots: int = PODS_PER_NODE - len(_DAEMONS)
    millicores: int = NODE_MILLICORES - len(_DAEMONS) * 1000


class Fleet:
    def __init__(self, nodes: int, seed: int, *, distinct: bool) -> None:
        """With `distinct`, no two pods ask for the same, as under a vertical autoscaler."""
        self._seed = seed
        self._distinct = distinct
        self._pools = min(12, max(1, nodes // 9))
        self._namespaces = [f"{NAMESPACE_PREFIX}{n}" for n in range(max(1, nodes // 4))]
        self.node_names = [
            f"{NODE_PREFIX}{n // 250}-{n % 250}-{n * 7 % 200 + 10}.eu-west-1.compute.internal"
            for n in range(nodes)
        ]
        rng = random.Random(seed)
        self._jobs = [
            objects.template(rng, f"job-{n}", rng.choice(self._namespaces), "ReplicaSet", 50, {})
            for n in range(200)
        ]

    def extra_pod(self, rng: random.Random, node: str, suffix: str) -> Object:
        """A small pod that is no part of `objects`."""
        return objects.pod(rng, rng.choice(self._jobs), suffix, node, resized=self._distinct)

    def objects(self) -> Iterator[Object]:
        rng = random.Random(self._seed)
        seats = [_Seat(name, n // 3 % self._pools, ZONES[n % 3]) for n, name in enumerate(self.node_names)]
        for name in self._namespaces:
            yield objects.namespace(rng, name)
        for seat in seats:
            yield objects.node(rng, seat.name, pool=seat.pool, zone=seat.zone)
            yield objects.csi_node(rng, seat.name)
        for name in _DAEMONS:
            daemon = objects.template(rng, name, self._namespaces[0], "DaemonSet", 100, {})
            for number, seat in enumerate(seats):
                yield objects.pod(rng, daemon, f"{number:05x}", seat.name, resized=self._distinct)
        for number in count():
            yield from self._workload(rng, f"service-{number}", seats)
            if not seats:
                return

    def _workload(self, rng: random.Random, name: str, seats: list[_Seat]) -> Iterator[Object]:
        """Its pods, for as long as they find a seat. Nodes that fill up leave `seats`."""
        replicas = rng.randint(*rng.choices(list(_REPLICAS), list(_REPLICAS.values()))[0])
        stateful = replicas <= 40 and rng.random() < 0.12
        spread, apart = (replicas > 1 and rng.random() < share for share in (0.3, 0.2))
        pool = rng.randrange(self._pools) if rng.random() < 0.2 else None
        millicores = rng.choice(_MILLICORES)
        rules = _rules(name, spread=spread, apart=apart, pool=pool)
        owner = "StatefulSet" if stateful else "ReplicaSet"
        template = objects.template(rng, name, rng.choice(self._namespaces), owner, millicores, rules)
        need = millicores + SIDECAR_MILLICORES
        used: set[_Seat] = set()
        zones = rng.sample(ZONES, len(ZONES))
        for index in range(replicas):
            for seat in (rng.choice(seats) for _ in range(_TRIES * self._pools if seats else 0)):
                in_place = pool in (None, seat.pool) and (not spread or seat.zone == zones[index % 3])
                has_room = seat.millicores - need >= (seat.slots - 1) * _SMALLEST_POD
                if in_place and has_room and not (apart and seat in used):
                    break
            else:
                return
            used.add(seat)
            seat.slots -= 1
            seat.millicores -= need
            if not seat.slots:
                seats.remove(seat)
            pod = objects.pod(rng, template, str(index), seat.name, resized=self._distinct)
            yield pod
            if stateful:
                yield from objects.zonal_volume(rng, pod, seat.zone)


def _rules(name: str, *, spread: bool, apart: bool, pool: int | None) -> Object:
    replicas = {"labelSelector": {"matchLabels": {APP: name}}}
    rules: Object = {}
    if spread:
        constraint = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
        rules["topologySpreadConstraints"] = [constraint | replicas]
    if apart:
        terms = [{"topologyKey": HOST, **replicas}]
        rules["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    if pool is not None:
        rules["nodeSelector"] = {POOL: f"pool-{pool}"}
    return rules
