"""Which API server to talk to, and as whom. Files are named here and read anew for each request."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Material = bytes | Path | None


@dataclass(frozen=True, repr=False)
class Plugin:
    """A credential plugin."""

    command: list[str]
    env: dict[str, str]
    api_version: str
    cluster: dict[str, Any] | None = None  # Passed on to a plugin that asks for it.
    install_hint: str = ""


@dataclass(frozen=True, repr=False)
class Target:
    server: str
    namespace: str = ""  # That of the context.
    authority: Material = None
    insecure: bool = False
    server_name: str = ""
    proxy: str = ""
    may_compress: bool = True
    token: Material = None
    certificate: Material = None
    key: Material = None
    plugin: Plugin | None = None
    headers: list[tuple[str, str]] = field(default_factory=list)
