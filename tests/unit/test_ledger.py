import gzip
import json
import random

import msgspec
import uvloop
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import generate_latest

from exporter.accounting.ledger import Ledger, NodeTable, PodTable
from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.kube import schema_pb2 as pb
from exporter.kube.cache import Cache
from exporter.kube.decode import PodDecoder, decode_node
from exporter.memo import Memo
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import NODE_LABELS, node_metrics
from exporter.metrics.exposition import Exposition
from exporter.snapshot.objects import to_message
from testbed.headroom import Scrape
from tests.awkward import awkward_pod
from tests.objects import cluster_lines, node, scrape_of_ledger

LABELLING = Labelling(kept=("team",))
SHAPES = {"s": {"cpu": 100}}
TEXT = st.text(st.sampled_from('ab"\\\n\r{},=é\0 '), max_size=4)
NAMES = st.sampled_from(["a", "b", 'c"\\\n'])


def message(kind, item):
    return to_message(kind, msgspec.Raw(json.dumps(item).encode()))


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
            "kubeletVersion": draw(TEXT),
            "swap": {"capacity": draw(st.none() | st.integers(0, 2**63 - 1))},
        },
        **{"X" + draw(TEXT): "True"},
    )
    return "nodes", name, decode_node(LABELLING, message(pb.Node, item))[1] if draw(st.booleans()) else None


@st.composite
def pod_events(draw):
    item = awkward_pod(random.Random(draw(st.integers(0, 99))), draw(NAMES), draw(NAMES | st.none()))
    item["metadata"]["namespace"] = draw(st.sampled_from("xy"))
    item["status"]["nominatedNodeName"] = draw(NAMES | st.none())
    key, placement = PodDecoder(Resize.PER_CONTAINER)(message(pb.Pod, item))
    return "pods", key, placement if draw(st.integers(0, 3)) else None


EVENTS = st.lists(node_events() | pod_events() | st.sampled_from(["read", "relist"]), max_size=40)


def fill(ledger, state):
    nodes, pods = NodeTable(), PodTable()
    for (kind, key), value in state.items():
        (nodes if kind == "nodes" else pods).put(key, value)
    ledger.replace_nodes(nodes)
    ledger.replace_pods(pods)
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
        assert ledger.statement() == fill(Ledger(), state).statement()

    for kind, key in play(ledger, events, read):
        getattr(ledger, kind).put(key, None)
    assert ledger.statement() == Ledger().statement()
    assert not any([*vars(ledger.nodes).values(), *vars(ledger.pods).values(), ledger._absent])


@given(EVENTS)
def test_cached_lines_are_the_librarys_own_encoding(events):
    ledger = Ledger()
    exposition = Exposition(Cache(ledger, {}), kept_labels=LABELLING.kept, shapes=SHAPES)

    def read(state):
        scrape = Scrape(gzip.decompress(uvloop.run(exposition.scrape())).decode())
        accounts = {(own.node.name, own.node.pool): own for own in ledger.statement().accounts.values()}
        reference = generate_latest(DeclaredCollector(node_metrics(LABELLING.kept), accounts, NODE_LABELS))
        ours = [line for line in scrape.text.split("\n") if "headroom_node_" in line[:21]]
        theirs = reference.decode().split("\n")[:-1]
        assert sorted(ours) == sorted(theirs)
        assert [line.partition("{")[0] for line in ours] == [line.partition("{")[0] for line in theirs]
        assert cluster_lines(scrape) == cluster_lines(
            scrape_of_ledger(fill(Ledger(), state), LABELLING.kept, SHAPES)
        )

    play(ledger, events, read)


def test_a_memo_is_bounded_by_size():
    memo = Memo(len, max_bytes=10_000)
    for size in range(1000, 2000):
        assert memo[bytes(size)] == size
        assert sum(map(len, memo)) < 12_000
