import json
import re
import shlex
import sys
from pathlib import Path

import yaml

from testbed import chart
from testbed.binaries import binary
from testbed.control_plane import ADMIN
from testbed.processes import ROOT, output, run
from testbed.prometheus import Prometheus, job
from tests.deploy.installs import EVERYTHING, check_every_query, operator_kind
from tests.devices import device_class, resource_slice
from tests.objects import GI, conditions, node, owned, pod


def test_from_helm_install_to_an_alert(own_plane, serve, start):
    plane = own_plane
    admin = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"

    def kubectl(command, *items):
        text = "\n".join(map(json.dumps, items)).encode()
        return output(binary("kubectl"), admin, "--namespace=watch", *command.split(), stdin=text)

    kubectl("create -f -", *map(operator_kind, ("ServiceMonitor", "PrometheusRule")))
    kubectl("wait crd --all --for=condition=Established")
    kubectl("create namespace watch")
    kubectl("label namespace watch pod-security.kubernetes.io/enforce=restricted")
    for release, values in (("all", EVERYTHING), ("usual", {"prometheusRule": {"enabled": True}})):
        install = binary("helm"), admin, "install", release, chart.CHART, "--namespace=watch", "--values=-"
        output(*install, stdin=json.dumps(values).encode())
        template = json.loads(kubectl(f"get deployment {release}-kube-headroom -o json"))["spec"]["template"]
        # No controller runs here, so the pod is put to admission by hand.
        trial = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": template["spec"]}
        assert "created" in kubectl("create --dry-run=server -f -", trial)
    lax = plane.call("POST", "/api/v1/namespaces/watch/pods", pod("lax", meta={"namespace": "watch"}))
    assert b"violates PodSecurity" in lax.body

    sizes = {"cpu": "1", "memory": "1Gi", "ephemeral-storage": "1Gi"}
    sick, well = (
        node(name, pool="p", zone=name, info={"swap": {"capacity": GI}}) for name in ("sick", "well")
    )
    pinned = owned(pod("pinned", "sick", memory="1Gi", nodeSelector={"topology.kubernetes.io/zone": "sick"}))
    replicas = [
        owned(pod(f"r-{on}", on, memory="1Gi", limits=sizes | {"memory": "2Gi"}), name="r")
        for on in ("well", "dry")
    ]
    refused = {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}
    waiting = pod("waiting", limits={"a.io/gpu": "1"}, status=refused)
    plane.create(node("dry", pool="q"), *replicas, device_class("gpu"), resource_slice("local", "dry", 1))
    plane.create(resource_slice("remote", None, 1, allNodes=True), waiting)
    plane.create(sick, well, pinned, pod("bounded", "well", limits=sizes))
    token = kubectl(f"create token {template['spec']['serviceAccountName']}").strip()
    arguments = [
        *template["spec"]["containers"][0]["args"][1:],
        "--kubeconfig",
        plane.kubeconfig({"token": token}),
    ]
    first, second = serve(*arguments), serve(*arguments)  # Each ends with a loopback address, which wins.
    rules = ROOT / "deploy/prometheus/rules.yaml"
    installed = json.loads(kubectl("get prometheusrule usual-kube-headroom -o json"))["spec"]
    assert installed == yaml.safe_load(
        rules.read_text().replace("namespace: kube-headroom", "namespace: watch")
    )
    jobs = [job([first.address], "one"), job([first.address, second.address], "two", cluster="two")]
    prometheus = start(Prometheus(jobs, rules=[rules]))
    prometheus.wait_for(lambda: prometheus.values("headroom_up") == [1, 1, 1])

    def firing():
        found = prometheus.query('ALERTS{alertstate="firing"}')
        return sorted((tags.get("cluster", ""), tags["alertname"], tags["node"]) for tags, _ in found)

    plane.patch(sick, {"status": {"conditions": conditions(PIDPressure="True")}})
    expected = [(cluster, "HeadroomNodePIDPressure", "sick") for cluster in ("", "two")]
    prometheus.wait_for(lambda: firing() == expected, seconds=120, every=1)
    # A node shows either its limits or their unbounded floor, so it takes both nodes to fill every query.
    assert check_every_query(prometheus, "sick") & check_every_query(prometheus, "well") == set()
    plane.patch(sick, {"status": {"conditions": conditions()}})
    prometheus.wait_for(lambda: firing() == [])


def test_the_plain_manifests_and_every_runbook_command(own_plane):
    plane = own_plane
    plane.create(node("n", pool="p", labels={"kubernetes.io/hostname": "n"}), pod("p", "n"), pod("pending"))
    folders = [Path(binary("kubectl")).parent, Path(sys.executable).parent]
    env = {"KUBECONFIG": str(plane.kubeconfig({"token": ADMIN})), "PATH": ":".join(map(str, folders))}
    applied = run("kubectl", "apply", "--warnings-as-errors", "-f", ROOT / "deploy/kubernetes", env=env)
    assert (applied.returncode, applied.stdout.count("created")) == (0, 6), applied.stderr
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/alerts.md").read_text(), re.DOTALL)
    commands = {line for block in blocks for line in block.splitlines()}
    assert len(commands) > 10
    for command in sorted(commands):
        text = command.replace("$NODE", "n").replace("$POOL", "p").replace("$NAMESPACE", "kube-headroom")
        done = run(*shlex.split(text, comments=True), env=env)
        assert done.returncode in ((0, 1, 3) if "can-drain" in command else (0,)), (command, done.stderr)
