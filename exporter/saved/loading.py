"""From saved files, or the sample, to a ledger."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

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
        self._nodes_were_served = False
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
        self.ledger.tables[kind.resource].put(*decode_found(kind, raw, self._labelling))
        if kind.name == "Node" and not self._nodes_were_served:
            self._nodes_were_served = bool(to_message(kind.message, raw).metadata.resourceVersion)

    def why_partial(self) -> str:
        """A cluster saved with no `-A`, or with no pods, would seem to have room for anything."""
        residents = self.ledger.pods.by_place.values()
        namespaces = {pod.standing.namespace for pods in residents for pod in pods.values()}
        if not self._nodes_were_served or len(namespaces) > 1 or "kube-system" in namespaces:
            return ""
        held = f"only the pods of the namespace {min(namespaces)}" if namespaces else "no pods"
        return f"The saved cluster looks partial: it has {held}. Save it with -A."


def decode_found(
    kind: Kind, raw: msgspec.Raw, labelling: Labelling, namespace: str = "default"
) -> tuple[str, Any]:
    """An object's key, and what is kept of it. Raises ValueError."""
    item = to_message(kind.message, raw)
    if not item.metadata.name:
        raise ValueError("metadata.name is missing")
    item.metadata.namespace = (item.metadata.namespace or namespace) if kind.namespaced else ""
    if kind.default:
        kind.default(item)
    return key_of(item.metadata), kind.decode(item, labelling)


def label_of(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def objects_in(path: str) -> Iterator[Iterator[Found]]:
    """Whatever is wrong with the file, a ValueError in the block included, comes out as a UserError."""
    label = label_of(path)
    if path == "-" and sys.stdin is None:
        raise UserError("standard input is closed")
    try:
        with cast(io.BufferedReader, sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            yield find_objects(stream)
    except OSError as error:
        raise UserError(f"cannot read {label}: {error.strerror}") from None
    except UnicodeError:
        raise UserError(f"{label}: it is not UTF-8 or UTF-16 text, or is cut short") from None
    except RecursionError:
        raise UserError(f"{label}: it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"{label}: {error}") from None


def load_files(
    paths: Sequence[str],
    kinds: Sequence[Kind],
    labelling: Labelling,
    on_progress: OnProgress = lambda _: None,
) -> Ledger:
    """Of an object that is given twice, the later copy counts."""
    loader = _Loader(kinds, labelling, on_progress)
    for path in dict.fromkeys(paths):
        with objects_in(path) as objects:
            loader.add(objects)
    ledger = loader.ledger
    if not (ledger.nodes or ledger.pods):
        raise UserError(
            f"no nodes or pods in {', '.join(paths)}: save them with kubectl get nodes,pods -A -o json"
        )
    ledger.partial = loader.why_partial()
    return ledger


def load_demo(kinds: Sequence[Kind], labelling: Labelling) -> Ledger:
    loader = _Loader(kinds, labelling, lambda _: None)
    loader.add(
        Found(None, item["kind"], "", msgspec.Raw(msgspec.json.encode(item))) for item in demo_objects()
    )
    return loader.ledger
