"""Families with many subjects as cached text, so that a scrape costs in proportion to what changed.

prometheus-client would take a second over 5,000 nodes. These lines are the same bytes as it would write.
"""

import io
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from prometheus_client import generate_latest
from prometheus_client.utils import floatToGoString

from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import Declaration, S
from exporter.metrics.segments import Segment

_SUBJECTS_PER_CHUNK = 250
_MAX_TEMPLATES = 256

_number = lru_cache(maxsize=8192)(floatToGoString)


def _escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


class _Chunk:
    """One family's lines for some subjects, compressed together."""

    __slots__ = ("_lines", "_sizes", "segment")

    def __init__(self) -> None:
        self._lines: list[bytes] | None = [b""] * _SUBJECTS_PER_CHUNK
        self._sizes = array("L")
        self.segment = Segment(b"")

    def lines(self) -> list[bytes]:
        if self._lines is None:
            self._lines = list(map(io.BytesIO(self.segment.text()).read, self._sizes))
        return self._lines

    def compress(self) -> None:
        self.segment = Segment(b"".join(self.lines()))

    def shed_text(self) -> None:
        """Compressed, it takes a tenth of the memory."""
        if self._lines is not None:
            self._sizes, self._lines = array("L", map(len, self._lines)), None


class _Family(Generic[S]):
    def __init__(self, declared: Declaration[S], labels: tuple[str, ...]) -> None:
        self.declared = declared
        self._labels = labels
        self.header = Segment(generate_latest(DeclaredCollector([declared], {})))
        self.chunks: defaultdict[int, _Chunk] = defaultdict(_Chunk)
        self._templates: dict[tuple[str, ...], str] = {}

    def _template(self, values: tuple[str, ...]) -> str:
        """A line with the metric's own labels filled in, for `format` to give the subject's and the value."""
        if len(self._templates) >= _MAX_TEMPLATES:
            self._templates.clear()
        literal = [_escape(value).replace("{", "{{").replace("}", "}}") for value in values]
        pairs = [*zip(self.declared.labels, literal, strict=True)]
        pairs += [(name, f"{{{position}}}") for position, name in enumerate(self._labels, 1)]
        labels = ",".join(f'{name}="{value}"' for name, value in sorted(pairs))
        template = self._templates[values] = f"{self.declared.name}{{{{{labels}}}}} {{0}}\n"
        return template

    def write(self, number: int, changes: Sequence["_Change[S]"]) -> None:
        """Into the chunk of that number."""
        chunk, templates, samples = self.chunks[number], self._templates, self.declared.samples
        lines, changed = chunk.lines(), False
        for place, subject, identity, _ in changes:
            text = ""
            for values, value in () if subject is None else samples(subject):
                text += (templates.get(values) or self._template(values)).format(_number(value), *identity)
            if lines[place] != (data := text.encode()):
                lines[place], changed = data, True
        if changed:
            chunk.compress()
        if not self.declared.reads_pods:  # The others change in nearly every scrape.
            chunk.shed_text()


class _Change(NamedTuple, Generic[S]):
    place: int  # Within its chunk.
    subject: S | None  # None if it has gone.
    identity: Sequence[str]
    only_pods: bool


class CachedLines(Generic[S]):
    def __init__(
        self,
        declarations: Sequence[Declaration[S]],
        labels: tuple[str, ...],
        identify: Callable[[S], tuple[str, ...]],
        only_pods_changed: Callable[[S, S | None], bool] = lambda new, old: False,
    ) -> None:
        """`identify` gives a subject's values for `labels`. A subject must not change once it is given."""
        self._families = [_Family(declared, labels) for declared in declarations]
        self._identify = identify
        self._only_pods_changed = only_pods_changed
        self._written: dict[Hashable, S] = {}
        self._slots: dict[Hashable, int] = {}
        self._vacant: list[int] = []
        # By chunk. They are kept here, so that an update which is abandoned loses none.
        self._changes: defaultdict[int, list[_Change[S]]] = defaultdict(list)

    def update(self, subjects: Mapping[Any, S]) -> Iterator[None]:
        """Bring the lines up to date, yielding after each short step."""
        written, by_chunk = self._written, self._changes
        for key in written.keys() - subjects.keys():
            del written[key]
            self._vacant.append(self._slots.pop(key))
            number, place = divmod(self._vacant[-1], _SUBJECTS_PER_CHUNK)
            by_chunk[number].append(_Change(place, None, (), only_pods=False))
        for key in [key for key, subject in subjects.items() if written.get(key) is not subject]:
            subject, old = subjects[key], written.get(key)
            written[key] = subject
            if old is None:
                self._slots[key] = self._vacant.pop() if self._vacant else len(self._slots)
            if old != subject:
                number, place = divmod(self._slots[key], _SUBJECTS_PER_CHUNK)
                identity = [_escape(value) for value in self._identify(subject)]
                by_chunk[number].append(
                    _Change(place, subject, identity, self._only_pods_changed(subject, old))
                )
                yield
        for number, changes in list(by_chunk.items()):
            deep = [change for change in changes if not change.only_pods]
            for family in self._families:
                if relevant := changes if family.declared.reads_pods else deep:
                    family.write(number, relevant)
                    yield
            del by_chunk[number]

    def segments(self) -> list[Segment]:
        return [
            segment
            for family in self._families
            for segment in (family.header, *(chunk.segment for chunk in family.chunks.values()))
        ]
