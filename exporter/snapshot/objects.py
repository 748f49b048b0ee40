"""JSON-shaped objects to the messages of the wire schema, so that files and clusters share one decoder.

The shapes that are accepted are derived from the schema, and whatever it does not name is skipped.
"""

from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypedDict

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor

from exporter.accounting.quantity import parse_milli
from exporter.kube import schema_pb2 as pb


class _Amounts(list[bytes]):
    """`{"cpu": "1"}`, as encoded Amount entries."""


class _Requirements(bytes):
    """`{"requests": …, "limits": …}`, encoded."""


class _Labels(list[dict[str, str]]):
    pass


class _Keys(list[dict[str, str]]):
    pass


class _Time(dict[str, int]):
    pass


class _Present(dict[str, int]):
    pass


_SPECIAL = {"Time": _Time, "Present": _Present, "Label": _Labels, "Key": _Keys}
_SCALARS = {
    FieldDescriptor.TYPE_STRING: str,
    FieldDescriptor.TYPE_BOOL: bool,
    FieldDescriptor.TYPE_INT32: int,
    FieldDescriptor.TYPE_INT64: int,
}


def _field_type(field: FieldDescriptor) -> Any:
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _Amounts if field.is_repeated else _Requirements
    if field.message_type is None:
        return _SCALARS[field.type]
    one = _SPECIAL.get(field.message_type.name) or _shape(field.message_type)
    return list[one] if field.is_repeated and one not in (_Labels, _Keys) else one  # type: ignore[valid-type]


@cache
def _shape(message: Descriptor) -> Any:
    fields = {field.name: _field_type(field) | None for field in message.fields}
    return TypedDict(message.name, fields, total=False)  # type: ignore[operator]


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected {what}")
    return value


@lru_cache(maxsize=4096)
def encode_amount(name: str, quantity: str) -> bytes:
    try:
        parse_milli(quantity)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return pb.Amount(name=name, quantity={"text": quantity}).SerializeToString()


def _amounts(value: Any, prefix: str = "") -> _Amounts:
    try:
        pairs = _mapping(value, "resource names with quantities").items()
        return _Amounts(
            [encode_amount(name, "0" if own is None else str(own).strip()) for name, own in pairs]
        )
    except ValueError as error:
        raise ValueError(f"{prefix}{error}") from None


def _convert(kind: type, value: Any) -> Any:
    if kind is _Amounts:
        return _amounts(value)
    if kind is _Requirements:
        block = _mapping(value, "requests and limits")
        if unknown := block.keys() - {"requests", "limits", "claims"}:
            raise ValueError(f"expected requests and limits, not {min(unknown)[:40]!r}")
        lists = {part: _amounts(block.get(part) or {}, f"{part}.") for part in ("requests", "limits")}
        return _Requirements(pb.Requirements(**lists).SerializeToString())
    if kind is _Labels:
        pairs = _mapping(value, "labels").items()
        return _Labels({"key": key, "value": "" if own is None else str(own)} for key, own in pairs)
    if kind is _Keys:
        return _Keys({"key": key} for key in _mapping(value, "annotations"))
    if kind is _Time:
        moment = msgspec.convert(value, datetime)
        if moment.tzinfo is None:
            raise ValueError("a time needs its zone, as in 2026-01-31T12:00:00Z")
        return _Time(seconds=int(moment.timestamp()))
    return _Present()


@cache
def _decoder(message: Descriptor) -> msgspec.json.Decoder[Any]:
    # Not strict, since scalars from YAML are all text.
    return msgspec.json.Decoder(_shape(message), dec_hook=_convert, strict=False)


def to_message(message: type[Any], raw: msgspec.Raw) -> Any:
    """Raises ValueError, which names the field."""
    try:
        return message(**_decoder(message.DESCRIPTOR).decode(raw))
    except msgspec.ValidationError as error:
        problem, _, path = str(error).rpartition(" - at `$.")
        raise ValueError(f"{path.rstrip('`')}: {problem}" if problem else str(error)) from None
