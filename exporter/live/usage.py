"""Reading metrics.k8s.io for a report, which loses no time over it if it is absent, forbidden or slow."""

import asyncio
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from urllib.parse import quote

from exporter.accounting.ledger import Ledger
from exporter.accounting.quantity import Amounts
from exporter.api.failures import ApiError
from exporter.api.usage import ROOT, Usage, decode_nodes, decode_pod
from exporter.live.client import Client

_GRACE_SECONDS = 0.2  # How long after the cluster's lists the nodes' use may come.
_PODS_SECONDS = 1.0
_PODS_AT_ONCE = 8
_MAX_BODY = 2**25


async def with_usage(client: Client, reading: Awaitable[Ledger], node: str | None) -> tuple[Ledger, Usage]:
    """The use of every node, or of one node and its pods. It is empty where it cannot be had."""
    query = {} if node is None else {"fieldSelector": f"metadata.name={node}"}
    asking = asyncio.create_task(_of_nodes(client, query))
    try:
        ledger = await reading
        await asyncio.wait([asking], timeout=_GRACE_SECONDS)
        nodes = asking.result() if asking.done() else {}
    finally:
        asking.cancel()
    pods: dict[str, Amounts] = {}
    if node is not None and node in nodes:
        keys = iter(ledger.pods.by_place.get(node) or ())

        async def fetch_some() -> None:
            for key in keys:  # The API cannot list pods by node.
                namespace, _, name = key.partition("/")
                with suppress(ApiError, ValueError):
                    path = f"{ROOT}/namespaces/{quote(namespace, safe='')}/pods/{quote(name, safe='')}"
                    pods[key] = decode_pod(await client.get_json(path, {}, most=_MAX_BODY))

        with suppress(TimeoutError):
            async with asyncio.timeout(_PODS_SECONDS):
                await asyncio.gather(*(fetch_some() for _ in range(_PODS_AT_ONCE)))
    return ledger, Usage(nodes, pods)


async def _of_nodes(client: Client, query: Mapping[str, str]) -> dict[str, Amounts]:
    try:
        return decode_nodes(await client.get_json(f"{ROOT}/nodes", query, most=_MAX_BODY))
    except (ApiError, ValueError):
        return {}
