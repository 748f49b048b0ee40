"""Families with many subjects as cached text, so that a scrape costs in proportion to what changed.

prometheus-client would take a second over 5,000 nodes. These lines are the same bytes as it would write.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, Generic, NamedTuple

from prometheus_client import generate_latest
from prometheus_client.utils import floatToGoString

from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import Declaration, S
from exporter.metrics.segments import Segment

_SUBJECTS_PER_CHUNK = 125
_MAX_TEMPLATES = 256

_number = lru_cache(maxsize=8192)(floatToGoString)


def _escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


class _Chunk:
    """One family's lines for some subjects. They are kept only compressed, in a tenth of the memory."""

    __slots__ = ("_sizes", "segment")

    def __init__(self) -> None:
        self._sizes = array("I", [0]) * _SUBJECTS_PER_CHUNK
        self.segment = Segment(b"")

    def replace(self, lines: Mapping[int, bytes]) -> None:
        """`lines` are by their subject's place."""
        text, sizes = memoryview(self.segment.text()), self._sizes
        starts = [0, *accumulate(sizes)]
        pieces: list[bytes | memoryview] = []
        done = 0
        for place in sorted(lines):
            pieces += text[done : starts[place]], lines[place]
            done, sizes[place] = starts[place + 1], len(lines[place])
        self.segment = Segment(b"".join([*pieces, text[done:]]))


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
        templates, declared, lines = self._templates, self.declared, {}
        for place, subject, identity, same_but_for_pods in changes:
            samples = () if subject is None else declared.samples(subject)
            if same_but_for_pods is not None and declared.samples(same_but_for_pods) == samples:
                continue
            text = ""
            for values, value in samples:
                text += (templates.get(values) or self._template(values)).format(_number(value), *identity)
            lines[place] = text.encode()
        if lines:
            self.chunks[number].replace(lines)


class _Change(NamedTuple, Generic[S]):
    place: int  # Within its chunk.
    subject: S | None  # None if it has gone.
    identity: Sequence[str]
    same_but_for_pods: S | None  # The subject as it was, if only its pods have changed.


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
            by_chunk[number].append(_Change(place, None, (), None))
        for key in [key for key, subject in subjects.items() if written.get(key) is not subject]:
            subject, old = subjects[key], written.get(key)
            written[key] = subject
            if old is None:
                self._slots[key] = self._vacant.pop() if self._vacant else len(self._slots)
            if old != subject:
                number, place = divmod(self._slots[key], _SUBJECTS_PER_CHUNK)
                identity = [_escape(value) for value in self._identify(subject)]
                same_but_for_pods = old if self._only_pods_changed(subject, old) else None
                by_chunk[number].append(_Change(place, subject, identity, same_but_for_pods))
                yield
        for number, changes in list(by_chunk.items()):
            deep = [change for change in changes if change.same_but_for_pods is None]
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
