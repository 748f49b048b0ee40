"""Finding the objects in a saved file: JSON or YAML, single or in lists, one document or many."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from yaml import events

from exporter.api.kinds import KINDS
from exporter.saved.text import SavedText
from exporter.yaml_values import YamlError, YamlReader

_SEPARATOR = re.compile(rb"\n---(?=\s|$)")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*("|\}|$)|\])')
_FIRST_CONTENT = re.compile(r"^(?!\s*(#|---|%|$)).+", re.MULTILINE)
_YAML_KEY = re.compile(r"""[\s{-]*["']?[a-z]\w*["']?:""")
_DATA_LINE = re.compile(r"^(\{|\[$|apiVersion:|kind:)", re.MULTILINE)
_LISTS = {"List", *(f"{kind.name}List" for kind in KINDS)}
_ESSENTIAL = ["List", *(kind.name + ending for kind in KINDS if kind.required for ending in ("", "List"))]


class NotAnObjectError(ValueError):
    """It is sound JSON or YAML, but not of Kubernetes."""


class Found(NamedTuple):
    group: str | None  # None if it has no `apiVersion`.
    kind: str
    name: str  # With its namespace, if it has one.
    raw: msgspec.Raw  # The object as JSON.
    flaw: str = ""  # Why a list of this kind cannot be used, in place of its objects.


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
    source = SavedText(stream)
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
        try:
            yield from _yaml_objects(YamlReader(source))  # type: ignore[arg-type]  # It only calls `read`.
        except (YamlError, NotAnObjectError):
            _refuse_preamble(source.first)
            raise


def _refuse_preamble(text: str) -> None:
    """A log line or a Markdown fence makes the parser stumble only further down."""
    first = _FIRST_CONTENT.search(text)
    if first is None or not _DATA_LINE.search(text, first.end()):
        return
    if not _YAML_KEY.match(first[0]) or text[first.end() :].lstrip().startswith("{"):
        line = text.count("\n", 0, first.start()) + 1
        raise ValueError(f"line {line} is neither JSON nor YAML; remove what stands around the data")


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
    try:
        head = _head(raw)
    except msgspec.ValidationError as error:
        raise NotAnObjectError(str(error)) from None
    kind, meta = head.kind or implied[1], head.metadata or _Meta()
    group = head.api_version.rpartition("/")[0] if head.api_version else implied[0] or None
    name = "/".join(str(part) for part in (meta.namespace, meta.name) if part)
    if not kind:
        if head.items and head.api_version:  # kubectl writes a list's kind last.
            raise ValueError("the list has no kind; is the file cut short?")
        what = "the list" if head.items else f"object {name!r}" if name else "a document"
        raise NotAnObjectError(f"{what} has no kind, such as `kind: Node`")
    if kind == "Status":
        raise ValueError(f"it holds an error from the API server: {str(head.message)[:200]}")
    if kind not in _ESSENTIAL and not group:
        for meant in _ESSENTIAL:
            if meant.lower() == _letters(kind):
                raise ValueError(f"{name or 'an object'} has the kind {kind!r}; did you mean {meant}?")
    if kind not in _LISTS:
        yield Found(group, kind, name, raw)
    elif meta.next or not head.items:
        flaw = "is only one page of a longer list" if meta.next else "has no items; is the file cut short?"
        if kind in _ESSENTIAL:
            raise ValueError(f"the {kind} {flaw}")
        yield Found(group, kind.removesuffix("List"), "list", raw, f"it {flaw}")
    else:
        for item in _elements(head.items) or ():
            yield from _objects(item, (group or "", kind.removesuffix("List")))


def _yaml_objects(reader: YamlReader) -> Iterator[Found]:
    for event in reader.documents():
        if type(event) is events.MappingStartEvent:
            yield from _yaml_mapping(reader)
        elif (value := reader.value(event)) is not None:
            if isinstance(value, str):
                raise NotAnObjectError("it is not JSON or YAML objects; save it with kubectl's -o json")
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
