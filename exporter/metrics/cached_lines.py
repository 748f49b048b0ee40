"""Families with many subjects as cached text, so that a scrape costs in proportion to what changed.

prometheus-client would take a second over 5,000 nodes. These lines are the same bytes as it would write.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic

from prometheus_client import generate_latest
from prometheus_client.utils import floatToGoString

from exporter.metrics.collector import DeclaredCollector
from exporter.metrics.declarations import Declaration, S
from exporter.metrics.segments import Segment

_SUBJECTS_PER_CHUNK = 500
_MAX_TEMPLATES = 256

_number = lru_cache(maxsize=8192)(floatToGoString)


def _escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


class _Family(Generic[S]):
    def __init__(self, declared: Declaration[S], labels: tuple[str, ...]) -> None:
        self.declared = declared
        self._labels = labels
        self._header = generate_latest(DeclaredCollector([declared], {}))
        self._lines: dict[Hashable, bytes] = {}
        self._changed = False
        self.segment = Segment(self._header)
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

    def write(self, key: Hashable, subject: S, identity: Sequence[str]) -> None:
        text = ""
        for values, value in self.declared.samples(subject):
            text += (self._templates.get(values) or self._template(values)).format(_number(value), *identity)
        lines = text.encode()
        if self._lines.get(key) != lines:
            self._lines[key] = lines
            self._changed = True

    def remove(self, key: Hashable) -> None:
        del self._lines[key]
        self._changed = True

    def compress(self) -> Iterator[None]:
        if self._changed:
            segment, lines = Segment(self._header), list(self._lines.values())
            for start in range(0, len(lines), _SUBJECTS_PER_CHUNK):
                segment.add(b"".join(lines[start : start + _SUBJECTS_PER_CHUNK]))
                yield
            self.segment, self._changed = segment, False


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
        self._pod_families = [family for family in self._families if family.declared.reads_pods]
        self._identify = identify
        self._only_pods_changed = only_pods_changed
        self._written: dict[Hashable, S] = {}

    def update(self, subjects: Mapping[Any, S]) -> Iterator[None]:
        """Bring the lines up to date, yielding after each short step."""
        written = self._written
        for key in written.keys() - subjects.keys():
            del written[key]
            for family in self._families:
                family.remove(key)
        changed = [key for key, subject in subjects.items() if written.get(key) is not subject]
        for key in changed:
            subject, old = subjects[key], written.get(key)
            if old != subject:
                identity = [_escape(value) for value in self._identify(subject)]
                for family in self._pod_families if self._only_pods_changed(subject, old) else self._families:
                    family.write(key, subject, identity)
                yield
            written[key] = subject
        for family in self._families:
            yield from family.compress()

    def segments(self) -> list[Segment]:
        return [family.segment for family in self._families]
