"""The three requests about one kind: etcd's version, a list and a watch. Each is decoded as it streams."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from exporter.api import schema_pb2 as pb
from exporter.api.failures import ApiError, Reason, WireError
from exporter.api.kinds import Kind
from exporter.api.messages import text
from exporter.live.client import Body, Client, status_error
from exporter.live.framing import ListCutter, WatchCutter, unwrap
from exporter.live.health import EVENT_TYPES
from exporter.pacing import Pacer

PAGE = 500  # As kubectl asks for.
_JUDGE_AFTER = 1.0  # Seconds of a list's body from which its pace is taken.
_LONGEST_LIST = 40.0  # Seconds. The server cuts any answer off at 60.
_SLOW_LINK = 12e6  # Bytes a second. Above this, compressing costs the server more time than it saves.


class Event(NamedTuple):
    type: str
    version: int
    item: Any


class _TooSlowError(Exception):
    """This way of listing would take too long, and the next should be tried."""


def _version(value: str | bytes) -> int:
    """The API requires versions to be integers that grow."""
    if not (value.isascii() and value.isdigit() and len(value) < 100):
        raise WireError("the answer has no usable resourceVersion")
    return int(value)


def _check_pace(cutter: ListCutter[Any], seconds: float, *, compressed: bool) -> None:
    if seconds > _JUDGE_AFTER and cutter.received:
        rate = cutter.received / seconds
        to_go = cutter.left / rate
        worth_compressing = not compressed and rate < _SLOW_LINK and to_go > 2 * _JUDGE_AFTER
        if worth_compressing or seconds + to_go > _LONGEST_LIST:
            raise _TooSlowError


class Feed:
    def __init__(self, client: Client, kind: Kind, *, always_compress: bool = False) -> None:
        self._client = client
        self._kind = kind
        # How a list in one piece is asked for, in the order of trying.
        self._compressions = [client.may_compress]
        if client.may_compress and not always_compress:
            self._compressions.insert(0, False)

    async def etcd_version(self, *, patience: float) -> int:
        """From a consistent list that reads one absent key. A server that has lost etcd cannot answer it."""
        query = {"fieldSelector": "metadata.name=kube-headroom-probe"}
        try:
            async with self._request(query, namespace="default", patience=patience) as body:
                return _version((await self._read(body, lambda _: None)).resourceVersion)
        except ApiError as error:
            if error.reason is not Reason.TIMEOUT:
                raise
            raise ApiError(Reason.TIMEOUT, f"{error} to a consistent read; can it reach etcd?") from None

    async def list(
        self, begin: Callable[[], None], take: Callable[[Sequence[Any]], None], *, at_least: int | None
    ) -> int:
        """Hand every item to `take` and return the list's version. Each fresh start calls `begin`.

        The quickest way is in one piece from the watch cache, which serves any version from `at_least`.
        Without that, or if the link is too slow for it, the list comes from etcd in pages.
        """
        if at_least is not None:
            for compress in self._compressions:
                begin()
                try:
                    return await self._list_whole(take, at_least, compress=compress)
                except _TooSlowError:
                    continue
        begin()
        query = {"limit": str(PAGE)}
        while True:
            async with self._request(query, compress=self._client.may_compress) as body:
                metadata = await self._read(body, take)
            if not metadata.next:
                return _version(metadata.resourceVersion)
            query["continue"] = text(metadata.next)

    async def _list_whole(
        self, take: Callable[[Sequence[Any]], None], at_least: int, *, compress: bool
    ) -> int:
        query = {"resourceVersion": str(at_least)}
        if at_least:
            query["resourceVersionMatch"] = "NotOlderThan"
        started = None
        try:
            async with self._request(query, compress=compress) as body:
                started = time.monotonic()
                metadata = await self._read(
                    body,
                    take,
                    lambda cutter: _check_pace(cutter, time.monotonic() - started, compressed=compress),
                )
        except ApiError as error:
            cut = error.reason in (Reason.CONNECTION, Reason.PROTOCOL)
            if cut and started and time.monotonic() - started > _JUDGE_AFTER:
                raise _TooSlowError from None  # This server or a proxy allows less time than is usual.
            raise
        version = _version(metadata.resourceVersion)
        if version < at_least:
            raise ApiError(Reason.EXPIRED, f"a lagging server listed version {version}, before {at_least}")
        return version

    async def watch(self, version: int, *, seconds: int, patience: float) -> AsyncGenerator[Sequence[Event]]:
        """The events after `version`, in batches, until the server ends the watch."""
        query = {
            "watch": "true",
            "resourceVersion": str(version),
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(seconds),
        }
        cutter = WatchCutter()
        async with self._request(query, patience=patience) as body:
            async for chunk in body:
                if events := [self._event(frame) for frame in cutter.feed(chunk)]:
                    yield events
        cutter.finish()

    def _event(self, frame: pb.WatchEvent) -> Event:
        what = frame.type
        if what == "ERROR":
            raise status_error(unwrap(pb.Status, frame.object.body))
        if what not in EVENT_TYPES:
            raise WireError(f"unknown watch event {what[:40]!r}")
        item = unwrap(self._kind.message, frame.object.body)
        item.DiscardUnknownFields()
        return Event(what, _version(item.metadata.resourceVersion), item)

    async def _read(
        self,
        body: Body,
        take: Callable[[Sequence[Any]], None],
        check: Callable[[ListCutter[Any]], None] = lambda _: None,
    ) -> pb.ListMeta:
        cutter = ListCutter(self._kind.message)
        pacer = Pacer()
        async for chunk in body:
            take(cutter.feed(chunk))
            check(cutter)
            await pacer.give_way()
        cutter.finish()
        return cutter.metadata

    @asynccontextmanager
    async def _request(
        self,
        query: Mapping[str, str],
        *,
        namespace: str = "",
        compress: bool = False,
        patience: float | None = None,
    ) -> AsyncIterator[Body]:
        kind = self._kind
        selector = {"fieldSelector": kind.selector} if kind.selector else {}
        path = kind.path(namespace)
        try:
            async with self._client.get(
                path, {**selector, **query}, compress=compress, patience=patience
            ) as body:
                yield body
        except ApiError as error:
            if error.reason is not Reason.FORBIDDEN:
                raise
            resource = f"{kind.resource}.{kind.group}".rstrip(".")
            remedy = f"grant {'watch' if 'watch' in query else 'list'} on {resource} in a ClusterRole"
            raise ApiError(Reason.FORBIDDEN, f"{remedy} ({error})", status=error.status) from None
