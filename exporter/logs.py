"""Log lines as logfmt or JSON. Fields go in `extra`."""

import json
import logging
import os
import queue
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

_STDERR = 2
_MAX_WAITING = 1000
_LAST_WORDS_SECONDS = 0.5
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_BARE = re.compile(r"[\w./:+\[\]-]+", re.ASCII)


class _Formatter(logging.Formatter):
    def __init__(self, style: str) -> None:
        super().__init__()
        self._json = style == "json"

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower().replace("warning", "warn"),
            "msg": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _BUILT_IN},
        }
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        # JSON quoting keeps newlines and escape codes from the cluster inert in both formats.
        if self._json:
            return json.dumps(fields, default=str)
        texts = {name: str(value) for name, value in fields.items()}
        return " ".join(f"{name}={t if _BARE.fullmatch(t) else json.dumps(t)}" for name, t in texts.items())


class _Handler(logging.Handler):
    """Writes on a thread of its own, because a full pipe would otherwise stop the whole process."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(_MAX_WAITING)
        self._dropped = 0
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._dropped:
            record.dropped_before = self._dropped
        try:
            self._lines.put_nowait(self.format(record) + "\n")
            self._dropped = 0
        except queue.Full:
            self._dropped += 1

    def _write(self) -> None:
        for line in iter(self._lines.get, None):
            data = line.encode()
            with suppress(OSError):
                while data:
                    data = data[os.write(_STDERR, data) :]

    def finish(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._writer.join(_LAST_WORDS_SECONDS)


@contextmanager
def writing(level: str, style: str) -> Iterator[None]:
    """Send every log record and warning to standard error."""
    handler = _Handler()
    handler.setFormatter(_Formatter(style))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("exporter").setLevel(level.upper())
    # aiohttp logs each malformed request with its raw headers, which may hold a password.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        handler.finish()
