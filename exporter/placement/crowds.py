"""Many pods that arrive or leave at once. Those with the same constraints take one line of the journal."""

from exporter.placement.constraints import Constraints
from exporter.placement.rules import topics_of
from exporter.placement.scene import Scene
from exporter.placement.state import State
from exporter.placement.steps import Steps, batches
from exporter.placement.tallies import Move


class Crowd:
    def __init__(self) -> None:
        self._alike: dict[int, tuple[Constraints, list[int]]] = {}

    def add(self, pod: Constraints, node: int) -> None:
        if group := self._alike.get(id(pod)):
            group[1].append(node)
        else:
            self._alike[id(pod)] = pod, [node]

    def journal(self, scene: Scene, state: State, sign: int) -> Steps[None]:
        """This empties it."""
        for batch in batches(list(self._alike)):
            for pod, nodes in map(self._alike.pop, batch):
                state.journal.write(topics_of(scene, pod), Move(pod, tuple(nodes), sign))
            yield
