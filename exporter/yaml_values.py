"""YAML as plain values, with every scalar left as text and with bounds on nesting and aliases.

The reader of a value knows its type, so `status: True`, `name: 007` and `cpu: 1e3` keep their meaning.
"""

from collections.abc import Iterator
from typing import Any, BinaryIO

import yaml
from yaml import events

MAX_DEPTH = 100
MAX_EXPANSION = 100  # Values that aliases may stand for, per value that is written out.
_FREE_EXPANSION = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")


class YamlError(ValueError):
    """Names a line but never quotes it, as it may hold a secret."""


class YamlReader:
    """Pulls values off a stream, so that a caller can take a long list one item at a time."""

    def __init__(self, stream: BinaryIO) -> None:
        self._parser = yaml.CSafeLoader(stream)
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # The value, its size and its height.
        self._written = 0
        self._expanded = 0
        self._deepest = 0

    def next(self) -> Any:
        try:
            return self._parser.get_event()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else "?"
            raise YamlError(f"line {line}: {error.problem} {error.context or ''}".strip()) from None
        except yaml.YAMLError as error:
            raise YamlError(f"not text: {getattr(error, 'reason', 'unreadable')}") from None

    def documents(self) -> Iterator[Any]:
        """The first event of each document's content. The caller must consume that content."""
        while (event := self.next()) is not None:
            if type(event) is events.DocumentStartEvent:
                self._anchors.clear()
                yield self.next()

    def children(self) -> Iterator[Any]:
        """The first event of each child of the list or mapping that has just started."""
        while not isinstance(event := self.next(), events.CollectionEndEvent):
            yield event

    def value(self, event: Any, depth: int = 0) -> Any:
        kind = type(event)
        if kind is events.AliasEvent:
            return self._alias(event, depth)
        self._written += 1
        if event.anchor is not None:
            return self._anchored(event, depth)
        if kind is events.ScalarEvent:
            return None if event.implicit[0] and event.value in _NULLS else event.value
        self._reach(event, depth)
        if kind is events.SequenceStartEvent:
            return [self.value(child, depth + 1) for child in self.children()]
        return self._mapping(depth + 1)

    def key(self, event: Any, depth: int = 0) -> str:
        key = self.value(event, depth)
        if isinstance(key, list | dict):
            raise _error(event, "a key must be text")
        return key or ""

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self.children():
            key, value = self.key(event, depth), self.value(self.next(), depth)
            if key == "<<":
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise _error(event, "only mappings can be merged")
                    inherited = base | inherited
            elif key in mapping:
                raise _error(event, f"the key {key[:60]!r} is given twice")
            else:
                mapping[key] = value
        return inherited | mapping if inherited else mapping

    def _reach(self, event: Any, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise _error(event, f"nested more than {MAX_DEPTH} levels deep")

    def _anchored(self, event: Any, depth: int) -> Any:
        anchor, event.anchor = event.anchor, None
        size, deepest, self._deepest = self._written + self._expanded, self._deepest, depth
        value = self.value(event, depth)
        self._anchors[anchor] = value, self._written + self._expanded - size, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise _error(event, "an alias has no finished anchor before it")
        value, size, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._expanded += size
        if self._expanded > _FREE_EXPANSION + MAX_EXPANSION * self._written:
            raise _error(event, f"aliases expand the file more than {MAX_EXPANSION} times")
        return value


def _error(event: Any, problem: str) -> YamlError:
    return YamlError(f"line {event.start_mark.line + 1}: {problem}")
