"""Reading the schema's messages, and the fields that many kinds share."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from exporter.accounting.pods import Resources
from exporter.accounting.quantity import Amounts, parse_milli
from exporter.api import schema_pb2 as pb
from exporter.api.failures import WireError
from exporter.memo import Memo

M = TypeVar("M", bound=Message)


def parse(message: type[M], data: bytes | memoryview) -> M:
    try:
        return message.FromString(data)  # type: ignore[arg-type]  # Any buffer will do.
    except DecodeError:
        raise WireError(f"the answer holds a malformed {message.__name__}") from None


def text(value: str | bytes) -> str:
    """The server stores free text that is not UTF-8, and protobuf hands such a string over as bytes."""
    return value if isinstance(value, str) else value.decode(errors="replace")


def key_of(meta: pb.Meta | pb.PodMeta) -> str:
    """`namespace/name`, or the name alone for a kind that has no namespace."""
    namespace = meta.namespace
    return f"{namespace}/{meta.name}" if namespace else text(meta.name)


def labels_of(entries: Iterable[pb.Label]) -> dict[str, str]:
    return {sys.intern(text(label.key)): sys.intern(text(label.value)) for label in entries}


def milli(quantity: pb.Quantity) -> int:
    try:
        return parse_milli(text(quantity.text))
    except ValueError:
        return 0  # Only a status can hold a negative amount, and there it never is the largest.


def _amount(data: bytes) -> tuple[str, int]:
    amount = parse(pb.Amount, data)
    return sys.intern(text(amount.key)), milli(amount.value)


_amounts = Memo(_amount, max_bytes=2**21)


def amounts(entries: Sequence[bytes]) -> Amounts:
    """A resource list, in thousandths. Slicing a repeated field is quicker than iterating over it."""
    return dict(map(_amounts.__getitem__, entries[:]))


def _requirements(data: bytes) -> Resources:
    block = parse(pb.Requirements, data)
    return Resources(amounts(block.requests), amounts(block.limits))


requirements = Memo(_requirements, max_bytes=2**21)
