"""Running a credential plugin."""

import asyncio
import os
import signal
from contextlib import suppress
from datetime import datetime
from subprocess import DEVNULL, PIPE

import msgspec

from exporter.api.failures import ApiError, Reason
from exporter.auth.target import Plugin

_MAX_OUTPUT = 2**20
_QUOTED_STDERR = 500


class Grant(msgspec.Struct, rename="camel"):
    token: str = ""
    client_certificate_data: str = ""
    client_key_data: str = ""
    expiration_timestamp: datetime | None = None


class _Answer(msgspec.Struct, rename="camel"):
    api_version: str
    status: Grant


async def run_plugin(plugin: Plugin, *, patience: float) -> Grant:
    def failure(what: str) -> ApiError:
        return ApiError(Reason.CREDENTIALS, f"credential plugin {plugin.command[0]} {what}".strip())

    spec = {"interactive": False, **({"cluster": plugin.cluster} if plugin.cluster else {})}
    request = msgspec.json.encode({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec})
    env = {**plugin.env, "KUBERNETES_EXEC_INFO": request.decode()}
    try:
        # In a session of its own, so that its children end with it.
        process = await asyncio.create_subprocess_exec(
            *plugin.command, env=env, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise failure(f"cannot start: {error}. {plugin.install_hint}") from None
    out, err = bytearray(), bytearray()
    ending = ""
    try:
        async with asyncio.timeout(patience):
            await asyncio.gather(_collect(process.stdout, out), _collect(process.stderr, err), process.wait())
    except BaseException as error:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        if not isinstance(error, TimeoutError):
            raise
        ending = f"gave no answer in {patience:g} s"
    if ending or process.returncode:
        said = " ".join(err.decode(errors="replace").split())[-_QUOTED_STDERR:]
        raise failure(f"{ending or f'exited with status {process.returncode}'}: {said or 'no stderr'}")
    try:
        answer = msgspec.json.decode(out, type=_Answer)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise failure(f"did not print an ExecCredential: {error}") from None
    grant = answer.status
    if answer.api_version != plugin.api_version:
        raise failure(f"answered in {answer.api_version[:60]}, not {plugin.api_version}")
    if not (grant.token or (grant.client_certificate_data and grant.client_key_data)):
        raise failure("gave neither a token nor a certificate with its key")
    return grant


async def _collect(stream: asyncio.StreamReader | None, into: bytearray) -> None:
    while stream and (chunk := await stream.read(2**16)):
        into += chunk
        del into[:-_MAX_OUTPUT]
