"""All the CPU that a program takes in ten minutes of churn and scrapes."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from threading import Event

from benchmarks.background import meanwhile
from benchmarks.contenders import Contender, Figures, cpu_seconds, peak_mib, scrape
from benchmarks.load import Load
from testbed.headroom import Exporter

_SECONDS = 600
_SCRAPE_EVERY = 30


def measure_sustained(starters: Mapping[str, Callable[[], Contender]], load: Load) -> dict[str, Figures]:
    """Side by side, on the same events. The last to start is ours, so that its first pass is counted."""
    with ExitStack() as stack:
        contenders: dict[str, Contender] = {}
        for name, start in starters.items():
            contender = contenders[name] = start()
            stack.enter_context(contender)
            contender.wait_for(contender.ready, seconds=900, every=0.2)
        before = {name: cpu_seconds(contender) for name, contender in contenders.items()}

        def keep_scraping(stop: Event) -> None:
            due = time.monotonic() + _SCRAPE_EVERY / 2
            while not stop.wait(due - time.monotonic()):
                due += _SCRAPE_EVERY
                for contender in contenders.values():
                    scrape(contender, gzipped=isinstance(contender, Exporter))

        with load.churn() as sent, meanwhile(keep_scraping):
            time.sleep(_SECONDS)
            return {
                name: {
                    "ten_minutes_cpu_s": cpu_seconds(contender) - before[name],
                    "ten_minutes_peak_mib": peak_mib(contender),
                    "ten_minutes_events_per_s": sent[0] / _SECONDS,
                }
                for name, contender in contenders.items()
            }
