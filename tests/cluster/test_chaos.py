import os
import random
import statistics
import time

import psutil

from testbed.control_plane import write_kubeconfig
from testbed.link import Link
from testbed.scheduler import Scheduler
from tests.awkward import SEED, Churn
from tests.clock import ClockPod
from tests.faults import BROKEN, EXPIRED, FaultProxy, answer, cut
from tests.objects import node, pod

SECONDS = int(os.environ.get("CHAOS_SECONDS", "40"))
WEIGHTS = {
    "calm": 35,
    "fault": 35,
    "freeze": 6,
    "refuse": 6,
    "sever": 4,
    "throttle": 6,
    "idle": 6,
    "restart": 2,
}
FAULTS = [fault for fault, _ in BROKEN.values()]
FAULTS += [EXPIRED, answer(200), answer(429, Retry_After=1), cut(5000), cut(5000, hang=True)]


def test_random_faults_under_churn(severable, serve, start, tmp_path):
    (plane, etcd), rng = severable, random.Random(SEED)
    churn = Churn(plane, nodes=10, pods=150)
    # Pods that never change, and are spread through the list, so that a partial or doubled sum would show.
    plane.create(node("still"), *(pod(f"p{n}-still", "still", "1") for n in range(0, 150, 10)))
    proxy = start(FaultProxy(plane))
    link = start(Link(proxy.port))
    clock = ClockPod(plane, watch_timeout=2, padding=5000)
    kubeconfig = write_kubeconfig(tmp_path / "config", {"server": f"http://127.0.0.1:{link.port}"}, {})
    exporter = serve("--kubeconfig", kubeconfig, "--watch-timeout=2", "--max-staleness=5")
    exporter.synced()
    memory, scrapes_up = [], 0
    deadline = time.monotonic() + SECONDS
    firsts = ["sever", "idle", "throttle"]  # So that even a short run has these.
    while firsts or time.monotonic() < deadline:
        proxy.heal()
        link.mend()
        match firsts.pop() if firsts else rng.choices(list(WEIGHTS), WEIGHTS.values())[0]:
            case "sever":
                etcd.cut()
            case "throttle":
                link.rate = 20_000
            case "idle":
                link.idle_seconds = 0.5
            case "fault":
                verb = rng.choice(["list", "watch", "watch", "probe", "version"])
                proxy.inject(rng.choice(FAULTS), verb, times=rng.randint(1, 2))
                proxy.inject(EXPIRED, "watch", times=1) if verb == "list" else proxy.drop()
            case "freeze":
                proxy.frozen = True
            case "refuse":
                proxy.inject(answer(503))
                proxy.drop()
            case "restart":
                plane.server.kill()
                plane.start_server()
        until = time.monotonic() + rng.uniform(1, 6)
        while time.monotonic() < until:
            if not etcd.refusing:  # The API would hold a write until etcd is back.
                churn.step()
            clock.tick()
            scrape = clock.checked_scrape(exporter)
            scrapes_up += scrape.up
            if scrape.up or scrape.requests():
                assert scrape.requests()["still"] == {"cpu": 15, "pods": 15}
        etcd.mend()
        memory.append(psutil.Process(exporter.popen.pid).memory_info().rss / 2**20)

    proxy.heal()
    link.mend()
    scheduler = start(Scheduler(plane))
    scheduler.wait_for(scheduler.ready)
    expected = scheduler.requests()
    scrape = exporter.until(lambda seen: seen.up and seen.requests() == expected)
    errors = sum(value for _, value in scrape.series("headroom_informer_errors_total"))
    third = len(memory) // 3
    middle, last = statistics.median(memory[third : 2 * third]), statistics.median(memory[2 * third :])
    print(f"seed {SEED}: {errors:.0f} errors, {scrapes_up} scrapes up, {middle:.1f} then {last:.1f} MiB")
    assert errors
    assert scrapes_up
    assert last - middle < 4
