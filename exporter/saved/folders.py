"""The files of a support bundle, a must-gather or a dump's folder, most of which are not objects."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from exporter.api.kinds import Kind
from exporter.errors import UserError

_DATA_FILE = re.compile(r"\.(json|ya?ml)(\.gz)?$", re.IGNORECASE)
_KIND = re.compile(rb"""\bkind["']?\s*:\s*["']?(\w+)""")


def data_files(folder: str) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise UserError(f"cannot read {error.filename}: {error.strerror}")

    paths = [Path(parent, name) for parent, _, names in os.walk(folder, onerror=refuse) for name in names]
    # A copy made on macOS has a `._` file of attributes beside each file.
    named = [path for path in paths if _DATA_FILE.search(path.name) and not path.name.startswith("._")]
    return sorted(path for path in named if path.is_file() or not path.exists())


def is_named_for(path: Path, kinds: Sequence[Kind]) -> bool:
    """As in `nodes.json` and `pods/default.json`."""
    names = _DATA_FILE.sub("", path.name), path.parent.name
    return any(kind.resource in names for kind in kinds)


def starts_as(head: bytes, kinds: Sequence[Kind]) -> bool:
    """Whether a file that cannot be parsed was meant to hold one of these kinds."""
    names = (name.decode().removesuffix("List") for name in _KIND.findall(head))
    return next(filter(None, names), "") in [kind.name for kind in kinds]
