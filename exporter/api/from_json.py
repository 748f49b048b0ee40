"""JSON objects to the messages of the wire schema, so that files and clusters share one decoder.

The shapes that are accepted are derived from the schema, and whatever it does not name is skipped.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any, TypedDict

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from exporter.accounting.quantity import parse_milli
from exporter.api import schema_pb2 as pb

_SCALARS: dict[int, type] = {
    FieldDescriptor.CPPTYPE_STRING: str,
    FieldDescriptor.CPPTYPE_BOOL: bool,
    FieldDescriptor.CPPTYPE_DOUBLE: float,
    FieldDescriptor.CPPTYPE_FLOAT: float,
}  # The rest are integers.


def to_message(message: type[Any], raw: msgspec.Raw) -> Any:
    """Raises ValueError, which names the field."""
    try:
        return message(**_decoder(message.DESCRIPTOR).decode(raw))
    except msgspec.ValidationError as error:
        raise _with_path_first(error) from None


@cache
def _decoder(message: Descriptor) -> msgspec.json.Decoder[Any]:
    # Not strict, since scalars from YAML are all text.
    return msgspec.json.Decoder(_message_type(message), dec_hook=_apply, strict=False)


def convert(json_type: Any, value: Any) -> Any:
    """A plain JSON value as that type. Raises ValueError, which names the field."""
    try:
        return msgspec.convert(value, json_type, dec_hook=_apply, strict=False)
    except msgspec.ValidationError as error:
        raise _with_path_first(error) from None


def _with_path_first(error: msgspec.ValidationError) -> ValueError:
    problem, _, path = str(error).rpartition(" - at `$.")
    return ValueError(f"{path.rstrip('`')}: {problem}" if problem else str(error))


def _converted(base: type, function: Callable[[Any], Any]) -> type:
    """A type that msgspec does not know, and so hands to `_apply` with the plain JSON value."""
    return type("Converted", (base,), {"convert": staticmethod(function)})


def _apply(converted: Any, value: Any) -> Any:
    return converted(converted.convert(value))


def _option(descriptor: Descriptor | FieldDescriptor, option: Any) -> Any:
    return descriptor.GetOptions().Extensions[option]


@cache
def _message_type(message: Descriptor) -> Any:
    """A type for msgspec whose values the message's constructor takes."""
    if special := _SPECIAL_FORMS.get(message.full_name):
        return _converted(dict, special)
    inline = [field for field in message.fields if _option(field, pb.inline)]
    fields = {field.name: _field_type(field) | None for field in message.fields if field not in inline}
    plain = TypedDict(message.name, fields, total=False)  # type: ignore[misc]
    if not inline:
        return plain
    parts = {field.name: _field_type(field) for field in inline}
    return _converted(
        dict,
        lambda value: convert(plain, value) | {name: convert(part, value) for name, part in parts.items()},
    )


def _field_type(field: FieldDescriptor) -> Any:
    held_name = _option(field, pb.holds)
    held = pb.DESCRIPTOR.pool.FindMessageTypeByName(f"headroom.{held_name}") if held_name else None
    if held is pb.Amount.DESCRIPTOR:
        return _converted(list, _amounts)
    message = held or field.message_type
    if message is None:
        one = bytes if field.type == FieldDescriptor.TYPE_BYTES else _SCALARS.get(field.cpp_type, int)
    elif message.GetOptions().map_entry:
        return dict[str, _field_type(message.fields_by_name["value"])]  # type: ignore[misc]
    elif _option(message, pb.entry):
        value = message.fields_by_name.get("value")
        return _converted(list, partial(_entries, value and _field_type(value), held))
    elif held:
        one = _converted(bytes, lambda value: _encode(held, convert(_message_type(held), value)))
    else:
        one = _message_type(message)
    return list[one] if field.is_repeated else one  # type: ignore[valid-type]


def _encode(message: Descriptor, fields: dict[str, Any]) -> bytes:
    return GetMessageClass(message)(**fields).SerializeToString()


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected {what}")
    return value


def _entries(value_type: Any, held: Descriptor | None, mapping: Any) -> list[Any]:
    entries = []
    for key, value in _mapping(mapping, "a mapping").items():
        if value_type is None or value is None:
            entries.append({"key": key})
        else:
            entries.append(
                {"key": key, "value": str(value) if value_type is str else convert(value_type, value)}
            )
    return [_encode(held, entry) for entry in entries] if held else entries


def _quantity(value: Any) -> dict[str, str]:
    text = "0" if value is None else str(value).strip()
    parse_milli(text)
    return {"text": text}


@lru_cache(maxsize=4096)
def encode_amount(name: str, quantity: str | None) -> bytes:
    try:
        return pb.Amount(key=name, value=_quantity(quantity)).SerializeToString()
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _amounts(value: Any) -> list[bytes]:
    pairs = _mapping(value, "resource names with quantities").items()
    return [encode_amount(name, None if quantity is None else str(quantity)) for name, quantity in pairs]


def _requirements(value: Any) -> dict[str, list[bytes]]:
    block = _mapping(value, "requests and limits")
    if unknown := block.keys() - {"requests", "limits", "claims"}:
        raise ValueError(f"expected requests and limits, not {min(unknown)[:40]!r}")
    lists = {}
    for part in ("requests", "limits"):
        try:
            lists[part] = _amounts(block.get(part) or {})
        except ValueError as error:
            raise ValueError(f"{part}.{error}") from None
    return lists


def _int_or_string(value: Any) -> dict[str, Any]:
    """YAML's scalars reach here as text, so a string of digits is a number."""
    text = str(value)
    return {"intVal": int(text)} if text.isdecimal() else {"type": 1, "strVal": text}


def _time(value: Any) -> dict[str, int]:
    moment = msgspec.convert(value, datetime)
    if moment.tzinfo is None:
        raise ValueError("a time needs its zone, as in 2026-01-31T12:00:00Z")
    return {"seconds": int(moment.timestamp())}


_SPECIAL_FORMS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "headroom.Quantity": _quantity,
    "headroom.Requirements": _requirements,
    "headroom.IntOrString": _int_or_string,
    "headroom.Time": _time,
    "headroom.Present": lambda _: {},
}
