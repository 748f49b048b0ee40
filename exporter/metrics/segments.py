"""A gzip body made of parts that are compressed apart, so that an unchanged part is compressed once."""

import struct
from collections.abc import Iterable

from isal import isal_zlib

_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_BLOCK = b"\x03\x00"


class Segment:
    def __init__(self, text: bytes) -> None:
        self.deflated: list[bytes] = []
        self.checksum = 0
        self.size = 0
        self.add(text)

    def add(self, text: bytes) -> None:
        deflate = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS)
        self.deflated += [deflate.compress(text), deflate.flush(isal_zlib.Z_SYNC_FLUSH)]
        self.checksum = isal_zlib.crc32(text, self.checksum)
        self.size += len(text)


def gzip_of(segments: Iterable[Segment]) -> bytes:
    """One gzip member, since not every client reads on into a second."""
    parts, checksum, size = [_HEADER], 0, 0
    for segment in segments:
        parts += segment.deflated
        checksum = isal_zlib.crc32_combine(checksum, segment.checksum, segment.size)
        size += segment.size
    return b"".join([*parts, _LAST_BLOCK, struct.pack("<II", checksum, size % 2**32)])
