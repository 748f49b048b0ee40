import gzip
import json
import random
from collections import Counter

import uvloop
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import generate_latest

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.accounting.tables import PodTable, Table
from exporter.api import schema_pb2 as pb
from exporter.api.nodes import decode_node
from exporter.api.pods import decode_pod
from exporter.live.view import ClusterView
from exporter.memo import Memo
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import NODE_LABELS, node_metrics
from exporter.metrics.exposition import Exposition
from testbed.headroom import Scrape
from tests.awkward import awkward_pod
from tests.objects import as_list, cluster_lines, ledger_of_files, message, node, pod, scrape_of_ledger

LABELLING = Labelling(kept=("team",))
SHAPES = {"s": {"cpu": 100}}
TEXT = st.text(st.sampled_from('ab"\\\n\r{},=é\0 '), max_size=4)
NAMES = st.sampled_from(["a", "b", 'c"\\\n'])


@st.composite
def node_events(draw):
    name = draw(NAMES)
    item = node(
        name,
        draw(st.sampled_from(["0", "1500m", "1e30"])),
        pool=draw(TEXT),
        zone=draw(TEXT),
        labels={"team": draw(TEXT)},
        has={draw(TEXT): "1"},
        info={
            "kubeletVersion": draw(TEXT | st.sampled_from(["v1.30.0", "v1.37.0"])),
            "swap": {"capacity": draw(st.none() | st.integers(0, 2**63 - 1))},
        },
        **{"X" + draw(TEXT): "True"},
    )
    return "nodes", name, decode_node(message(pb.Node, item), LABELLING) if draw(st.booleans()) else None


@st.composite
def pod_events(draw):
    item = awkward_pod(random.Random(draw(st.integers(0, 99))), draw(NAMES), draw(NAMES | st.none()))
    item["metadata"]["namespace"] = draw(st.sampled_from("xy"))
    item["status"]["nominatedNodeName"] = draw(NAMES | st.none())
    key, placement = "{namespace}/{name}".format(**item["metadata"]), decode_pod(message(pb.Pod, item))
    return "pods", key, placement if draw(st.integers(0, 3)) else None


EVENTS = st.lists(node_events() | pod_events() | st.sampled_from(["read", "relist"]), max_size=40)


def fill(ledger, state):
    nodes, pods = Table(), PodTable()
    for (kind, key), value in state.items():
        (nodes if kind == "nodes" else pods).put(key, value)
    ledger.replace("nodes", nodes)
    ledger.replace("pods", pods)
    return ledger


def play(ledger, events, read):
    state = {}
    for event in [*events, "read"]:
        if event == "read":
            read(state)
        elif event == "relist":
            state = dict(list(state.items())[1:])  # Something went while nobody watched.
            fill(ledger, state)
        else:
            kind, key, value = event
            state[kind, key] = value
            getattr(ledger, kind).put(key, value)
    return state


@given(EVENTS)
def test_any_events_leave_what_a_fresh_count_gives_and_then_nothing(events):
    ledger = Ledger()

    def read(state):
        statement = ledger.statement()
        assert statement == fill(Ledger(), state).statement()
        by_node = Counter()
        for account in statement.accounts.values():
            by_node.update(
                {
                    (account.node.pool, name): amount
                    for name, amount in account.requests.items()
                    if name in ("cpu", "memory") or "/" in name
                }
            )
        by_namespace = Counter()
        for account in statement.namespaces.values():
            by_namespace.update(
                {
                    (pool, name): amount
                    for pool, booked in account.requests.items()
                    for name, amount in booked.items()
                }
            )
        assert by_namespace == by_node

    for kind, key in play(ledger, events, read):
        getattr(ledger, kind).put(key, None)
    assert ledger.statement() == Ledger().statement()
    assert not any(
        [*vars(ledger.nodes).values(), *vars(ledger.pods).values(), *vars(ledger._namespaces).values()]
    )


@given(EVENTS)
def test_cached_lines_are_the_librarys_own_encoding(events):
    ledger = Ledger()
    exposition = Exposition(ClusterView(ledger, {}), kept_labels=LABELLING.kept, shapes=SHAPES)

    def read(state):
        scrape = Scrape(gzip.decompress(uvloop.run(exposition.scrape())).decode())
        accounts = {
            (account.node.name, account.node.pool): account
            for account in ledger.statement().accounts.values()
        }
        reference = generate_latest(DeclaredCollector(node_metrics(LABELLING.kept), accounts, NODE_LABELS))
        ours = [line for line in scrape.text.split("\n") if "headroom_node_" in line[:21]]
        theirs = reference.decode().split("\n")[:-1]
        assert sorted(ours) == sorted(theirs)
        assert [line.partition("{")[0] for line in ours] == [line.partition("{")[0] for line in theirs]
        assert cluster_lines(scrape) == cluster_lines(
            scrape_of_ledger(fill(Ledger(), state), LABELLING.kept, SHAPES)
        )

    play(ledger, events, read)


def test_a_scrape_encodes_only_what_changed(monkeypatch):
    nodes = [node(f"n{n}", pool=f"p{n}") for n in range(3)]
    ledger = ledger_of_files(
        json.dumps(as_list(*nodes, *(pod("p", f"n{n}", meta={"namespace": f"s{n}"}) for n in range(3))))
    )
    exposition = Exposition(ClusterView(ledger, {}), kept_labels=(), shapes=SHAPES)
    uvloop.run(exposition.scrape())
    written = set()
    monkeypatch.setattr(
        "exporter.metrics.cached_lines._Family.write",
        lambda _, __, changes: written.update(change.identity[0] for change in changes),
    )
    ledger.pods.put("s1/q", ("n1", ledger.pods.by_place["n1"]["s1/p"]))
    uvloop.run(exposition.scrape())
    assert written == {"n1", "p1", "s1"}


def test_a_memo_is_bounded_by_size():
    memo = Memo(len, max_bytes=10_000)
    for size in range(1000, 2000):
        assert memo[bytes(size)] == size
        assert sum(map(len, memo)) < 12_000
