"""Log lines as logfmt or JSON. Fields go in `extra`."""

import json
import logging
import re
import sys
from datetime import UTC, datetime

LEVELS = ("debug", "info", "warn", "error")
FORMATS = ("logfmt", "json")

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


def configure(level: str, style: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(style))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("exporter").setLevel(level.upper())
    # aiohttp logs each malformed request with its raw headers, which may hold a password.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
