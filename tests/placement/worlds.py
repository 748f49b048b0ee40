"""Small, tight, random clusters. Each has its namespaces, zones and node label, so many share a server."""

import copy
import time

from tests.objects import api_object, container, node, owned, pod, taint

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
APPS = "abcd"
DRIVER = "disk.test"


def rule(key, operator, *values):
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


class World:
    def __init__(self, rng, name, *, nodes, share, alone=True):
        """`share` scales how many pods have each sort of rule. Unless `alone`, none counts other worlds."""
        self._affinity_policies = ["Ignore", "Honor"] if alone else ["Honor"]
        self.rng, self.name, self.share = rng, name, share
        self.zones = [f"{name}-{zone}" for zone in "xyz"[: rng.randint(2, 3)]]
        self.namespaces = [name, f"{name}-other"]
        self.nodes = [self._node(number) for number in range(nodes)]
        self.objects = [
            api_object("Namespace", space, labels={"world": name, "side": side})
            for space, side in zip(self.namespaces, "lr", strict=True)
        ]
        for item in self.nodes:
            driver = {"name": DRIVER, "nodeID": "id", "allocatable": {"count": rng.choice([1, 2, 9])}}
            limits = api_object(
                "CSINode", item["metadata"]["name"], "storage.k8s.io/v1", spec={"drivers": [driver]}
            )
            self.objects += [item, limits]
        self._claims = 0

    def has(self, chance):
        return self.rng.random() < chance * self.share

    def _node(self, number):
        rng, name = self.rng, f"{self.name}-{number}"
        labels = {
            "world": self.name,
            HOST: name,
            "disk": rng.choice(["ssd", "hdd", None]),
            "generation": rng.choice(["3", "5", "7", "new"]),
        }
        taints = [
            taint(key, rng.choice(["NoSchedule", "NoExecute", "PreferNoSchedule"]))
            | {"value": rng.choice("12")}
            for key in "st"
            if self.has(0.07)
        ]
        zone = None if self.has(0.04) else self.zones[number % len(self.zones)]
        size = {"pods": rng.choice(["4", "110", "110", "110"])}
        return node(
            name,
            rng.choice("468"),
            rng.choice(["8Gi", "16Gi"]),
            zone=zone,
            labels=labels,
            taints=taints,
            has=size,
        )

    def _node_term(self):
        rng = self.rng
        if rng.random() < 0.25:
            name = rng.choice(self.nodes)["metadata"]["name"]
            return {"matchFields": [rule("metadata.name", rng.choice(["In", "NotIn", "NotIn"]), name)]}
        choices = [
            rule("disk", "In", "ssd", "nvme"),
            rule("disk", "NotIn", "hdd"),
            rule("disk", "Exists"),
            rule("disk", "DoesNotExist"),
            rule("generation", "Gt", "3"),
            rule("generation", "Lt", "7"),
            rule(ZONE, "NotIn", self.zones[0]),
        ]
        return {"matchExpressions": rng.sample(choices, rng.choice([1, 1, 2]))}

    def _peers(self, app):
        rng = self.rng
        others = [
            rule("app", "In", *rng.sample(APPS, 2)),
            rule("app", "NotIn", app),
            rule("app", "Exists"),
            rule("track", "DoesNotExist"),
        ]
        selector = rng.choices(
            [
                {"matchLabels": {"app": app}},
                {"matchLabels": {"app": rng.choice(APPS)}},
                {"matchExpressions": [rng.choice(others[:3])]},
                {"matchExpressions": [others[0], others[3]]},
                {},
            ],
            [14, 3, 2, 1, 0.5],
        )[0]
        peers = {
            "labelSelector": selector,
            "topologyKey": rng.choice([HOST, ZONE, ZONE, "disk"] if self.has(0.2) else [HOST, ZONE]),
        }
        return peers | ({"matchLabelKeys": ["version"]} if self.has(0.2) else {})

    def _pod_term(self, app):
        rng, term = self.rng, self._peers(app)
        if self.has(0.15):
            sides = rng.choice([{"side": "r"}, {"side": "l"}, {}])
            term["namespaceSelector"] = {"matchLabels": {"world": self.name, **sides}}
        if self.has(0.1):
            term["namespaces"] = rng.sample(self.namespaces, rng.randint(1, 2))
        if "matchLabelKeys" not in term and self.has(0.05):
            term["mismatchLabelKeys"] = ["version"]
        return term

    def _spread(self, app):
        rng = self.rng
        spread = {**self._peers(app), "maxSkew": rng.choice([1, 1, 2]), "whenUnsatisfiable": "DoNotSchedule"}
        for key, values in (
            ("minDomains", [2, 4]),
            ("nodeAffinityPolicy", self._affinity_policies),
            ("nodeTaintsPolicy", ["Honor"]),
        ):
            if self.has(0.25):
                spread[key] = rng.choice(values)
        return spread

    def _ports(self):
        rng = self.rng
        port = {
            "containerPort": 80,
            "hostPort": rng.choice([80, 81]),
            "protocol": rng.choice(["TCP", "TCP", "UDP"]),
        }
        return [port | rng.choice([{}, {"hostIP": "192.0.2.1"}, {"hostIP": "192.0.2.2"}])]

    def template(self, app):
        """A pod with no name."""
        rng = self.rng
        size = {
            "cpu": rng.choice(["250m", "500m", "1", "1", "1500m", "2", "3"]),
            "memory": rng.choice(["512Mi", "1Gi", "3Gi", "5Gi"]),
        }
        main = container("app", size, **({"ports": self._ports()} if self.has(0.1) else {}))
        spec = {"containers": [main], "nodeSelector": {"world": self.name}, "affinity": {}}
        if self.has(0.1):
            policy = rng.choice([{"restartPolicy": "Always"}, {}])
            spec["initContainers"] = [
                container("side", ports=[self._ports()[0] | {"hostPort": 82}], **policy)
            ]
        if self.has(0.05):
            spec["nodeSelector"]["disk"] = "ssd"
        if self.has(0.25):
            choices = [{"operator": "Exists"}, {"value": "1"}, {"operator": "Exists", "effect": "NoSchedule"}]
            spec["tolerations"] = [
                {"key": key, **rng.choice(choices)} for key in rng.sample("st", rng.randint(1, 2))
            ]
        if self.has(0.15):
            spec["affinity"]["nodeAffinity"] = {
                REQUIRED: {"nodeSelectorTerms": [self._node_term() for _ in range(rng.randint(1, 2))]}
            }
        for key, chance in (("podAffinity", 0.08), ("podAntiAffinity", 0.17)):
            if self.has(chance):
                spec["affinity"][key] = {
                    REQUIRED: [self._pod_term(app) for _ in range(rng.choice([1, 1, 1, 2]))]
                }
        if self.has(0.25):
            spreads = [self._spread(app) for _ in range(rng.choice([1, 1, 2]))]
            spec["topologySpreadConstraints"] = list(
                {spread["topologyKey"]: spread for spread in spreads}.values()
            )
        namespace = self.namespaces[self.has(0.15)]
        labels = {
            "app": app,
            "version": rng.choice("12"),
            **({"track": "canary"} if rng.random() < 0.3 else {}),
        }
        return owned(pod("", None, meta={"namespace": namespace, "labels": labels}, **spec), name=app)

    def replica(self, template, name, *, volume=False):
        made = copy.deepcopy(template)
        made["metadata"]["name"] = name
        if volume:
            made["spec"]["volumes"] = [
                {
                    "name": "data",
                    "persistentVolumeClaim": {"claimName": self._claim(made["metadata"]["namespace"])},
                }
            ]
        return made

    def _claim(self, namespace):
        self._claims += 1
        rng, name = self.rng, f"{self.name}-{self._claims}"
        common = {"accessModes": ["ReadWriteOnce"], "storageClassName": "disk"}
        spec = {**common, "capacity": {"storage": "1Gi"}, "csi": {"driver": DRIVER, "volumeHandle": name}}
        volume = api_object("PersistentVolume", name, spec=spec)
        if rng.random() < 0.5:
            spec["nodeAffinity"] = {
                "required": {
                    "nodeSelectorTerms": [{"matchExpressions": [rule(ZONE, "In", rng.choice(self.zones))]}]
                }
            }
        else:
            key = rng.choice([ZONE, "failure-domain.beta.kubernetes.io/zone"])
            volume["metadata"]["labels"] = {key: "__".join(rng.sample(self.zones, rng.randint(1, 2)))}
        asks = {**common, "volumeName": name, "resources": {"requests": {"storage": "1Gi"}}}
        claim = api_object("PersistentVolumeClaim", name, namespace=namespace, spec=asks)
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        self.objects += [volume, claim]
        return name

    def pods(self, fullness):
        """Pending pods that ask for about this share of the cores."""
        cores = fullness * sum(int(item["status"]["allocatable"]["cpu"]) for item in self.nodes)
        pods = []
        while cores > 0:
            template, volume = self.template(self.rng.choice(APPS)), self.has(0.1)
            asked = template["spec"]["containers"][0]["resources"]["requests"]["cpu"]
            for _ in range(self.rng.randint(1, 3)):
                pods.append(self.replica(template, f"p{len(pods)}", volume=volume))
                cores -= int(asked[:-1]) / 1000 if asked.endswith("m") else int(asked)
        return pods

    def holds(self, item):
        meta = item["metadata"]
        return meta.get("namespace", meta["name"]).partition("-")[0] == self.name


def build(plane, worlds, pods):
    objects = [item for world in worlds for item in world.objects]
    plane.create_all(item for item in objects if item["kind"] == "Namespace")
    plane.create_all(item for item in objects if item["kind"] != "Namespace")
    time.sleep(1)  # So that the scheduler has seen the volumes before their pods.
    plane.create_all(pods)


def settled(plane):
    """Every pod, once the scheduler has tried each and has bound none for a while."""
    bound, since = -1, time.monotonic()
    deadline = since + 240
    while True:
        assert time.monotonic() < deadline, "the scheduler does not settle"
        pods = plane.items("/api/v1/pods")
        now_bound = sum("nodeName" in item["spec"] for item in pods)
        untried = any("nodeName" not in item["spec"] and "conditions" not in item["status"] for item in pods)
        if untried or now_bound != bound:
            bound, since = now_bound, time.monotonic()
        elif time.monotonic() - since > 4:
            return pods
        time.sleep(1)
