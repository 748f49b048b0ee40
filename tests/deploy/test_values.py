"""The values that people set on any chart, on a real API server."""

import json
import shutil

import pytest
import yaml

from testbed import chart
from testbed.binaries import binary
from testbed.control_plane import ADMIN
from testbed.processes import ROOT, output
from tests.deploy.installs import EVERYTHING, operator_kind

DIGEST = "sha256:" + "ab" * 32
AFFINITY = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "rack"}]}}
VALUES = {
    "nameOverride": "short",
    "fullnameOverride": "full",
    "commonLabels": {"team": "sre", "app.kubernetes.io/name": "ignored"},
    "podLabels": {"tier": "1"},
    "affinity": AFFINITY,
    "topologySpreadConstraints": [
        {"topologyKey": "rack", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule"}
    ],
    "extraEnv": [{"name": "A", "value": "b"}],
    "image": {"digest": DIGEST},
    "serviceAccount": {"name": "robot", "labels": {"a": "b"}, "annotations": {"c": "d"}, "automount": False},
    "podSecurityContext": {"runAsUser": 1000650000, "seccompProfile": None},
    "securityContext": {"readOnlyRootFilesystem": False},
    "prometheusRule": {
        "enabled": True,
        "alertLabels": {"team": "sre"},
        "labelsByAlert": {"HeadroomBlind": {"severity": "page", "team": "infra"}},
    },
}


class Helm:
    def __init__(self, plane):
        self.admin = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
        kinds = "\n".join(json.dumps(operator_kind(kind)) for kind in ("ServiceMonitor", "PrometheusRule"))
        output(binary("kubectl"), self.admin, "create", "-f", "-", stdin=kinds.encode())
        output(binary("kubectl"), self.admin, "wait", "crd", "--all", "--for=condition=Established")

    def __call__(self, *arguments, values=None):
        given = [] if values is None else ["--values=-"]
        output(binary("helm"), self.admin, *arguments, *given, stdin=json.dumps(values).encode())

    def objects(self, release):
        kinds = "deployments,services,serviceaccounts,clusterroles,clusterrolebindings,prometheusrules"
        chosen = f"--selector=app.kubernetes.io/instance={release}"
        found = json.loads(output(binary("kubectl"), self.admin, "get", kinds, chosen, "-ojson"))["items"]
        return {item["kind"]: item for item in found}


@pytest.fixture
def helm(own_plane):
    return Helm(own_plane)


def test_each_value_takes_effect(helm):
    helm("install", "r", chart.CHART, values=VALUES)
    objects = helm.objects("r")
    labels = [item["metadata"]["labels"] for item in objects.values()]
    assert [(tags["team"], tags["app.kubernetes.io/name"]) for tags in labels] == [("sre", "short")] * 6
    deployment, account = objects["Deployment"], objects["ServiceAccount"]
    template = deployment["spec"]["template"]
    spec, (container,) = template["spec"], template["spec"]["containers"]
    assert (deployment["metadata"]["name"], template["metadata"]["labels"]["tier"]) == ("full", "1")
    assert spec["affinity"] == AFFINITY
    own = {"labelSelector": deployment["spec"]["selector"]}
    assert spec["topologySpreadConstraints"] == [VALUES["topologySpreadConstraints"][0] | own]
    assert (container["env"], container["image"]) == (VALUES["extraEnv"], f"kube-headroom@{DIGEST}")
    assert spec["securityContext"] == {"runAsNonRoot": True, "runAsUser": 1000650000}
    security = container["securityContext"]
    assert (security["readOnlyRootFilesystem"], security["capabilities"]) == (False, {"drop": ["ALL"]})
    (subject,) = objects["ClusterRoleBinding"]["subjects"]
    assert spec["serviceAccountName"] == subject["name"] == account["metadata"]["name"] == "robot"
    assert (account["metadata"]["labels"]["a"], account["metadata"]["annotations"]["c"]) == ("b", "d")
    assert (account["automountServiceAccountToken"], spec["automountServiceAccountToken"]) == (False, True)
    *_, usual, blind = objects["PrometheusRule"]["spec"]["groups"][0]["rules"]
    assert usual["labels"] == {"namespace": "default", "severity": "info", "team": "sre"}
    assert blind["labels"] == {"namespace": "default", "severity": "page", "team": "infra"}

    theirs = {"serviceAccount": {"create": False, "name": "theirs"}, "rbac": {"create": False}}
    helm("install", "bare", chart.CHART, values=theirs)
    objects = helm.objects("bare")
    assert set(objects) == {"Deployment", "Service"}
    assert objects["Deployment"]["spec"]["template"]["spec"]["serviceAccountName"] == "theirs"


def test_as_a_subchart(helm, tmp_path):
    shutil.copytree(chart.CHART, tmp_path / "charts/kube-headroom")
    needs = {"name": "kube-headroom", "version": "*", "condition": "kube-headroom.enabled"}
    parent = {"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": [needs]}
    (tmp_path / "Chart.yaml").write_text(json.dumps(parent))
    helm(
        "install", "p", tmp_path, values={"global": {"a": 1}, "kube-headroom": EVERYTHING | {"enabled": True}}
    )
    assert len(helm.objects("p")) == 6
    helm("upgrade", "p", tmp_path, values={"kube-headroom": {"enabled": False}})
    assert helm.objects("p") == chart.by_kind(EVERYTHING | {"enabled": False}) == {}


@pytest.mark.parametrize("how", ["--reuse-values", "--reset-then-reuse-values"])
def test_an_upgrade_from_the_first_release(helm, tmp_path, how):
    release = yaml.safe_load((ROOT / "tests/deploy/first-release.yaml").read_text())
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text('{"apiVersion": "v2", "name": "kube-headroom", "version": "0.1.0"}')
    (tmp_path / "values.yaml").write_text(json.dumps(release["values"]))
    (tmp_path / "templates/all.yaml").write_text(yaml.safe_dump_all(release["objects"]))
    helm("install", "r", tmp_path, values=EVERYTHING)
    before = helm.objects("r")
    helm("upgrade", "r", chart.CHART, how)
    after = helm.objects("r")
    assert all(after[kind]["metadata"]["uid"] == item["metadata"]["uid"] for kind, item in before.items())
    assert any("resourceslices" in rule["resources"] for rule in after["ClusterRole"]["rules"])
    spec = after["Deployment"]["spec"]["template"]["spec"]
    assert spec["securityContext"]["runAsNonRoot"]
    assert "--pool-label=example.com/pool" in spec["containers"][0]["args"]
    assert "PrometheusRule" in after
