"""kube-headroom as users run it: a process, and the text of its scrapes."""

import gzip
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from testbed.processes import Process, free_port
from testbed.scheduler import Totals
from testbed.web import Answer, fetch

COMMAND = (sys.executable, "-m", "exporter")

_REQUESTS = re.compile(
    r'^headroom_node_requests\{node="(.*?)",pool=".*?",resource="(.*?)"\} (.*)$', re.MULTILINE
)


class Scrape:
    def __init__(self, text: str) -> None:
        self.text = text

    def series(self, name: str, **labels: str) -> list[tuple[dict[str, str], float]]:
        lines = [line for line in self.text.split("\n") if line.startswith((f"{name}{{", f"{name} "))]
        return [
            (sample.labels, sample.value)
            for family in text_string_to_metric_families("\n".join(lines))
            for sample in family.samples
            if labels.items() <= sample.labels.items()
        ]

    def value(self, name: str, **labels: str) -> float | None:
        """The value of the one series that matches, or None if none does."""
        found = self.series(name, **labels)
        assert len(found) <= 1, found
        return found[0][1] if found else None

    @property
    def up(self) -> bool:
        return self.value("headroom_up") == 1

    def requests(self) -> Totals:
        """In the form of `Scheduler.requests`."""
        totals: Totals = {}
        for node, resource, value in _REQUESTS.findall(self.text):
            totals.setdefault(node, {}).update({resource: float(value)} if float(value) else {})
        return totals


class Exporter(Process):
    def __init__(
        self,
        *arguments: str | Path,
        env: Mapping[str, str] | None = None,
        command: Sequence[str | Path] = COMMAND,
        port: int | None = None,
    ) -> None:
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        super().__init__([*command, "serve", *arguments, f"--web.listen-address={self.address}"], env)

    def ready(self) -> bool:
        return fetch(f"{self.url}/readyz").status == 200

    def gzipped(self) -> Answer:
        return fetch(f"{self.url}/metrics", headers={"Accept-Encoding": "gzip"})

    def plain(self) -> Answer:
        return fetch(f"{self.url}/metrics")

    def scrape(self) -> Scrape:
        return Scrape(gzip.decompress(self.gzipped().body).decode())

    def until(self, check: Callable[[Scrape], object], *, seconds: float = 60) -> Scrape:
        """The first scrape that passes."""
        return self.wait_for(lambda: scrape if check(scrape := self.scrape()) else None, seconds=seconds)

    def synced(self) -> Scrape:
        return self.until(lambda scrape: scrape.up)
