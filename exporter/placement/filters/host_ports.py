"""NodePorts."""

from collections.abc import Iterator

from exporter.placement.constraints import Constraints
from exporter.placement.filters.checks import Finding, KeepApart
from exporter.placement.nodesets import EACH_NODE
from exporter.placement.scene import Scene
from exporter.placement.tallies import Criteria, Topic

EVERY_ADDRESS = "0.0.0.0"


def topics(pod: Constraints) -> Iterator[Topic]:
    for port in pod.ports:
        yield port
        yield port.protocol, port.port


def findings(scene: Scene, pod: Constraints) -> Iterator[Finding]:
    for port in pod.ports:
        clashes: list[Topic] = [port, port._replace(address=EVERY_ADDRESS)]
        if port.address == EVERY_ADDRESS:
            clashes = [(port.protocol, port.port)]
        for topic in clashes:
            yield KeepApart("host port in use", scene.tally(Criteria(topic), EACH_NODE), scene.index.all)
