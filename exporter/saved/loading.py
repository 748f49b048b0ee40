"""From saved files, or the sample, to a ledger."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

import msgspec

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.accounting.tables import Table
from exporter.api.from_json import to_message
from exporter.api.kinds import Kind
from exporter.api.messages import key_of
from exporter.errors import UserError
from exporter.saved.demo import demo_objects
from exporter.saved.documents import Found, find_objects

OnProgress = Callable[[dict[str, int]], None]


class _Loader:
    def __init__(self, kinds: Sequence[Kind], labelling: Labelling, on_progress: OnProgress) -> None:
        self.ledger = Ledger()
        self._kinds = {kind.name: kind for kind in kinds}
        self._labelling = labelling
        self._on_progress = on_progress
        for kind in kinds:  # A kind that the files lack is taken to have no objects.
            self.ledger.tables.setdefault(kind.resource, Table())

    def add(self, objects: Iterable[Found]) -> None:
        for count, found in enumerate(objects, 1):
            kind = self._kinds.get(found.kind)
            if kind and found.group in (kind.group, None):  # Other API groups have kinds named Node too.
                try:
                    self._add(kind, found.raw)
                except ValueError as error:
                    raise ValueError(f"{kind.name} {found.name or f'number {count}'}: {error}") from None
            if count % 100 == 0:
                self._on_progress({"nodes": len(self.ledger.nodes), "pods": len(self.ledger.pods)})

    def _add(self, kind: Kind, raw: msgspec.Raw) -> None:
        item = to_message(kind.message, raw)
        if not item.metadata.name:
            raise ValueError("metadata.name is missing")
        item.metadata.namespace = (item.metadata.namespace or "default") if kind.namespaced else ""
        if kind.default:
            kind.default(item)
        self.ledger.tables[kind.resource].put(key_of(item.metadata), kind.decode(item, self._labelling))


def load_files(
    paths: Sequence[str],
    kinds: Sequence[Kind],
    labelling: Labelling,
    on_progress: OnProgress = lambda _: None,
) -> Ledger:
    """Of an object that is given twice, the later copy counts."""
    loader = _Loader(kinds, labelling, on_progress)
    for path in dict.fromkeys(paths):
        label = "standard input" if path == "-" else path
        if path == "-" and sys.stdin is None:
            raise UserError("standard input is closed")
        try:
            with (
                cast(io.BufferedReader, sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream
            ):
                loader.add(find_objects(stream))
        except OSError as error:
            raise UserError(f"cannot read {label}: {error.strerror}") from None
        except UnicodeError:
            raise UserError(f"{label}: it is not UTF-8 or UTF-16 text, or is cut short") from None
        except RecursionError:
            raise UserError(f"{label}: it is nested too deeply") from None
        except (ValueError, msgspec.DecodeError) as error:
            raise UserError(f"{label}: {error}") from None
    ledger = loader.ledger
    if not (ledger.nodes or ledger.pods):
        raise UserError(
            f"no nodes or pods in {', '.join(paths)}: save them with kubectl get nodes,pods -A -o json"
        )
    return ledger


def load_demo(kinds: Sequence[Kind], labelling: Labelling) -> Ledger:
    loader = _Loader(kinds, labelling, lambda _: None)
    loader.add(
        Found(None, item["kind"], "", msgspec.Raw(msgspec.json.encode(item))) for item in demo_objects()
    )
    return loader.ledger
