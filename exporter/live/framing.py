"""Cutting the API server's byte streams into whole messages as they arrive."""

from contextlib import suppress
from functools import cache
from typing import Any, Generic

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message_factory import GetMessageClass

from exporter.api import schema_pb2 as pb
from exporter.api.failures import WireError
from exporter.api.messages import M, parse

MAGIC = b"k8s\0"
MAX_FRAME = 32 * 2**20  # etcd stores objects of up to 1.5 MiB by default.
_LENGTH_DELIMITED = 2
_PAYLOAD_TAG = 2 << 3 | _LENGTH_DELIMITED


def _check_start(body: bytes | bytearray) -> None:
    if not body.startswith(MAGIC):
        raise WireError("the answer is not Kubernetes protobuf")


def _check_kind(envelope: pb.Envelope, kind: str) -> None:
    if envelope.type.kind != kind:
        raise WireError(f"expected a {kind} but got {envelope.type.kind[:40]!r}")


def _check_size(size: int) -> None:
    if size > MAX_FRAME:
        raise WireError(f"a frame of {size} bytes is over the limit of {MAX_FRAME // 2**20} MiB")


def unwrap(message: type[M], body: bytes) -> M:
    """The object in a whole body."""
    _check_start(body)
    envelope = parse(pb.Envelope, body[len(MAGIC) :])
    _check_kind(envelope, message.__name__)
    return parse(message, envelope.payload)


def _field(buffer: bytearray, at: int) -> tuple[int, int]:
    """Where the content of the field at `at` starts and ends. IndexError if its header is not all here."""
    if buffer[at] & 0x87 != _LENGTH_DELIMITED:
        raise WireError("the list is malformed")
    size = shift = 0
    while shift < 64:
        at += 1
        byte = buffer[at]
        size |= (byte & 0x7F) << shift
        if byte < 0x80:
            return at + 1, at + 1 + size
        shift += 7
    raise WireError("the list holds a malformed length")


@cache
def _list_of(item: Any) -> type[Any]:
    """Given an item's descriptor. Every list has its metadata in field 1 and its items in field 2."""
    field = FieldDescriptorProto
    file = FileDescriptorProto(
        name=f"{item.full_name}List", package=item.file.package, dependency=[item.file.name]
    )
    fields = file.message_type.add(name=f"{item.name}List").field
    fields.add(name="metadata", number=1, type=field.TYPE_BYTES)
    fields.add(name="items", number=2, label=field.LABEL_REPEATED, type_name=f".{item.full_name}")
    (described,) = item.file.pool.AddSerializedFile(file.SerializeToString()).message_types_by_name.values()
    return GetMessageClass(described)


class ListCutter(Generic[M]):
    """Cuts a list body between its items. Parsing those of a chunk at once saves 2 µs on each."""

    def __init__(self, message: type[M]) -> None:
        self.metadata = pb.ListMeta()
        self._list = _list_of(message.DESCRIPTOR)
        self._buffer = bytearray()
        self._left: int | None = None  # Bytes of the payload not yet given out; None before it starts.
        self.received = 0

    @property
    def left(self) -> int:
        """How many bytes are known to be still to come."""
        return self._left or 0

    def feed(self, chunk: bytes) -> list[M]:
        """The items that this chunk completes, without their unknown fields."""
        if self._left == 0:
            return []  # The envelope ends with two fields that are of no use.
        buffer = self._buffer
        buffer += chunk
        self.received += len(chunk)
        end = self._end_of_whole_fields()
        if not end:
            return []
        piece = parse(self._list, memoryview(buffer)[:end])
        piece.DiscardUnknownFields()
        if piece.HasField("metadata"):
            self.metadata = parse(pb.ListMeta, piece.metadata)
        self._buffer = buffer[end:]
        self._left = self.left - end
        return list(piece.items[:])

    def _end_of_whole_fields(self) -> int:
        buffer, at = self._buffer, 0
        with suppress(IndexError):  # The rest of a header is in the next chunk.
            if self._left is None:
                self._left = self._open()
            while at < self._left:
                start, end = _field(buffer, at)
                if end > self._left:
                    raise WireError("an item runs past the end of its list")
                if end > len(buffer):
                    _check_size(end - start)
                    break
                at = end
        return at

    def _open(self) -> int:
        """Consume the envelope up to its payload, and return the payload's size."""
        buffer = self._buffer
        if len(buffer) >= len(MAGIC):
            _check_start(buffer)
        start, type_end = _field(buffer, len(MAGIC))
        _check_size(type_end - start)
        start, end = _field(buffer, type_end)
        _check_kind(parse(pb.Envelope, bytes(buffer[len(MAGIC) : type_end])), self._list.__name__)
        if buffer[type_end] != _PAYLOAD_TAG:
            raise WireError("the list has no payload")
        del buffer[:start]
        return end - start

    def finish(self) -> None:
        if self._left != 0:
            raise WireError("the list was cut short")


class WatchCutter:
    """Cuts a watch body into events, each of which follows its length in four bytes."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> list[pb.WatchEvent]:
        buffer = self._buffer
        buffer += chunk
        events = []
        at = 0
        while len(buffer) - at >= 4:
            size = int.from_bytes(buffer[at : at + 4])
            _check_size(size)
            if at + 4 + size > len(buffer):
                break
            events.append(parse(pb.WatchEvent, bytes(buffer[at + 4 : at + 4 + size])))
            at += 4 + size
        del buffer[:at]
        return events

    def finish(self) -> None:
        if self._buffer:
            raise WireError("a watch event was cut short")
