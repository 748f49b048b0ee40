"""Nodes and pods for tests, and ways to read them back."""

import gzip
import io
import json
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import msgspec
import uvloop
import yaml

from exporter.accounting.nodes import Labelling
from exporter.api.from_json import to_message
from exporter.api.kinds import KINDS
from exporter.cli.arguments import parse_command
from exporter.cli.commands import COMMANDS
from exporter.live.view import ClusterView
from exporter.metrics.exposition import Exposition
from exporter.saved.loading import load_files
from testbed.headroom import COMMAND, Scrape
from testbed.processes import run

GI = 2**30
POD_CASES = yaml.safe_load((Path(__file__).parent / "pod-cases.yaml").read_text())


def conditions(**changed):
    usual = {"Ready": "True", "MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False"}
    return [{"type": kind, "status": status} for kind, status in (usual | changed).items()]


def taint(key, effect="NoSchedule"):
    return {"key": key, "effect": effect}


def node(name, cpu="8", memory="32Gi", *, pool=None, zone=None, labels=None, has=None, info=None, **spec):
    """Capitalised keywords are conditions, and the rest go into the spec."""
    changed = {kind: spec.pop(kind) for kind in list(spec) if kind[0].isupper()}
    labels = {"karpenter.sh/nodepool": pool, "topology.kubernetes.io/zone": zone, **(labels or {})}
    size = {"cpu": cpu, "memory": memory, "ephemeral-storage": "100Gi", "pods": "110", **(has or {})}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {key: value for key, value in labels.items() if value is not None},
        },
        "spec": spec,
        "status": {
            "capacity": size,
            "allocatable": size,
            "conditions": conditions(**changed),
            "nodeInfo": {"kubeletVersion": "v1.34.3", **(info or {})},
        },
    }


def container(name="app", requests=None, limits=None, **more):
    resources = {"requests": requests or {}, "limits": limits or {}}
    return {"name": name, "image": "app", "resources": resources, **more}


def pod(name, on=None, cpu="100m", *, memory=None, limits=None, meta=None, status=None, daemon=False, **spec):
    requests = {"cpu": cpu, **({"memory": memory} if memory else {})}
    owners = [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "d", "uid": "1", "controller": True}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": name,
            "namespace": "default",
            "ownerReferences": owners * daemon,
            **(meta or {}),
        },
        "spec": {"nodeName": on, "containers": [container("app", requests, limits)], **spec},
        "status": status or {},
    }


def owned(item, kind="ReplicaSet", name=None):
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": name or item["metadata"]["name"], "uid": "1"}
    item["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    return item


def api_object(kind, name, version="v1", namespace=None, labels=None, **body):
    meta = {
        "name": name,
        **({"namespace": namespace} if namespace else {}),
        **({"labels": labels} if labels else {}),
    }
    return {"apiVersion": version, "kind": kind, "metadata": meta, **body}


def workload(kind, name, cpu="1", *, namespace="default", template=None, **spec):
    """`template` goes into the pod's spec, and the rest into the workload's."""
    pods = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [container("app", {"cpu": cpu})], **(template or {})},
    }
    return api_object(
        kind,
        name,
        "apps/v1",
        namespace,
        spec={"selector": {"matchLabels": {"app": name}}, "template": pods, **spec},
    )


def answer_to(*arguments, cluster, manifests=None):
    """The status and JSON of a report on these objects. It runs in this process, which is far quicker."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as shown:
        Path(folder, "cluster").write_text(json.dumps(as_list(*cluster)))
        arguments += ("-ojson", f"--from-file={folder}/cluster")
        if manifests is not None:
            Path(folder, "manifests").write_text(yaml.safe_dump_all(manifests))
            arguments += ("-f", f"{folder}/manifests")
        status = parse_command(COMMANDS, "test", arguments).run()
    return {"status": status, **json.loads(shown.getvalue())}


def case_objects(case):
    """A node named after the case, with the case's pod on it."""
    spec = {
        key: [{"image": "app", **entry} for entry in value] if key.endswith("ontainers") else value
        for key, value in case["spec"].items()
    }
    status = {"phase": "Running", **case.get("status", {})}
    return node(case["name"]), pod(
        case["name"], case["name"], meta=case.get("metadata"), status=status, **spec
    )


def check_case(scrape, case):
    def non_zero(metric):
        return {
            entry["resource"]: value for entry, value in scrape.series(metric, node=case["name"]) if value
        }

    assert non_zero("headroom_node_requests") == case["requests"]
    assert non_zero("headroom_node_limits") == {name: float(value) for name, value in case["limits"].items()}
    assert non_zero("headroom_node_limit_unbounded") == dict.fromkeys(case["unbounded"], 1)
    assert non_zero("headroom_node_unbounded_pods") == dict.fromkeys(case["unbounded"], 1)
    assert len(scrape.series("headroom_node_limit_unbounded", node=case["name"])) == 3


def message(kind, item):
    return to_message(kind, msgspec.Raw(json.dumps(item).encode()))


def as_list(*items):
    return {"apiVersion": "v1", "items": list(items), "kind": "List", "metadata": {"resourceVersion": ""}}


def ledger_of_files(*contents, labelling=None):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"file{index}") for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_files(list(map(str, paths)), KINDS, labelling or Labelling())


def scrape_of_ledger(ledger, kept=(), shapes=None):
    exposition = Exposition(ClusterView(ledger, {}), kept_labels=kept, shapes=shapes or {})
    return Scrape(gzip.decompress(uvloop.run(exposition.scrape())).decode())


def scrape_of(*items, labelling=None, shapes=None):
    ledger = ledger_of_files(json.dumps(as_list(*items)), labelling=labelling)
    return scrape_of_ledger(ledger, labelling.kept if labelling else (), shapes)


def cluster_lines(scrape):
    """Every series about the cluster, in no order."""
    about = tuple(f"headroom_{subject}_" for subject in ("node", "pool", "pending", "namespace"))
    return sorted(
        line for line in scrape.text.split("\n") if line.startswith(about) and "_stranded_" not in line
    )


def headroom(*arguments, **settings):
    return run(*COMMAND, *arguments, **settings)


def refusal(*arguments, **settings):
    """The one line with which the command is refused."""
    done = headroom(*arguments, **settings)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
    return done.stderr
