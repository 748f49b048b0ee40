"""`make bench`. Needs Linux. The method is in docs/performance.md."""

import argparse
import json
import platform
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import report
from benchmarks.commands import measure_commands
from benchmarks.contenders import Contender, Figures, StateMetrics, measure, measure_start, our_exporter
from benchmarks.devices import measure_devices
from benchmarks.fleet import PODS_PER_NODE, Fleet
from benchmarks.load import Load, preload
from benchmarks.placement import has_only_loopback, measure_exhaustion
from benchmarks.queries import measure_dashboards, measure_join
from benchmarks.replay import measure_replay
from benchmarks.responsiveness import measure_latency, measure_upheaval
from benchmarks.sustained import measure_sustained
from testbed.control_plane import ControlPlane
from testbed.headroom import Exporter
from testbed.processes import awaited, eventually
from testbed.scheduler import Scheduler, Totals

_EXTRAS = ("latency", "commands", "join", "dashboards", "sustained", "devices", "replay")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description="Measure kube-headroom beside its peers.")
    add = parser.add_argument
    add("--nodes", type=int, default=1000, help=f"each has {PODS_PER_NODE} pods (default: %(default)s)")
    add("--seed", type=int, default=1)
    add("--runs", type=int, default=3, help="figures are medians of this many (default: %(default)s)")
    add("--fleet", choices=("replicated", "distinct"), default="replicated")
    add("--kube-state-metrics", type=Path, metavar="PATH", help="its binary, to have it as a second peer")
    add("--cluster-capacity", type=Path, metavar="PATH", help="its binary, to time `fit -f` beside it")
    add("--also", nargs="+", choices=_EXTRAS, default=[], help="further measurements")
    add("--chart", type=Path, metavar="SVG", help="write a chart here")
    options = parser.parse_args()
    if min(options.nodes, options.runs) < 1:
        parser.error("--nodes and --runs must be at least 1")
    if options.kube_state_metrics and not options.kube_state_metrics.is_file():
        parser.error(f"no such file: {options.kube_state_metrics}")
    if "join" in options.also and not options.kube_state_metrics:
        parser.error("--also join needs --kube-state-metrics")
    if options.cluster_capacity and not has_only_loopback():
        parser.error("--cluster-capacity needs a network namespace with only loopback, as from `unshare -n`")
    return options


def _note(what: str, figures: Figures) -> Figures:
    print(what, json.dumps({name: round(value, 2) for name, value in figures.items()}), file=sys.stderr)
    return figures


def _medians(runs: Sequence[Figures]) -> Figures:
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def _settled_totals(exporter: Exporter, load: Load) -> Totals:
    """A busy server can take seconds to deliver the last deletions."""
    return exporter.until(
        lambda scrape: scrape.value("headroom_informer_objects", kind="pods") == load.pods
    ).requests()


def _check(totals: Totals, scheduler: Scheduler) -> None:
    @awaited()
    def agrees() -> bool:
        theirs = scheduler.requests()
        wrong = [
            (totals.get(name), theirs.get(name))
            for name in theirs | totals
            if theirs.get(name) != totals.get(name)
        ]
        assert not wrong, f"{len(wrong)} nodes differ from the scheduler's cache, as in {wrong[:3]}"
        return bool(theirs)

    eventually(agrees, every=2)


def _starters(plane: ControlPlane, options: argparse.Namespace) -> dict[str, Callable[[], Contender]]:
    starters: dict[str, Callable[[], Contender]] = {
        report.OURS: lambda: our_exporter(plane.kubeconfig()),
        "kube-scheduler": lambda: Scheduler(plane),
    }
    if options.kube_state_metrics:
        starters["kube-state-metrics"] = lambda: StateMetrics(plane, options.kube_state_metrics)
    return starters


def _one_run(plane: ControlPlane, fleet: Fleet, options: argparse.Namespace) -> dict[str, Figures]:
    results = {}
    for name, start in _starters(plane, options).items():
        load = Load(plane, fleet, options.seed)
        with start() as contender:
            figures = measure(contender, load)
            if isinstance(contender, Exporter):
                totals = _settled_totals(contender, load)
            elif isinstance(contender, Scheduler):
                _check(totals, contender)
        load.undo()
        if name == report.OURS:
            figures |= measure_upheaval(plane, load)
            figures["peak_mib"] = max(figures["peak_mib"], figures.pop("peak_with_relist_mib"))
            load.undo()
        results[name] = _note(name, figures)
    return results


def _extras(plane: ControlPlane, fleet: Fleet, options: argparse.Namespace) -> Figures:
    extras: Figures = {}
    load = Load(plane, fleet, options.seed)
    if "latency" in options.also:
        extras |= _note("latency", measure_latency(plane, load))
    if "commands" in options.also:
        extras |= _note("commands", measure_commands(plane, fleet, options.runs))
    if options.cluster_capacity:
        extras |= _note("exhaustion", measure_exhaustion(plane, options.cluster_capacity, options.runs))
    if "join" in options.also:
        extras |= _note("join", measure_join(plane, options.kube_state_metrics, options.nodes))
    if "dashboards" in options.also:
        extras |= _note(*measure_dashboards(plane, fleet.node_names[0]))
    if "sustained" in options.also:
        ours, *_, peer = _starters(plane, options).items()  # Both peers at once would not fit in memory.
        for name, figures in measure_sustained(dict([peer, ours]), load).items():
            extras |= {f"{row} of {name}": value for row, value in _note(name, figures).items()}
    if "devices" in options.also:
        extras |= _note("devices", measure_devices(plane, fleet, options.runs))
    if "replay" in options.also:
        replayed = _medians(measure_replay(plane, 3, options.runs))
        extras |= {f"replayed_{name}": value for name, value in replayed.items()}
    return extras


def main() -> None:
    options = _options()
    fleet = Fleet(options.nodes, options.seed, distinct=options.fleet == "distinct")
    title = f"{options.nodes:,} nodes and {options.nodes * PODS_PER_NODE:,} pods, {options.fleet}"
    with ControlPlane() as plane:
        print(f"Loading {title}", file=sys.stderr)
        plane.start_etcd()
        preload(plane, fleet.objects())
        plane.start_server()
        with our_exporter(plane.kubeconfig()) as warming:
            measure_start(warming)  # The server's first list is far slower than later ones.
        runs = [_one_run(plane, fleet, options) for _ in range(options.runs)]
        results = {name: _medians([run[name] for run in runs]) for name in runs[0]}
        print(f"{title}; seed {options.seed}; medians of {options.runs}; Python {platform.python_version()}")
        print(f"Every node's requests equal the scheduler's cache.\n\n{report.table(results)}\n", flush=True)
        if options.chart:
            options.chart.write_text(report.chart(results, title))
        if extras := _extras(plane, fleet, options):
            print(report.table({report.OURS: extras}))


if __name__ == "__main__":
    main()
