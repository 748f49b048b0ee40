"""How listed and watched objects reach the ledger."""

from collections.abc import Awaitable, Callable, Sequence

from exporter.accounting.ledger import Ledger, NodeTable, PodTable
from exporter.accounting.nodes import Labelling
from exporter.accounting.versions import Resize
from exporter.kube import schema_pb2 as pb
from exporter.kube.decode import PodDecoder, decode_node
from exporter.kube.listing import NODES, PODS
from exporter.pacing import paced


class NodeStore:
    kind = NODES

    def __init__(self, ledger: Ledger, labelling: Labelling) -> None:
        self._ledger = ledger
        self._labelling = labelling
        self.incoming = NodeTable()

    async def outdated(self) -> bool:
        return False

    def begin(self) -> None:
        self.incoming = NodeTable()

    def fill(self, items: Sequence[pb.Node]) -> None:
        known = self._ledger.nodes.by_name
        for item in items:
            name, node = decode_node(self._labelling, item)
            # Keeping the old copy of an unchanged node saves memory and spares its cached lines.
            self.incoming.put(name, known[name] if known.get(name) == node else node)

    async def commit(self) -> None:
        self._ledger.replace_nodes(self.incoming)

    def apply(self, item: pb.Node, *, deleted: bool) -> None:
        name, node = decode_node(self._labelling, item)
        self._ledger.nodes.put(name, None if deleted else node)


class PodStore:
    kind = PODS

    def __init__(self, ledger: Ledger, find_rule: Callable[[], Awaitable[Resize]]) -> None:
        self._ledger = ledger
        self._find_rule = find_rule
        self._decode = PodDecoder(Resize.PER_CONTAINER)
        self.incoming = PodTable()

    async def outdated(self) -> bool:
        rule = await self._find_rule()
        if rule is self._decode.rule:
            return False
        self._decode = PodDecoder(rule)
        return True

    def begin(self) -> None:
        self.incoming = PodTable()

    def fill(self, items: Sequence[pb.Pod]) -> None:
        put = self.incoming.put
        for key, placement in map(self._decode, items):
            put(key, placement)

    async def commit(self) -> None:
        old = self._ledger.pods
        self._ledger.replace_pods(self.incoming)
        await paced(old.dismantle())

    def apply(self, item: pb.Pod, *, deleted: bool) -> None:
        key, placement = self._decode(item)
        self._ledger.pods.put(key, None if deleted else placement)
