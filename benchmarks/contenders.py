"""The programs that are compared, and the measurements that all of them get."""

import gzip
import re
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.load import Load
from testbed.control_plane import ControlPlane
from testbed.headroom import Exporter
from testbed.processes import NotYetError, Process, free_port
from testbed.scheduler import Scheduler
from testbed.web import Answer, fetch

Figures = dict[str, float]

SETTLE_SECONDS = 1.0
_SCRAPES = 3
_CHURN_SECONDS = 10
_NEEDED_METRICS = (
    "kube_node_info",
    "kube_node_spec_unschedulable",
    "kube_node_status_(capacity|allocatable|condition)",
    "kube_pod_(init_)?container_resource_(requests|limits)",
    "kube_pod_overhead_(cpu_cores|memory_bytes)",
    "kube_pod_status_phase",
)


class StateMetrics(Process):
    """kube-state-metrics, cut down to this job and set up for speed."""

    def __init__(self, plane: ControlPlane, program: Path) -> None:
        port, self._telemetry = free_port(), free_port()
        self.address = f"127.0.0.1:{port}"
        super().__init__(
            [
                program,
                f"--kubeconfig={plane.kubeconfig()}",
                "--resources=nodes,pods",
                f"--metric-allowlist={','.join(_NEEDED_METRICS)}",
                "--use-apiserver-cache",
                "--enable-gzip-encoding",
                "--host=127.0.0.1",
                f"--port={port}",
                "--telemetry-host=127.0.0.1",
                f"--telemetry-port={self._telemetry}",
            ]
        )

    def ready(self) -> bool:
        """Its /readyz does not wait for the lists, but each watch starts only once its list is stored."""
        telemetry = fetch(f"http://127.0.0.1:{self._telemetry}/metrics").body
        return (
            len(re.findall(rb'^kube_state_metrics_watch_total\{.*result="success"', telemetry, re.MULTILINE))
            == 2
        )

    def gzipped(self) -> Answer:
        return fetch(f"http://{self.address}/metrics", headers={"Accept-Encoding": "gzip"})

    def plain(self) -> Answer:
        """As with its default, which is never to compress."""
        return fetch(f"http://{self.address}/metrics")


Contender = Exporter | Scheduler | StateMetrics


def our_exporter(kubeconfig: Path) -> Exporter:
    """With every feature on."""
    return Exporter(
        f"--kubeconfig={kubeconfig}",
        "--shape=small:cpu=500m,memory=1Gi",
        "--shape=large:cpu=4,memory=16Gi",
        "--node-label=kubernetes.io/arch",
    )


def scrape(contender: Contender, *, gzipped: bool) -> bytes:
    return (contender.gzipped() if gzipped else contender.plain()).body


def has_passed(exporter: Exporter) -> bool:
    return b"\nheadroom_placement_timestamp_seconds " in scrape(exporter, gzipped=False)


def await_pass(exporter: Exporter) -> None:
    """Watching its CPU disturbs it less than scraping would."""

    def is_done() -> bool:
        before = cpu_seconds(exporter)
        time.sleep(0.3)
        return cpu_seconds(exporter) - before < 0.05 and has_passed(exporter)

    exporter.wait_for(is_done, seconds=900)


def cpu_seconds(process: Process) -> float:
    times = psutil.Process(process.popen.pid).cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def peak_mib(process: Process) -> float:
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _resident_mib(process: Process) -> float:
    """With any children."""
    pid = process.popen.pid
    with suppress(psutil.Error):
        family = [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
        return sum(int(psutil.Process(member).memory_info().rss) for member in family) / 2**20
    return 0


def timed(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def measure_start(contender: Contender) -> Figures:
    starting_mib = 0.0
    while True:
        starting_mib = max(starting_mib, _resident_mib(contender))
        # Polling costs the contender CPU, so it slows to a fiftieth of the time that has passed.
        waited = time.monotonic() - contender.started
        try:
            contender.wait_for(contender.ready, seconds=0)
            break
        except (NotYetError, OSError):
            if waited > 900:
                raise
            time.sleep(max(0.01, waited / 50))
    figures = {"synced_s": time.monotonic() - contender.started, "cpu_until_synced_s": cpu_seconds(contender)}
    is_ours = isinstance(contender, Exporter)
    body = scrape(contender, gzipped=is_ours)  # The quicker way for each.
    figures["first_scrape_done_s"] = time.monotonic() - contender.started
    figures["first_scrape_ms"] = (figures["first_scrape_done_s"] - figures["synced_s"]) * 1000
    figures["cpu_until_first_scrape_s"] = cpu_seconds(contender)
    figures["peak_mib"] = max(starting_mib, peak_mib(contender))
    text = gzip.decompress(body) if is_ours else body
    return {**figures, "series": text.count(b"\n") - text.count(b"\n#") - 1}


def measure(contender: Contender, load: Load) -> Figures:
    figures = measure_start(contender)
    if isinstance(contender, Exporter):
        await_pass(contender)
        figures["pass_cpu_s"] = cpu_seconds(contender) - figures["cpu_until_first_scrape_s"]
    for way in ("gzip", "plain"):
        scrapes = []
        for _ in range(_SCRAPES):
            load.change_nodes(0.1)
            time.sleep(SETTLE_SECONDS)
            started = time.monotonic()
            size = len(scrape(contender, gzipped=way == "gzip"))
            scrapes.append(time.monotonic() - started)
        figures |= {f"scrape_{way}_ms": statistics.median(scrapes) * 1000, f"scrape_{way}_mb": size / 1e6}
    with load.churn() as sent:
        time.sleep(1)
        events, cpu = sent[0], cpu_seconds(contender)
        time.sleep(_CHURN_SECONDS)
        events, cpu = sent[0] - events, cpu_seconds(contender) - cpu
    return {
        **figures,
        "scrape_ms": min(figures["scrape_gzip_ms"], figures["scrape_plain_ms"]),
        "steady_mib": _resident_mib(contender),
        "cpu_per_event_us": cpu / events * 1e6,
        "events_per_s": events / _CHURN_SECONDS,
        "peak_mib": max(figures["peak_mib"], peak_mib(contender)),
    }
