"""From saved files, or the sample, to a ledger."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import msgspec

from exporter.accounting.devices import CLASSES
from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.accounting.tables import Table
from exporter.api.from_json import to_message
from exporter.api.kinds import Kind
from exporter.api.messages import key_of
from exporter.errors import UserError
from exporter.saved.documents import Found, NotAnObjectError, find_objects
from exporter.saved.folders import data_files, is_named_for, starts_as
from exporter.saved.salvage import without_bad_field

OnProgress = Callable[[dict[str, int]], None]

_DAMAGE = (ValueError, msgspec.DecodeError, RecursionError, gzip.BadGzipFile, zlib.error, EOFError)


class _Loader:
    def __init__(self, kinds: Sequence[Kind], labelling: Labelling, on_progress: OnProgress) -> None:
        self.ledger = Ledger()
        self.unread: dict[str, str] = {}  # Further kinds, each with what is wrong with its objects.
        self._kinds = {kind.name: kind for kind in kinds}
        self._labelling = labelling
        self._on_progress = on_progress
        self._nodes_were_served = False
        self._added = 0
        self.has_essentials = False  # Whether any node or pod was met, even a finished one.
        for kind in kinds:  # A kind that the files lack is taken to have no objects.
            self.ledger.tables.setdefault(kind.resource, Table())

    def add(self, objects: Iterable[Found]) -> None:
        for count, found in enumerate(objects, 1):
            kind = self._kinds.get(found.kind)
            if kind and found.group in (kind.group, None):  # Other API groups have kinds named Node too.
                try:
                    self._add(kind, found)
                except ValueError as error:
                    problem = f"{kind.name} {found.name or f'number {count}'}: {error}"
                    if kind.required:
                        raise ValueError(problem) from None
                    self.unread.setdefault(kind.resource, problem)
            if count % 100 == 0:
                self._on_progress({"nodes": len(self.ledger.nodes), "pods": len(self.ledger.pods)})

    def add_folder(self, folder: str) -> None:
        """A file that cannot be read is passed over, unless it was meant to hold a kind that is wanted."""
        kinds = list(self._kinds.values())
        for path in data_files(folder):
            with _explained(str(path)), _open(str(path)) as stream:
                matters = is_named_for(path, kinds)
                looks_wanted, before = False, self._added
                try:
                    looks_wanted = starts_as(stream.peek(4096), kinds)
                    self.add(find_objects(stream))
                except _DAMAGE as error:
                    is_foreign = isinstance(error, NotAnObjectError)
                    if matters or self._added > before or (looks_wanted and not is_foreign):
                        raise

    def _add(self, kind: Kind, found: Found) -> None:
        self._added += 1
        self.has_essentials |= kind.required
        self.ledger.tables[kind.resource].put(*self._decode(kind, found))
        if kind.name == "Node" and not self._nodes_were_served:
            self._nodes_were_served = bool(to_message(kind.message, found.raw).metadata.resourceVersion)

    def _decode(self, kind: Kind, found: Found) -> tuple[str, Any]:
        try:
            return decode_found(kind, found, self._labelling)
        except ValueError as error:
            rest = without_bad_field(found.raw, error) if kind.name == "Pod" else None
            if rest is None:
                raise
            self.ledger.unread_rules = self.ledger.unread_rules or (
                f"A field of the saved Pod {found.name} is left out: {error}."
            )
            return self._decode(kind, found._replace(raw=rest))

    def lacks_device_classes(self) -> bool:
        """Pods that claim devices show that the cluster has classes, which were not saved."""
        classes = self.ledger.tables.get(CLASSES)
        if classes is None or len(classes):
            return False
        return any(
            pod.standing.device_claims for pods in self.ledger.pods.by_place.values() for pod in pods.values()
        )

    def why_partial(self) -> str:
        """A cluster saved with no `-A`, or with no pods, would seem to have room for anything."""
        residents = self.ledger.pods.by_place.values()
        namespaces = {pod.standing.namespace for pods in residents for pod in pods.values()}
        if not self._nodes_were_served or len(namespaces) > 1 or "kube-system" in namespaces:
            return ""
        held = f"only the pods of the namespace {min(namespaces)}" if namespaces else "no pods"
        return f"The saved cluster looks partial: it has {held}. Save it with -A."


def decode_found(
    kind: Kind, found: Found, labelling: Labelling, namespace: str = "default"
) -> tuple[str, Any]:
    """An object's key, and what is kept of it. Raises ValueError."""
    if found.flaw:
        raise ValueError(found.flaw)
    item = to_message(kind.message, found.raw)
    if not item.metadata.name:
        raise ValueError("metadata.name is missing")
    item.metadata.namespace = (item.metadata.namespace or namespace) if kind.namespaced else ""
    if kind.default:
        kind.default(item)
    return key_of(item.metadata), kind.decode(item, labelling)


def label_of(path: str) -> str:
    return "standard input" if path == "-" else path


def _open(path: str) -> io.BufferedReader:
    if path == "-":
        if sys.stdin is None:
            raise UserError("standard input is closed")
        return cast(io.BufferedReader, sys.stdin.buffer)
    return io.BufferedReader(gzip.open(path)) if path.lower().endswith(".gz") else Path(path).open("rb")


@contextmanager
def _explained(label: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise UserError(f"{label}: it is not gzip data, or is damaged or cut short") from None
    except OSError as error:
        raise UserError(f"cannot read {label}: {error.strerror}") from None
    except UnicodeError:
        raise UserError(f"{label}: it is not UTF-8 or UTF-16 text, or is cut short") from None
    except RecursionError:
        raise UserError(f"{label}: it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"{label}: {error}") from None


@contextmanager
def objects_in(path: str) -> Iterator[Iterator[Found]]:
    """Whatever is wrong with the file, a ValueError in the block included, comes out as a UserError."""
    with _explained(label_of(path)), _open(path) as stream:
        yield find_objects(stream)


def load_files(
    paths: Sequence[str],
    kinds: Sequence[Kind],
    labelling: Labelling,
    on_progress: OnProgress = lambda _: None,
    on_gap: Callable[[str], None] = lambda _: None,
) -> Ledger:
    """Of an object that is given twice, the later copy counts. `on_gap` hears what the figures omit."""
    loader = _Loader(kinds, labelling, on_progress)
    for path in dict.fromkeys(paths):
        if path != "-" and Path(path).is_dir():
            loader.add_folder(path)
        else:
            with objects_in(path) as objects:
                loader.add(objects)
    if not loader.has_essentials:
        raise UserError(
            f"no nodes or pods in {', '.join(paths)}: save them with kubectl get nodes,pods -A -o json"
        )
    ledger = loader.ledger
    for resource, problem in loader.unread.items():
        del ledger.tables[resource]
        on_gap(f"the saved {resource} are left out: {problem}")
    if loader.lacks_device_classes():
        del ledger.tables[CLASSES]
    absent = [place for place in ledger.pods.by_place if isinstance(place, str)]
    absent = [name for name in absent if name not in ledger.nodes.by_key]
    if pods := sum(len(ledger.pods.by_place[name]) for name in absent):
        subject = "1 pod is" if pods == 1 else f"{pods:,} pods are"
        on_gap(
            f"{subject} bound to nodes that the saved cluster lacks, such as {min(absent)}, and not counted"
        )
    ledger.partial = loader.why_partial()
    return ledger


def load_demo(kinds: Sequence[Kind], labelling: Labelling) -> Ledger:
    from exporter.saved.demo import demo_objects

    loader = _Loader(kinds, labelling, lambda _: None)
    loader.add(
        Found(None, item["kind"], "", msgspec.Raw(msgspec.json.encode(item))) for item in demo_objects()
    )
    return loader.ledger
