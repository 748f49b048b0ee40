"""The node families as cached text, so that a scrape costs in proportion to what changed.

prometheus-client would take a second over 5,000 nodes. These lines are the same bytes as it would write.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from prometheus_client import generate_latest
from prometheus_client.utils import floatToGoString

from exporter.accounting.accounts import Account
from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import NODE_LABELS, Declaration
from exporter.metrics.segments import Segment

_NODES_PER_STEP = 50
_NODES_PER_CHUNK = 500
_MAX_TEMPLATES = 256

_number = lru_cache(maxsize=8192)(floatToGoString)


def _escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


class _Family:
    def __init__(self, declared: Declaration[Account]) -> None:
        self.declared = declared
        self._header = generate_latest(DeclaredCollector([declared], {}))
        self._lines: dict[str, bytes] = {}
        self._changed = False
        self.segment = Segment(self._header)
        self._templates: dict[tuple[str, ...], tuple[str, str]] = {}

    def _template(self, values: tuple[str, ...]) -> tuple[str, str]:
        """The text before and after `node="…",pool="…"`. Labels are sorted, and none falls between those."""
        if len(self._templates) >= _MAX_TEMPLATES:
            self._templates.clear()
        pairs = sorted(zip(self.declared.labels, map(_escape, values), strict=True))
        before = "".join(f'{name}="{value}",' for name, value in pairs if name < NODE_LABELS[0])
        after = "".join(f',{name}="{value}"' for name, value in pairs if name > NODE_LABELS[0])
        template = self._templates[values] = f"{self.declared.name}{{{before}", f"{after}}} "
        return template

    def write(self, account: Account, identity: str) -> None:
        text = ""
        for values, value in self.declared.samples(account):
            before, after = self._templates.get(values) or self._template(values)
            text += f"{before}{identity}{after}{_number(value)}\n"
        lines, name = text.encode(), account.node.name
        if self._lines.get(name) != lines:
            self._lines[name] = lines
            self._changed = True

    def remove(self, name: str) -> None:
        del self._lines[name]
        self._changed = True

    def compress(self) -> Iterator[None]:
        if self._changed:
            segment, lines = Segment(self._header), list(self._lines.values())
            for start in range(0, len(lines), _NODES_PER_CHUNK):
                segment.add(b"".join(lines[start : start + _NODES_PER_CHUNK]))
                yield
            self.segment, self._changed = segment, False


class NodeLines:
    def __init__(self, declarations: Sequence[Declaration[Account]]) -> None:
        self._families = [_Family(declared) for declared in declarations]
        self._pod_families = [family for family in self._families if family.declared.reads_pods]
        self._written: dict[str, Account] = {}

    def update(self, accounts: Mapping[str, Account]) -> Iterator[None]:
        """Bring the lines up to date, yielding after each short step."""
        written = self._written
        for name in written.keys() - accounts.keys():
            del written[name]
            for family in self._families:
                family.remove(name)
        changed = [account for name, account in accounts.items() if written.get(name) is not account]
        for count, account in enumerate(changed, 1):
            node = account.node
            old = written.get(node.name)
            if old != account:
                same_node = account.differs_only_in_totals(old)
                identity = f'node="{_escape(node.name)}",pool="{_escape(node.pool)}"'
                for family in self._pod_families if same_node else self._families:
                    family.write(account, identity)
            written[node.name] = account
            if count % _NODES_PER_STEP == 0:
                yield
        for family in self._families:
            yield from family.compress()

    def segments(self) -> list[Segment]:
        return [family.segment for family in self._families]
