"""Reading the kubeconfig in a child process.

The `kubernetes` package takes 0.2 s and 20 MiB to import, and is needed only once. In a child it loads
while the HTTP libraries do, and its memory is given back.
"""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress

from exporter.errors import UserError
from exporter.kube.target import Target


def start_finding(kubeconfig: str | None, context: str | None) -> Callable[[], Target]:
    """Returns a function that waits for the answer. Call this before any thread starts."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(reader)
            with suppress(BrokenPipeError), os.fdopen(writer, "wb") as pipe:
                pickle.dump(_find(kubeconfig, context), pipe)
        finally:
            os._exit(0)
    os.close(writer)

    def wait() -> Target:
        with os.fdopen(reader, "rb") as pipe:
            data = pipe.read()
        os.waitpid(child, 0)
        answer: Target | Exception = (
            pickle.loads(data) if data else UserError("reading the kubeconfig failed")
        )
        if isinstance(answer, Exception):
            raise answer
        return answer

    return wait


def _find(kubeconfig: str | None, context: str | None) -> Target | Exception:
    try:
        from exporter.kube.kubeconfig import find_target

        return find_target(kubeconfig, context)
    except Exception as error:
        return error
