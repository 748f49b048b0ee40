import math
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kubernetes.utils import parse_quantity

from exporter.accounting.quantity import LARGEST, parse_milli
from exporter.accounting.shapes import parse_shape


@given(
    st.from_regex(r"\+?([0-9]{1,6}(\.[0-9]{0,6})?|\.[0-9]{1,6})", fullmatch=True),
    st.sampled_from(["", *"numkMGT", "Ki", "Mi", "Gi", "Ti", "e3", "E2", "e-4", "e+1"]),
)
def test_agrees_with_the_kubernetes_package(number, suffix):
    assert parse_milli(number + suffix) == math.ceil(parse_quantity(number + suffix) * 1000)


@pytest.mark.parametrize(
    ("text", "milli"),
    [
        ("1E", 10**21),
        ("1E3", 10**6),
        ("8Ei", LARGEST * 1000),
        ("1e999999999", LARGEST * 1000),
        ("1e" + "9" * 5000, LARGEST * 1000),
        ("9" * 100_000, LARGEST * 1000),
        ("1e-999999999", 1),
        ("0e999999999", 0),
        ("-0", 0),
    ],
    ids=lambda value: str(value)[:12],
)
def test_extremes_are_capped_without_building_a_huge_number(text, milli):
    tracemalloc.start()
    try:
        assert parse_milli(text) == milli
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "text",
    ["", "1GB", "1K", "1ki", "NaN", "Infinity", "1_000", "1 Gi", "1e3Mi", "1\n", "٣", "-1", "1,5", "."],
)
def test_refuses_what_the_api_server_refuses(text):
    with pytest.raises(ValueError, match=r"not a quantity|negative"):
        parse_milli(text)


def test_a_shape_is_in_scheduler_units():
    assert parse_shape("cpu=0.5, memory=1Gi,a.io/gpu=2,hugepages-2Mi=0") == {
        "cpu": 500,
        "memory": 2**30,
        "a.io/gpu": 2,
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2", "not RESOURCE=AMOUNT"),
        ("mem=1Gi", "unknown resource 'mem'"),
        ("cpu=1,cpu=2", "twice"),
        ("memory=512m", "thousandths"),
        ("a.io/gpu=0.5", "whole units"),
    ],
)
def test_a_bad_shape_is_explained(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_shape(text)
