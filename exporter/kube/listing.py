"""One list of nodes or pods, decoded as it streams."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Generic, NamedTuple, TypeVar

from exporter.kube import schema_pb2 as pb
from exporter.kube.client import Body, Client
from exporter.kube.decode import FINISHED_PHASES, text
from exporter.kube.failures import ApiError, Reason, WireError
from exporter.kube.framing import ListCutter, parse
from exporter.pacing import Pacer

Item = TypeVar("Item", pb.Node, pb.Pod)

_PAGE = "2000"


class Kind(NamedTuple, Generic[Item]):
    resource: str
    item: type[Item]
    items: type[pb.NodeList | pb.PodList]
    selector: str
    probe_path: str  # Where a list by name reads one key from etcd.


NODES = Kind("nodes", pb.Node, pb.NodeList, "", "/api/v1/nodes")
PODS = Kind(
    "pods",
    pb.Pod,
    pb.PodList,
    ",".join(f"status.phase!={phase}" for phase in FINISHED_PHASES),
    "/api/v1/namespaces/default/pods",
)


def narrowed(kind: Kind[Item], selector: str) -> Kind[Item]:
    return kind._replace(selector=f"{kind.selector},{selector}".lstrip(","))


def is_older(version: str, than: str) -> bool:
    """Versions from etcd are integers. Any other sort cannot be compared."""
    return version.isdigit() and than.isdigit() and (len(version), version) < (len(than), than)


@asynccontextmanager
async def request(
    client: Client, kind: Kind[Item], query: Mapping[str, str], *, path: str = ""
) -> AsyncIterator[Body]:
    selector = {"fieldSelector": kind.selector} if kind.selector else {}
    try:
        async with client.get(path or f"/api/v1/{kind.resource}", {**selector, **query}) as body:
            yield body
    except ApiError as error:
        if error.reason is not Reason.FORBIDDEN:
            raise
        remedy = f"grant {'watch' if 'watch' in query else 'list'} on {kind.resource} in a ClusterRole"
        raise ApiError(Reason.FORBIDDEN, f"{remedy} ({error})") from None


async def _read_page(body: Body, kind: Kind[Item], take: Callable[[Sequence[Item]], None]) -> pb.ListMeta:
    cutter = ListCutter(kind.items)
    metadata = pb.ListMeta()
    pacer = Pacer()
    async for chunk in body:
        batch = parse(kind.items, cutter.feed(chunk))
        batch.DiscardUnknownFields()
        metadata.MergeFrom(batch.metadata)
        take(batch.items[:])  # type: ignore[arg-type]  # `kind` pairs the two types.
        await pacer.give_way()
    cutter.finish()
    if not metadata.resourceVersion:
        raise WireError("the list has no resourceVersion")
    return metadata


async def read_list(
    client: Client, kind: Kind[Item], take: Callable[[Sequence[Item]], None], *, at_least: str | None
) -> str:
    """Hand every item to `take` and return the list's version.

    With `at_least`, which is "0" for any version, the watch cache answers in one piece. Without it the
    list is as new as etcd, and comes in pages.
    """
    query = {"limit": _PAGE} if at_least is None else {"resourceVersion": at_least}
    if at_least not in (None, "0"):
        query["resourceVersionMatch"] = "NotOlderThan"
    while True:
        async with request(client, kind, query) as body:
            metadata = await _read_page(body, kind, take)
        version = text(metadata.resourceVersion)
        if at_least and is_older(version, at_least):
            raise ApiError(Reason.EXPIRED, f"a lagging server listed version {version}, before {at_least}")
        if not metadata.next:
            return version
        query = {"limit": _PAGE, "continue": text(metadata.next)}


async def current_version(client: Client, kind: Kind[Item]) -> str:
    """The version that etcd is at now, from a consistent list that matches nothing."""
    query = {"fieldSelector": "metadata.name=kube-headroom-probe"}
    async with request(client, kind, query, path=kind.probe_path) as body:
        return text((await _read_page(body, kind, lambda _: None)).resourceVersion)
