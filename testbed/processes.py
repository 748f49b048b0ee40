"""Child processes that can find no cluster but the one they are given."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).parent.parent


class NotYetError(Exception):
    """What is being waited for has not happened."""


@contextmanager
def awaited() -> Iterator[None]:
    """The assertions inside describe a state that is being waited for, and may fail until then."""
    try:
        yield
    except AssertionError as error:
        raise NotYetError(str(error)) from error


def isolated(home: Path, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KUBE", "HELM_", "XDG_", "NO_COLOR", "COLUMNS"))
        and not name.upper().endswith("_PROXY")
    }
    return {**kept, "HOME": str(home), **(extra or {})}


def run(
    *command: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            env=isolated(Path(home), env),
            cwd=cwd,
            check=False,
            timeout=120,
        )
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())


def output(*command: str | Path, stdin: bytes = b"", cwd: Path | None = None) -> str:
    done = run(*command, stdin=stdin, cwd=cwd)
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr}")
    return done.stdout


_reserved: list[socket.socket] = []
_MOST_RESERVED = 200


def free_port() -> int:
    """A port that stays bound but not listening, so that the system gives it to nobody else meanwhile."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reserved.append(holder)
    if len(_reserved) > _MOST_RESERVED:
        _reserved.pop(0).close()
    port: int = holder.getsockname()[1]
    return port


def eventually(check: Callable[[], T | None], *, seconds: float = 60, every: float = 0.05) -> T:
    """The first true result. A failed connection or NotYetError is tried again; a failed assertion is not."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := check():
                return result
            raise NotYetError(f"still {result!r} after {seconds} s")
        except (NotYetError, OSError):
            if time.monotonic() > deadline:
                raise
        time.sleep(every)


class Process:
    def __init__(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        self._home = tempfile.TemporaryDirectory(prefix="headroom-")
        self.home = Path(self._home.name)
        with (self.home / "log").open("wb") as log:
            self.started = time.monotonic()
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=isolated(self.home, env)
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._home.cleanup()

    @property
    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()

    def wait_for(self, check: Callable[[], T | None], *, seconds: float = 60, every: float = 0.05) -> T:
        """Like `eventually`, but gives up at once, with the log, if the process ends."""

        def while_alive() -> T | None:
            if self.popen.poll() is not None:
                raise RuntimeError(f"{self.popen.args!r} ended:\n{self.log[-4000:]}")
            return check()

        try:
            return eventually(while_alive, seconds=seconds, every=every)
        except (NotYetError, AssertionError, OSError) as error:
            error.add_note(self.log[-4000:])
            raise
