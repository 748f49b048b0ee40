"""The service account of the pod that this runs in, as the `kubernetes` package finds it."""

import multiprocessing
from multiprocessing.connection import Connection
from pathlib import Path

from exporter.auth.target import Target
from exporter.errors import UserError


def in_cluster_target() -> Target:
    """Call this before any thread starts.

    The package takes 20 MiB, a quarter of what 1,000 nodes need, so it is imported in a child that ends.
    """
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_send_target, args=[writer])
    child.start()
    writer.close()
    answer: Target | Exception = reader.recv()
    child.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _send_target(writer: Connection) -> None:
    try:
        writer.send(_load_target())
    except Exception as error:
        writer.send(error)


def _load_target() -> Target:
    from kubernetes.config import incluster_config
    from kubernetes.config.config_exception import ConfigException

    token, authority = incluster_config.SERVICE_TOKEN_FILENAME, incluster_config.SERVICE_CERT_FILENAME
    loader = incluster_config.InClusterConfigLoader(token, authority, try_refresh_token=False)
    try:
        loader.load_and_set()
    except (ConfigException, OSError) as error:
        raise UserError(f"cannot use the service account in {Path(token).parent}: {error}") from None
    return Target(loader.host, authority=Path(authority), token=Path(token))
