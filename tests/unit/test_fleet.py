import pytest

from benchmarks.fleet import PODS_PER_NODE, Fleet
from tests.objects import scrape_of


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.parametrize("nodes", [1, 40])
def test_the_benchmarks_nodes_are_evenly_filled_and_none_is_overbooked(nodes, distinct):
    scrape = scrape_of(*Fleet(nodes, 1, distinct=distinct).objects())
    assert [booked["pods"] for booked in scrape.requests().values()] == [PODS_PER_NODE] * nodes
    for labels, offered in scrape.series("headroom_node_allocatable"):
        assert scrape.value("headroom_node_requests", **labels) <= offered
