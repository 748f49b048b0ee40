"""From saved files, or the sample, to a ledger."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

import msgspec

from exporter.accounting.ledger import Ledger
from exporter.accounting.nodes import Labelling
from exporter.errors import UserError
from exporter.kube import schema_pb2 as pb
from exporter.kube.decode import PodDecoder, decode_node, rule_for
from exporter.snapshot.defaulting import default_node, default_pod
from exporter.snapshot.demo import demo_objects
from exporter.snapshot.documents import Found, find_objects
from exporter.snapshot.objects import to_message

Progress = Callable[[int, int], None]


class _Loader:
    def __init__(self, labelling: Labelling, progress: Progress) -> None:
        self._labelling = labelling
        self._progress = progress
        self._ledger = Ledger()
        self._pods: list[bytes] = []  # Held until every node is known, since the kubelets decide the rule.

    def add(self, objects: Iterable[Found]) -> None:
        for count, (kind, name, raw) in enumerate(objects, 1):
            try:
                if kind in ("Node", "Pod"):
                    self._add(kind, raw)
            except ValueError as error:
                raise ValueError(f"{kind} {name or f'number {count}'}: {error}") from None
            self._progress(len(self._ledger.nodes), len(self._pods))

    def _add(self, kind: str, raw: msgspec.Raw) -> None:
        item = to_message(pb.Node if kind == "Node" else pb.Pod, raw)
        if not item.metadata.name:
            raise ValueError("metadata.name is missing")
        if kind == "Node":
            default_node(item)
            self._ledger.nodes.put(*decode_node(self._labelling, item))
        else:
            default_pod(item)
            self._pods.append(item.SerializeToString())

    def finish(self) -> Ledger:
        decode = PodDecoder(rule_for(self._ledger, None))
        for data in self._pods:
            self._ledger.pods.put(*decode(pb.Pod.FromString(data)))
        return self._ledger


def load_files(paths: Sequence[str], labelling: Labelling, progress: Progress = lambda *_: None) -> Ledger:
    """Of an object that is given twice, the later copy counts."""
    loader = _Loader(labelling, progress)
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
    ledger = loader.finish()
    if not (ledger.nodes or ledger.pods):
        raise UserError(
            f"no nodes or pods in {', '.join(paths)}: save them with kubectl get nodes,pods -A -o json"
        )
    return ledger


def load_demo(labelling: Labelling) -> Ledger:
    loader = _Loader(labelling, lambda *_: None)
    loader.add(Found(own["kind"], "", msgspec.Raw(msgspec.json.encode(own))) for own in demo_objects())
    return loader.finish()
