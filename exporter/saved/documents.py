"""Finding the objects in a saved file: JSON or YAML, single or in lists, one document or many."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from yaml import events

from exporter.api.kinds import KINDS
from exporter.yaml_values import YamlReader

MAX_BYTES = 6 * 2**30  # kubectl prints about 2 GiB for 150,000 pods, and 4 GiB with their managed fields.
_CHUNK = 2**20
_SEPARATOR = re.compile(rb"\n---(?=\s|$)")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*("|\}|$)|\])')


class Found(NamedTuple):
    group: str | None  # None if it has no `apiVersion`.
    kind: str
    name: str  # With its namespace, if it has one.
    raw: msgspec.Raw  # The object as JSON.


class _Meta(msgspec.Struct):
    name: Any = None
    namespace: Any = None
    next: Any = msgspec.field(default=None, name="continue")


class _Head(msgspec.Struct, rename="camel"):
    kind: str | None = None
    api_version: str | None = None
    metadata: _Meta | None = None
    items: msgspec.Raw = msgspec.Raw()
    message: Any = None


_head = msgspec.json.Decoder(_Head).decode
_documents = msgspec.json.Decoder(msgspec.Raw).decode_lines
_elements = msgspec.json.Decoder(list[msgspec.Raw] | None).decode


def find_objects(stream: io.BufferedReader) -> Iterator[Found]:
    """Raises ValueError, or one of msgspec's errors, for a file that is malformed."""
    text = io.TextIOWrapper(stream, encoding=json.detect_encoding(stream.peek(4)))
    source = _Utf8(text)
    if not source.first.strip():
        raise ValueError("it is empty")
    if _JSON_START.match(source.first):
        data = bytearray()
        while chunk := source.read():
            data += chunk
        for document in _json_documents(data):
            for raw in _elements(document) or () if _is_array(document) else [document]:
                yield from _objects(raw)
    else:
        yield from _yaml_objects(YamlReader(source))  # type: ignore[arg-type]  # It only calls `read`.


class _Utf8:
    """The text as UTF-8, up to the size limit."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text
        self.first = self._next = text.read(_CHUNK)
        self._size = 0

    def read(self, _size: int = -1) -> bytes:
        # Files that were joined end to end each bring their own byte order mark.
        chunk, self._next = self._next.replace("\ufeff", "").encode(), self._text.read(_CHUNK)
        self._size += len(chunk)
        if self._size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES / 2**30:g} GiB")
        return chunk


def _is_array(document: msgspec.Raw) -> bool:
    return memoryview(document)[0] == ord("[")


def _json_documents(data: bytearray) -> Iterator[msgspec.Raw]:
    """Documents may follow one another directly, or with YAML's `---` between them."""
    start = 0
    for end, following in [*(mark.span() for mark in _SEPARATOR.finditer(data)), (len(data), 0)]:
        try:
            yield from _documents(memoryview(data)[start:end])
        except msgspec.DecodeError as error:
            problem, _, offset = str(error).removesuffix(")").partition(" (byte ")
            if not offset.isdigit():
                raise ValueError("the JSON is cut short") from None
            line = data.count(b"\n", 0, start + int(offset)) + 1
            raise ValueError(f"line {line}: {problem}") from None
        start = following


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text).casefold()))


def _objects(raw: msgspec.Raw, implied: tuple[str, str] = ("", "")) -> Iterator[Found]:
    """The items of a typed list have the group and kind that it implies."""
    head = _head(raw)
    kind, meta = head.kind or implied[1], head.metadata or _Meta()
    group = head.api_version.rpartition("/")[0] if head.api_version else implied[0] or None
    name = "/".join(str(part) for part in (meta.namespace, meta.name) if part)
    if not kind:
        what = "the list" if head.items else f"object {name!r}" if name else "a document"
        raise ValueError(f"{what} has no kind; is the file cut short?")
    if kind == "Status":
        raise ValueError(f"it holds an error from the API server: {str(head.message)[:200]}")
    known = _known_names()
    if kind not in known and not group:
        for meant in known:
            if meant.lower() == _letters(kind):
                raise ValueError(f"{name or 'an object'} has the kind {kind!r}; did you mean {meant}?")
    if kind.endswith("List") and kind in known:
        if meta.next:
            raise ValueError(f"the {kind} is only one page of a longer list")
        if not head.items:
            raise ValueError(f"the {kind} has no items; is the file cut short?")
        for item in _elements(head.items) or ():
            yield from _objects(item, (group or "", kind.removesuffix("List")))
    else:
        yield Found(group, kind, name, raw)


def _known_names() -> list[str]:
    return ["List", *(kind.name + ending for kind in KINDS for ending in ("", "List"))]


def _yaml_objects(reader: YamlReader) -> Iterator[Found]:
    for event in reader.documents():
        if type(event) is events.MappingStartEvent:
            yield from _yaml_mapping(reader)
        elif (value := reader.value(event)) is not None:
            if isinstance(value, str):
                raise ValueError("it is not JSON or YAML objects; save it with kubectl's -o json")
            for item in value:
                yield from _objects(_as_json(item))


def _yaml_mapping(reader: YamlReader) -> Iterator[Found]:
    """The items of a List are passed on as they are read. kubectl writes the list's kind after them."""
    document: dict[str, Any] = {}
    for event in reader.children():
        key, first = reader.key(event), reader.next()
        if key in document:
            if key != "apiVersion":
                raise ValueError(f"line {event.start_mark.line + 1}: the key {key[:60]!r} is given twice")
            yield from _yaml_document(document)  # One output was appended to another, with no `---`.
            document = {}
        if key == "items" and type(first) is events.SequenceStartEvent:
            document[key] = []
            for child in reader.children():
                item = reader.value(child, 2)
                if isinstance(item, dict) and item.get("kind"):
                    yield from _objects(_as_json(item))
                else:
                    document[key].append(_as_json(item))
        else:
            document[key] = reader.value(first, 1)
    yield from _yaml_document(document)


def _yaml_document(document: dict[str, Any]) -> Iterator[Found]:
    kind = str(document.get("kind"))
    if "items" in document and "List".startswith(kind) and kind != "List":
        raise ValueError("the list's kind is cut short")
    return _objects(_as_json(document))


def _as_json(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
