"""From the exporter, through real Prometheus and Alertmanager with the stack's inhibitions, to a webhook."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from testbed import chart
from testbed.binaries import binary
from testbed.processes import Process, awaited, eventually, free_port
from testbed.prometheus import Prometheus, job
from tests.objects import GI, conditions, node, owned, pod

INFO_INHIBITOR = {
    "alert": "InfoInhibitor",
    "expr": 'group by (namespace) (ALERTS{severity="info"}) unless on (namespace) '
    'ALERTS{alertname!="InfoInhibitor", severity=~"warning|critical", alertstate="firing"}',
    "labels": {"severity": "none"},
}
INHIBITIONS = [
    {"source_matchers": [source], "target_matchers": [target], "equal": equal}
    for source, target, equal in (
        ("severity=critical", 'severity=~"warning|info"', ["namespace", "alertname"]),
        ("severity=warning", "severity=info", ["namespace", "alertname"]),
        ("alertname=InfoInhibitor", "severity=info", ["namespace"]),
    )
]


@pytest.fixture
def webhook():
    received = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"]
            received.update(alert["labels"]["alertname"] for alert in alerts)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def test_each_warning_and_critical_alert_notifies(plane, serve, start, webhook, tmp_path):
    url, received = webhook
    # As an AlertmanagerConfig does, the route takes only the alerts of its own namespace.
    ours = {"receiver": "hook", "matchers": ["namespace=kube-headroom"]}
    config = {
        "route": {
            "receiver": "null",
            "group_by": ["namespace"],
            "group_wait": "1s",
            "group_interval": "1s",
            "routes": [ours],
        },
        "receivers": [{"name": "null"}, {"name": "hook", "webhook_configs": [{"url": url}]}],
        "inhibit_rules": INHIBITIONS,
    }
    (tmp_path / "alertmanager.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    flags = (
        f"--config.file={tmp_path}/alertmanager.yml",
        f"--storage.path={tmp_path}",
        f"--web.listen-address={address}",
    )
    alertmanager = start(Process([binary("alertmanager"), *flags, "--cluster.listen-address="]))
    alertmanager.wait_for(lambda: "Listening on" in alertmanager.log)

    waits = ("pressureFor", "silentFor", "lossFor", "unschedulableFor", "partialSwapFor", "blindFor")
    rules = chart.rules(thresholds=dict.fromkeys(waits, "2s") | {"recurringEpisodes": 1})
    alerts = [rule for rule in rules["groups"][0]["rules"] if "alert" in rule]
    loud = {rule["alert"] for rule in alerts if rule["labels"]["severity"] != "info"}
    rules["groups"].append({"name": "stack", "rules": [INFO_INHIBITOR]})
    (tmp_path / "rules.yml").write_text(json.dumps(rules))

    tight = {"agentpool": "tight"}  # Not of Karpenter, whose pools are never alerted on.
    sick = [node(kind.lower(), pool="sick") for kind in ("Memory", "Disk", "PID")]
    refused = {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}
    plane.create(*sick, node("silent", pool="sick", Ready="Unknown"), pod("huge", cpu="99", status=refused))
    plane.create(node("a", labels=tight, info={"swap": {"capacity": GI}}), node("b", labels=tight))
    plane.create(*(owned(pod(f"on-{name}", name, "7")) for name in "ab"))
    for item, kind in zip(sick, ("Memory", "Disk", "PID"), strict=True):
        plane.patch(item, {"status": {"conditions": conditions(**{f"{kind}Pressure": "True"})}})
    exporter = serve("--kubeconfig", plane.kubeconfig())
    exporter.synced()
    start(Prometheus([job([exporter.address])], rules=[tmp_path / "rules.yml"], alertmanager=address))

    @awaited()
    def notified(expected):
        assert expected - received == set()
        return True

    eventually(lambda: notified(loud - {"HeadroomBlind"}), seconds=120)
    exporter.kill()
    eventually(lambda: notified(loud), seconds=120)
    assert len(loud) == 9
