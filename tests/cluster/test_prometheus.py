from testbed.prometheus import Prometheus, job
from tests.objects import GI, conditions, node, pod


def test_prometheus_follows_the_cluster(plane, serve, start):
    swapping, plain, bare = (
        node("swapping", info={"swap": {"capacity": GI}}),
        node("plain"),
        pod("bare", "plain"),
    )
    plane.create(swapping, plain, pod("bounded", "plain", "2", limits={"cpu": "2"}))
    exporter = serve("--kubeconfig", plane.kubeconfig())
    prometheus = start(Prometheus([job([exporter.address])]))

    def becomes(query, *values):
        prometheus.wait_for(lambda: prometheus.values(query) == list(values))

    pressure = 'headroom_node_condition{node="plain",condition="PIDPressure",status="true"}'
    flag = 'headroom_node_limit_unbounded{node="plain",resource="cpu"}'
    becomes("headroom_node_swap_capacity_bytes > 0", GI)
    becomes('headroom_node_requests{resource="cpu"} / headroom_node_allocatable > 0', 0.25)
    becomes(pressure, 0)
    becomes(flag, 0)
    plane.patch(plain, {"status": {"conditions": conditions(PIDPressure="True")}})
    plane.create(bare)
    becomes(pressure, 1)
    becomes(flag, 1)
    plane.delete(bare)
    becomes(flag, 0)
    plane.delete(swapping)
    becomes('count({node="swapping"})')

    odd = 'X"\\\n\0\r} 1\nheadroom_up 0 é'
    plane.patch(plain, {"status": {"conditions": conditions(**{odd: "maybe"})}})
    found = prometheus.wait_for(lambda: prometheus.query('headroom_node_condition{status="unknown"} == 1'))
    assert [labels["condition"] for labels, _ in found] == [odd]
    becomes("headroom_up", 1)
