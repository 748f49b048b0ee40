"""Saved clusters as tools and people leave them: folders, globs, dumps and compressed files."""

import gzip
import json
import re
import tarfile
import zipfile

import pytest
import yaml

from exporter.api.kinds import KINDS
from exporter.saved import text
from testbed.binaries import binary
from testbed.control_plane import ADMIN
from testbed.processes import ROOT, output
from tests.objects import api_object, as_list, container, headroom, ledger_of_files, node, owned, pod, refusal

NODES = json.dumps(as_list(node("a"), node("b")))
PODS = json.dumps(as_list(owned(pod("p", "a", "3"))))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name for name in files]


def report(*arguments):
    done = headroom(*arguments, "-ojson")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("command", [["nodes"], ["describe", "a"], ["can-drain", "a"], ["fit", "cpu=1"]])
def test_several_paths_a_folder_and_gzip_read_alike(tmp_path, command):
    (whole,) = write(tmp_path, {"whole": NODES + PODS})
    parts = write(tmp_path / "parts", {"nodes.json": NODES, "x/pods.json.gz": gzip.compress(PODS.encode())})
    expected = report(*command, "--from-file", whole)
    assert report(*command, "--from-file", *parts) == expected
    assert report(command[0], "--from-file", *parts, *command[1:]) == expected
    assert report(command[0], "--from-file", tmp_path / "parts", *command[1:]) == expected


def test_a_node_that_is_named_as_a_folder_stays_a_node(tmp_path):
    write(tmp_path, {"saved": NODES + PODS, "a/notes": ""})
    assert headroom("can-drain", "--from-file", "saved", "a", "b", cwd=tmp_path).returncode == 1


def test_a_bundle_is_read_past_all_that_is_no_object(tmp_path):
    clutter = {
        "analysis.json": '[{"name": "x", "involvedObject": {"kind": "Pod"}}]',
        "version.yaml": "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n",
        "cluster-resources/pods-errors.json": '["forbidden"]',
        "cluster-resources/pods/logs/default/p/app.log": b"\xff\x00",
        "cluster-resources/._nodes.json": b"\x00\x05",
        "chart/templates/x.yaml": "{{- if .Values.x }}\n",
        "empty.json": "",
        "numbers.yml": "12",
        "config.openshift.io/nodes.yaml": yaml.safe_dump(api_object("Node", "c", "config.openshift.io/v1")),
    }
    parts = write(
        tmp_path, {"cluster-resources/nodes.json": NODES, "cluster-resources/pods/default.json": PODS}
    )
    write(tmp_path, clutter)
    assert report("nodes", "--from-file", tmp_path) == report("nodes", "--from-file", *parts)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pods.json", ""),
        ("pods/other.json", PODS[:20]),
        ("anything.json", PODS[:-20]),
        ("anything.json", json.dumps(pod("q", memory="1GB"))),
        ("pods.json.gz", gzip.compress(PODS.encode(), mtime=0)[:-20]),
    ],
    ids=range(5),
)
def test_a_damaged_list_in_a_folder_is_an_error(tmp_path, name, content):
    write(tmp_path, {"nodes.json": NODES, name: content})
    assert str(tmp_path / name) in refusal("nodes", "--from-file", tmp_path)


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.tgz", "a.zip"])
def test_an_archive_is_called_one(tmp_path, name):
    (inside,) = write(tmp_path, {"nodes.json": NODES})
    if name.endswith("zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.write(inside)
    else:
        with tarfile.open(tmp_path / name, "w:gz" if name.endswith("gz") else "w") as archive:
            archive.add(inside)
    assert "it is an archive" in refusal("nodes", "--from-file", tmp_path / name)


def test_what_is_left_out_is_said():
    paged = '{"kind": "PersistentVolumeList", "metadata": {"continue": "x"}, "items": []}'
    saved = NODES + paged + json.dumps(as_list(pod("x", "gone"), pod("y", "gone"), pod("z")))
    done = headroom("can-drain", "a", "--from-file", "-", stdin=saved.encode())
    assert done.returncode == 0
    assert "2 pods are bound to nodes that the saved cluster lacks" in done.stderr
    assert "persistentvolumes are left out" in done.stderr


@pytest.mark.parametrize(
    ("field", "mistake"),
    [
        ("spec.tolerations", {"tolerations": {}}),
        ("spec.tolerations[0].value", {"tolerations": [{"key": "a", "value": True}]}),
        ("spec.nodeSelector", {"nodeSelector": ["gpu"], "affinity": [], "volumes": ["data"]}),
        ("spec.volumes[0]", {"volumes": [{"persistentVolumeClaim": "data"}]}),
        ("spec.containers[0].ports", {"containers": [container("app", {"cpu": "3"}, ports=[80])]}),
    ],
)
def test_a_mistake_in_a_pods_rules_spoils_no_total_and_allows_no_yes(field, mistake):
    typed = owned(pod("p", "a", "3"))
    typed["spec"] |= mistake
    saved = (NODES + json.dumps(typed)).encode()
    assert ledger_of_files(saved).statement().accounts["a"].requests["cpu"] == 3000
    assert headroom("fit", "cpu=1", "--count=1", "--from-file", "-", stdin=saved).returncode == 0
    drained = headroom("can-drain", "a", "-ojson", "--from-file", "-", stdin=saved)
    assert drained.returncode == 3
    assert f"Pod default/p is left out: {field}" in json.loads(drained.stdout)["why"][0]


def test_only_finished_pods():
    finished = json.dumps(pod("p", "a", status={"phase": "Succeeded"})).encode()
    assert "No nodes." in headroom("nodes", "--from-file", "-", stdin=finished).stdout


@pytest.mark.parametrize("chunk", [64, 2**20])
def test_logs_are_never_read_as_objects(monkeypatch, chunk):
    monkeypatch.setattr(text, "_CHUNK", chunk)
    mark = b"==== %s logs for container app of pod default/p ====\n"
    inside = b"\xff\n---\n" + json.dumps(node("forged")).encode() + b"\nno line break"
    logs = mark % b"START" + inside + mark % b"END"
    ledger = ledger_of_files(NODES.encode() + b"\n" + logs * 2 + PODS.encode())
    assert (sorted(ledger.nodes.by_key), len(ledger.pods)) == (["a", "b"], 1)


@pytest.mark.parametrize("style", ["json", "yaml"])
def test_a_real_dump_gives_the_live_figures(plane, tmp_path, style):
    plane.create(node("a", pool="p"), node("b"), pod("p", "a", "3", memory="1Gi"), pod("waiting"))
    plane.create(pod("dns", "b", meta={"namespace": "kube-system"}))
    admin = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    dump = binary("kubectl"), admin, "cluster-info", "dump", "--all-namespaces", f"--output={style}"
    (printed,) = write(tmp_path, {"dump.txt": output(*dump)})
    output(*dump, f"--output-directory={tmp_path / 'dump'}")
    assert "==== START logs" in printed.read_text()
    for command in ("nodes", "workloads"):
        live = report(command, admin)
        assert (
            report(command, "--from-file", printed)
            == report(command, "--from-file", tmp_path / "dump")
            == live
        )


def test_the_documented_command_saves_all_that_is_read(plane):
    plane.create(
        node("a"), node("b"), owned(pod("p", "a")), pod("dns", "b", meta={"namespace": "kube-system"})
    )
    (command,) = re.findall(
        r"^kubectl (get nodes,\S+) -A", (ROOT / "docs/commands.md").read_text(), re.MULTILINE
    )
    short = {"pvc": "persistentvolumeclaims", "pv": "persistentvolumes", "pdb": "poddisruptionbudgets"}
    named = {short.get(name, name) for name in command.split()[1].split(",")}
    assert {kind.resource for kind in KINDS} - named == {"devicetaintrules"}
    admin = f"--kubeconfig={plane.kubeconfig({'token': ADMIN})}"
    saved = output(binary("kubectl"), admin, *command.split(), "-A", "-ojson").encode()
    done = headroom("can-drain", "a", "-ojson", "--from-file", "-", stdin=saved)
    assert (json.loads(done.stdout)["pods"], done.stderr) == (report("can-drain", "a", admin)["pods"], "")


def test_fit_names_the_taint_that_closes_a_pool():
    starting = node("n", taints=[{"key": "karpenter.sh/unregistered", "effect": "NoExecute"}])
    shown = headroom("fit", "cpu=1", "--from-file", "-", stdin=json.dumps(starting).encode()).stdout
    assert re.search(r"no open node: .*karpenter.sh/unregistered", shown)
