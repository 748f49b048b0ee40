"""A gzip body made of parts that are compressed apart, so that an unchanged part is compressed once."""

import struct
from collections.abc import Iterable

from isal import isal_zlib

_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_BLOCK = b"\x03\x00"


class Segment:
    __slots__ = ("checksum", "deflated", "size")

    def __init__(self, text: bytes) -> None:
        deflate = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS)
        self.deflated = deflate.compress(text) + deflate.flush(isal_zlib.Z_SYNC_FLUSH)
        self.checksum = isal_zlib.crc32(text)
        self.size = len(text)

    def text(self) -> bytes:
        return isal_zlib.decompress(self.deflated + _LAST_BLOCK, -isal_zlib.MAX_WBITS, self.size or 1)


def gzip_of(segments: Iterable[Segment]) -> bytes:
    """One gzip member, since not every client reads on into a second."""
    parts, checksum, size = [_HEADER], 0, 0
    for segment in segments:
        parts.append(segment.deflated)
        checksum = isal_zlib.crc32_combine(checksum, segment.checksum, segment.size)
        size += segment.size
    return b"".join([*parts, _LAST_BLOCK, struct.pack("<II", checksum, size % 2**32)])
