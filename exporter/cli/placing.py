"""What the reports that place pods share: the cluster, the choice of nodes, and the verdict."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from exporter.accounting.ledger import Statement
from exporter.api.constraints import decode_constraints
from exporter.api.kinds import DEVICE_KINDS, NODES, PLACEMENT_KINDS, PODS, Kind
from exporter.cli.terminal import DIM, GREEN, RED, YELLOW, Screen
from exporter.placement.cluster import Cluster
from exporter.placement.constraints import Constraints
from exporter.placement.steps import finish
from exporter.placement.trials import Verdict

PLACING = [NODES, PODS, *DEVICE_KINDS, *PLACEMENT_KINDS]
EXIT_STATUS = {Verdict.YES: 0, Verdict.NO: 1, Verdict.MAYBE: 3}
STYLES = {Verdict.YES: GREEN, Verdict.NO: RED, Verdict.MAYBE: YELLOW}
_MOST_NAMED = 3
_MOST_SENTENCES = 12


def cluster_of(statement: Statement, newcomers: Iterable[Constraints] = ()) -> Cluster:
    cluster = Cluster(statement, decode_constraints)
    finish(cluster.prepare(newcomers))
    return cluster


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some_of(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def reasons(refusals: Mapping[str, int]) -> str:
    return ", ".join(
        f"{nodes} {reason.removeprefix('taint node.kubernetes.io/')}" for reason, nodes in refusals.items()
    )


def destinations(nodes: Counter[str]) -> str:
    names = [name if pods == 1 else f"{name} ({pods})" for name, pods in nodes.most_common()]
    return some_of(names, 2)


def notes_on(statement: Statement, kinds: Sequence[Kind], *, saved: bool) -> list[str]:
    """Which of the further kinds played no part. Those for devices are named by the pods that need them."""
    optional = [kind.resource for kind in kinds if not kind.required and kind.group != DEVICE_KINDS[0].group]
    if saved:
        absent = [resource for resource in optional if not statement.objects.get(resource)]
        return [f"The saved cluster has no {', '.join(absent)}."] if absent else []
    unread = [resource for resource in optional if resource not in statement.objects]
    return [f"Could not read {', '.join(unread)}: grant list on them."] if unread else []


def print_verdict(
    screen: Screen, verdict: Verdict, headline: str, why: Sequence[str], notes: Sequence[str]
) -> None:
    for note in notes:
        screen.paragraph(note, DIM)
    screen.paragraph(f"{verdict.capitalize()}: {headline}", STYLES[verdict])
    shown = why if screen.width is None else why[:_MOST_SENTENCES]
    for sentence in shown:
        screen.paragraph(f"- {sentence}")
    if len(shown) < len(why):
        screen.line(f"- and {len(why) - len(shown)} more; -o json or a pipe gives them all.")
