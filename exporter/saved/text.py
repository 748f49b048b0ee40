"""A saved file's text, as UTF-8 and without the logs that `kubectl cluster-info dump` puts in it."""

import io
import json
import re

MAX_BYTES = 6 * 2**30  # kubectl prints about 2 GiB for 150,000 pods, and 4 GiB with their managed fields.
_CHUNK = 2**20
_LOGS_START = re.compile(r"==== START (logs for [^\n]* ====)$", re.MULTILINE)
_ARCHIVE = re.compile(rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|\x28\xb5\x2f\xfd|BZh\d1AY|.{257}ustar", re.DOTALL)


class SavedText:
    def __init__(self, stream: io.BufferedReader) -> None:
        head = stream.peek(512)
        if _ARCHIVE.match(head):
            raise ValueError("it is an archive or is compressed; unpack it and give the file or the folder")
        # Logs may hold any bytes. Outside them, those that are not text fail when they are encoded.
        self._text = io.TextIOWrapper(stream, encoding=json.detect_encoding(head), errors="surrogateescape")
        self._logs_end = ""  # The mark that closes the logs which are being passed over.
        self._size = 0
        self.first = self._next = self._chunk()

    def read(self, _size: int = -1) -> bytes:
        chunk, self._next = self._next, self._chunk()
        return chunk.encode()

    def _chunk(self) -> str:
        chunk = self._text.read(_CHUNK) + self._text.readline(_CHUNK)
        self._size += len(chunk)
        if self._size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES / 2**30:g} GiB")
        if not chunk:
            if self._logs_end:
                raise ValueError("it is cut short among the logs of a pod")
            return ""
        # Files that were joined end to end each bring their own byte order mark.
        return self._without_logs(chunk.replace("\ufeff", "")) or " "

    def _without_logs(self, chunk: str) -> str:
        """Their lines are left blank, so that an error still names the right one."""
        kept, at = [], 0
        while True:
            if self._logs_end:
                end = chunk.find(self._logs_end, at)
                kept.append("\n" * chunk.count("\n", at, len(chunk) if end < 0 else end))
                if end < 0:
                    return "".join(kept)
                at, self._logs_end = end + len(self._logs_end), ""
            start = _LOGS_START.search(chunk, at)
            while start and start.start() and chunk[start.start() - 1] != "\n":  # Quoted in some value.
                start = _LOGS_START.search(chunk, start.end())
            if start is None:
                return "".join([*kept, chunk[at:]])
            kept.append(chunk[at : start.start()])
            at, self._logs_end = start.end(), f"==== END {start[1]}"
