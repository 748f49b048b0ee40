import json

import pytest
import yaml

from exporter.errors import UserError
from exporter.saved import text as saved_text
from tests.objects import (
    as_list,
    cluster_lines,
    container,
    ledger_of_files,
    node,
    pod,
    scrape_of,
    scrape_of_ledger,
    taint,
)

NODES = [node("a", pool="é"), node("007")]
PODS = [pod("p", "a", "1500m", memory="1Gi"), pod("q", "007", limits={"cpu": "2"})]
ALL = as_list(*NODES, *PODS)
JSON, YAML = json.dumps(ALL, indent=4, ensure_ascii=False), yaml.safe_dump(ALL, allow_unicode=True)
OTHERS = [
    {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}, "spec": {"containers": 3}},
    {"apiVersion": "longhorn.io/v1beta2", "kind": "Node", "metadata": {"name": "a"}},
    {"apiVersion": "v1", "kind": "ServiceList", "items": [{"metadata": {"name": "s"}}]},
]


def typed(kind, items):
    bare = [
        {key: value for key, value in saved.items() if key not in ("kind", "apiVersion")} for saved in items
    ]
    return {"apiVersion": "v1", "items": bare, "kind": kind}


def windows(text, encoding):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)


SAVED = {
    "json": [JSON],
    "yaml": [YAML],
    "yaml with comments": [f"# saved today\n---\n{YAML}---\n# nothing more\n"],
    "flow yaml": [yaml.safe_dump(ALL, default_flow_style=True)],
    "typed json lists": [json.dumps(typed("NodeList", NODES)), json.dumps(typed("PodList", PODS))],
    "typed yaml lists": [yaml.safe_dump_all([typed("PodList", PODS), typed("NodeList", NODES)])],
    "yaml documents": [yaml.safe_dump_all([*PODS, *NODES])],
    "json documents with yaml separators": ["\n---\n".join(map(json.dumps, [*NODES, *PODS]))],
    "json lines": ["\n".join(map(json.dumps, [*NODES, *PODS]))],
    "a json array": [json.dumps([*NODES, *PODS], indent=2)],
    "appended json": [json.dumps(as_list(*NODES), indent=4) + json.dumps(as_list(*PODS)) + "\n\n"],
    "appended yaml": [yaml.safe_dump(as_list(*NODES)) + yaml.safe_dump(as_list(*PODS))],
    "appended with marks": [
        b"".join(windows(json.dumps(as_list(*saved)), "utf-8") for saved in (NODES, PODS))
    ],
    "other kinds": [json.dumps(as_list(*NODES, *OTHERS, *PODS)), yaml.safe_dump_all(OTHERS)],
    "given twice": [json.dumps(as_list(pod("p", "007", "9"), node("a", "1"))), JSON, YAML],
    "with an empty list": [JSON, json.dumps(as_list()), '{"kind": "PodList", "items": null}'],
    **{
        f"{name} as {encoding}": [windows(text, encoding)]
        for name, text in (("json", JSON), ("yaml", YAML))
        for encoding in ("utf-8", "utf-16-le", "utf-16-be")
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_reads_the_same(form):
    scrape = scrape_of_ledger(ledger_of_files(*SAVED[form]))
    assert scrape.value("headroom_node_requests", node="a", pool="é", resource="cpu") == 1.5
    assert cluster_lines(scrape) == cluster_lines(scrape_of(*NODES, *PODS))


def test_a_hand_typed_manifest():
    scrape = scrape_of_ledger(
        ledger_of_files("""
kind: Node
metadata: {name: 010, labels: {agentpool: 1.10}}
spec: {unschedulable: true}
status:
  capacity: {cpu: 4, memory: 8e9, pods: 110}
  conditions: [{type: Ready, status: True, lastTransitionTime: 2026-01-01T00:00:00Z}]
---
kind: Pod
metadata: {name: p}
spec:
  nodeName: 010
  containers:
    - &first {name: a, resources: {limits: {cpu: 0.5, memory: 1000}}}
    - {<<: *first, name: b}
    - name: c
      resources:
""")
    )
    assert scrape.requests() == {"010": {"cpu": 1, "memory": 2000, "pods": 1}}
    assert scrape.value("headroom_node_allocatable", pool="1.10", resource="memory") == 8e9
    assert scrape.value("headroom_node_condition", condition="Ready", status="true") == 1
    assert scrape.value("headroom_node_cordoned") == 1
    assert scrape.value("headroom_namespace_unbounded_pods", namespace="default", resource="cpu") == 1


@pytest.mark.parametrize("whole", [JSON, YAML], ids=["json", "yaml"])
def test_a_truncated_file_is_never_read_as_a_smaller_cluster(whole):
    data = whole.encode()
    for size in range(data.rindex(b"List") + 3):
        with pytest.raises(UserError, match="file0"):
            ledger_of_files(data[:size])


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
BAD = {
    r"file0: Pod default/p: spec.containers\[0\].resources: requests.memory: '1GB' is not": json.dumps(
        pod("p", memory="1GB")
    ),
    r"Node n: status.allocatable: cpu: '-1' is negative": yaml.safe_dump(node("n", "-1")),
    r"spec.containers\[0\].resources: unknown resource 'gpu'": json.dumps(pod("p", limits={"gpu": 1})),
    r"expected requests and limits, not 'request'": json.dumps(pod("p", resources={"request": {}})),
    r"Pod default/p: spec.containers: Expected `array": json.dumps(pod("p", containers="app")),
    r"Pod number 1: metadata.name is missing": "kind: Pod",
    r"object 'p' has no kind": '{"metadata": {"name": "p"}}',
    r"line 3: JSON is malformed": '{\n"kind":\n oops}',
    r"line 3: the key 'spec' is given twice": "kind: Pod\nspec: {}\nspec: {}",
    r"the key 'name' is given twice": "kind: Pod\nmetadata: {name: a, name: b}",
    r"n has the kind 'node '; did you mean Node": json.dumps(node("n") | {"kind": "node "}),
    r"taints\[0\].effect: 'noschedule' is not": json.dumps(node("n", taints=[taint("a", "noschedule")])),
    r"'always' is not one of": json.dumps(pod("p", initContainers=[container(restartPolicy="always")])),
    r"only one page": '{"kind": "PodList", "metadata": {"continue": "x"}, "items": []}',
    r"error from the API server: forbidden": '{"kind": "Status", "message": "forbidden"}',
    r"not JSON or YAML objects": "NAME   STATUS\nnode-1   Ready\n",
    r"not UTF-8 or UTF-16": b"kind: \xff",
    r"it is an archive or is compressed": b"\x1f\x8b\x08\x08\xff",
    r"line 1 is neither JSON nor YAML": f"Warning: v1 is deprecated\n{JSON}",
    r"line 2 is neither JSON nor YAML": f"\n```yaml\n{YAML}```\n",
    r"line 1 is neither": f"E0102 10:00:00.1 memcache.go:287] no list: x: y\n{YAML}",
    r"'n' has no kind, such as": json.dumps(node("n") | {"kind": None}),
    r"cut short among the logs": f"{JSON}\n==== START logs for container a of pod b/c ====\nhello",
    r"it is empty": "\n",
    r"no nodes or pods": json.dumps(OTHERS[0]),
    r"aliases expand": BOMB,
    r"no finished anchor": "a: &a [*a]",
    r"nested more than 100": "a: " + "[" * 200 + "]" * 200,
    r"line \d+: nested more than 100": "a0: &a0 []\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)),
    r"nested too deeply": '{"a":' + "[" * 100_000 + "]" * 100_000 + "}",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_explained(cause):
    with pytest.raises(UserError, match=cause):
        ledger_of_files(BAD[cause])


@pytest.mark.parametrize("text", [JSON, YAML], ids=["json", "yaml"])
def test_the_size_limit(monkeypatch, text):
    monkeypatch.setattr(saved_text, "MAX_BYTES", 100)
    with pytest.raises(UserError, match="over the limit"):
        ledger_of_files(text)
