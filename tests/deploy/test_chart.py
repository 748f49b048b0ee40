import json

import pytest
import yaml

from exporter.cli.arguments import parse_command
from exporter.cli.commands import COMMANDS
from testbed import chart
from testbed.binaries import binary
from testbed.dashboards import DASHBOARDS
from testbed.processes import ROOT, output
from testbed.prometheus import Prometheus
from tests.deploy.installs import EVERYTHING


def test_lint():
    linted = output(
        binary("helm"), "lint", "--strict", "--values=-", chart.CHART, stdin=json.dumps(EVERYTHING).encode()
    )
    assert "0 chart(s) failed" in linted


def test_the_default_is_small_and_may_only_list_and_watch():
    objects = chart.by_kind()
    assert set(objects) == {"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Service", "Deployment"}
    rules = objects["ClusterRole"]["rules"]
    assert all(rule["verbs"] == ["list", "watch"] for rule in rules)
    assert {(*rule["apiGroups"], name) for rule in rules for name in rule["resources"]} == {
        *(
            ("", name)
            for name in ("nodes", "pods", "namespaces", "persistentvolumes", "persistentvolumeclaims")
        ),
        ("storage.k8s.io", "csinodes"),
        *(
            ("resource.k8s.io", name)
            for name in ("resourceslices", "resourceclaims", "deviceclasses", "devicetaintrules")
        ),
    }


def test_with_everything_on():
    objects = chart.by_kind(EVERYTHING)
    template = objects["Deployment"]["spec"]["template"]
    (container,) = template["spec"]["containers"]
    options = parse_command(COMMANDS, "test", container["args"])
    assert (list(dict(options.shapes)), options.pool_keys) == (["gpu", "large"], ["example.com/pool"])
    assert str(options.web_config.parent) == container["volumeMounts"][0]["mountPath"]
    assert {container[probe]["httpGet"]["scheme"] for probe in ("livenessProbe", "readinessProbe")} == {
        "HTTPS"
    }
    assert len(template["spec"]["tolerations"]) == 3
    assert len(template["spec"]["topologySpreadConstraints"]) == 2
    selector = objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"]
    assert selector.items() <= template["metadata"]["labels"].items()

    monitor = objects["ServiceMonitor"]
    assert monitor["spec"]["endpoints"] == [
        {"port": "metrics", "honorLabels": True, "scheme": "https", "interval": "15s"}
    ]
    assert (
        monitor["spec"]["selector"]["matchLabels"].items() <= objects["Service"]["metadata"]["labels"].items()
    )
    assert {
        objects[kind]["metadata"]["labels"]["release"] for kind in ("ServiceMonitor", "PrometheusRule")
    } == {"stack"}
    blind = objects["PrometheusRule"]["spec"]["groups"][0]["rules"][-1]
    assert blind["annotations"]["runbook_url"] == "https://wiki.example/a#headroomblind"
    assert list(map(json.loads, objects["ConfigMap"]["data"].values())) == DASHBOARDS
    assert objects["NetworkPolicy"]["spec"]["egress"] == [{}]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"replicaCount": 2}, "replicaCount"),
        ({"prometheusRule": {"thresholds": {"blindFor": "soon"}}}, "blindFor"),
        ({"prometheusRule": {"enabled": True, "disabled": ["Typo"]}}, "no such alert: Typo"),
        ({"webConfig": {"tls": True}}, "needs webConfig.secretName"),
    ],
)
def test_bad_values_are_refused(values, cause):
    with pytest.raises(RuntimeError, match=cause):
        chart.render(values)


def test_the_example_scrape_config_finds_the_charts_pods(plane, serve, start):
    (job,) = yaml.safe_load((ROOT / "deploy/prometheus/scrape-config.yaml").read_text())["scrape_configs"]
    job["kubernetes_sd_configs"][0]["kubeconfig_file"] = str(plane.kubeconfig())
    template = chart.by_kind()["Deployment"]["spec"]["template"]
    template["metadata"] |= {"name": "exporter", "namespace": "kube-headroom"}
    template["spec"]["containers"][0]["ports"][0]["containerPort"] = serve("--demo").port
    plane.call("POST", "/api/v1/namespaces", {"metadata": {"name": "kube-headroom"}}).json()
    plane.create({"apiVersion": "v1", "kind": "Pod", **template, "status": {"podIP": "127.0.0.1"}})
    prometheus = start(Prometheus([job]))
    assert prometheus.wait_for(lambda: prometheus.values("count(headroom_node_info)")) == [17]
