import os
import random
import tracemalloc
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.api import schema_pb2 as pb
from exporter.api.failures import WireError
from exporter.api.messages import key_of, parse
from exporter.api.nodes import decode_node
from exporter.api.pods import decode_pod
from exporter.live.framing import MAX_FRAME, ListCutter, WatchCutter, unwrap
from tests.awkward import SEED, awkward_pod
from tests.faults import frame, wrap_list
from tests.objects import message, node, scrape_of_ledger, taint

PODS = [message(pb.Pod, awkward_pod(random.Random(n), f"p{n}", "n")) for n in range(4)]
NODES = [message(pb.Node, node("n", pool="a", taints=[taint("t")], info={"swap": {"capacity": 1}}))]
TRAILER = b"\x1a\x00\x22\x00"  # The envelope's last two fields, as the server sends them.
POD_LIST = wrap_list(PODS)
NODE_LIST = wrap_list(NODES)
WATCH = b"".join(frame("ADDED", sent) for sent in PODS)


def read_list(chunks, kind=pb.Pod):
    cutter = ListCutter(kind)
    items = [item for chunk in chunks for item in cutter.feed(chunk)]
    cutter.finish()
    return items


def read_watch(chunks):
    cutter = WatchCutter()
    items = [unwrap(pb.Pod, event.object.body) for chunk in chunks for event in cutter.feed(chunk)]
    cutter.finish()
    return items


STREAMS = pytest.mark.parametrize(
    ("read", "data"), [(read_list, POD_LIST + TRAILER), (read_watch, WATCH)], ids=["list", "watch"]
)


@STREAMS
def test_a_stream_cut_at_any_byte_decodes_the_same(read, data):
    for at in range(len(data) + 1):
        assert read([data[:at], data[at:]]) == PODS
    assert read([data[at : at + 1] for at in range(len(data))]) == PODS


@STREAMS
@given(cuts=st.lists(st.integers(0, len(WATCH))))
def test_a_stream_cut_many_times_decodes_the_same(read, data, cuts):
    assert read([data[start:end] for start, end in pairwise([0, *sorted(cuts), None])]) == PODS


def test_a_list_that_ends_early_is_never_taken_for_whole():
    for at in range(len(POD_LIST)):
        with pytest.raises(WireError):
            read_list([POD_LIST[:at]])


def test_the_wrong_kind_is_refused():
    with pytest.raises(WireError, match="expected a PodList but got 'NodeList'"):
        read_list([NODE_LIST])


def test_an_oversized_frame_is_refused_from_its_header_alone():
    with pytest.raises(WireError, match="over the limit of 32 MiB"):
        WatchCutter().feed((MAX_FRAME + 1).to_bytes(4))
    start = b"k8s\0" + pb.Envelope(type={"kind": "PodList"}).SerializeToString()
    with pytest.raises(WireError, match="over the limit of 32 MiB"):
        ListCutter(pb.Pod).feed(start + b"\x12\xff\xff\xff\xff\x0f" + b"\x12\xff\xff\xff\x7f")


def decode_all(kind, data, rule):
    """As far as a scrape, since what is decoded must also be fit to serve."""
    ledger = Ledger()
    ledger.server_version = f"v1.{rule or 29}"
    if kind == "nodes":
        for item in read_list([data], pb.Node):
            ledger.nodes.put(key_of(item.metadata), decode_node(item, Labelling()))
        return ledger
    ledger.nodes.put("n", decode_node(NODES[0], Labelling()))
    for item in read_list([data]) if kind == "pods" else read_watch([data]):
        item.DiscardUnknownFields()
        ledger.pods.put(key_of(item.metadata), decode_pod(item))
    return ledger


@given(st.binary(), st.sampled_from([b"", POD_LIST[:20], WATCH[:20]]), st.sampled_from(["pods", "watch"]))
def test_arbitrary_bytes_give_only_wire_errors(data, start, kind):
    with suppress(WireError):
        assert len(decode_all(kind, start + data, Resize.PER_CONTAINER).pods) <= len(data)


def test_mutated_input_gives_only_wire_errors_in_bounded_memory():
    rng, rounds, refused = random.Random(SEED), int(os.environ.get("FUZZ_ROUNDS", "3000")), 0
    tracemalloc.start()
    try:
        for number in range(rounds):
            kind, original = rng.choice([("pods", POD_LIST), ("nodes", NODE_LIST), ("watch", WATCH)])
            data = bytearray(original)
            for _ in range(rng.randint(1, 3)):
                at, size = rng.randrange(len(data)), rng.choice([1, 1, 1, 4])
                data[at : at + size] = rng.randbytes(rng.choice([size] * 8 + [0, 9]))
            try:
                ledger = decode_all(kind, bytes(data), rng.choice(list(Resize)))
            except WireError:
                refused += 1
                continue
            if number % 10 == 0:
                assert scrape_of_ledger(ledger).up
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()
    assert 0 < refused < rounds


def test_text_that_is_not_utf8_stays_text_and_makes_no_duplicate_series():
    item = node("n", Xa="True", Xb="False")
    data = message(pb.Node, item).SerializeToString().replace(b"Xa", b"X\xff").replace(b"Xb", b"X\xfe")
    ledger = Ledger()
    ledger.nodes.put("n", decode_node(parse(pb.Node, data), Labelling()))
    assert scrape_of_ledger(ledger).value("headroom_node_condition", condition="X\ufffd", status="true") == 1
