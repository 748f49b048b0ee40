"""List, then watch, for ever: keeping one kind of object in step with the API server."""

import asyncio
import logging
import random
import time
from collections.abc import Sequence
from typing import Generic, Protocol

from exporter.kube import schema_pb2 as pb
from exporter.kube.client import Client, status_error
from exporter.kube.decode import text
from exporter.kube.failures import ApiError, Reason, WireError
from exporter.kube.framing import WatchCutter, unwrap
from exporter.kube.health import EVENT_TYPES, Health
from exporter.kube.listing import Item, Kind, current_version, is_older, read_list, request

log = logging.getLogger(__name__)

FIRST_BACKOFF = 0.8
LAST_BACKOFF = 30.0
SHORTEST_WATCH = 1.0
LOG_AGAIN_AFTER = 300.0


class Store(Protocol[Item]):
    """Where an informer's objects go."""

    kind: Kind[Item]

    async def outdated(self) -> bool:
        """Whether what is stored was decoded by rules that no longer hold."""

    def begin(self) -> None:
        """Start an empty replacement, dropping any that is unfinished."""

    def fill(self, items: Sequence[Item]) -> None: ...

    async def commit(self) -> None:
        """Swap the replacement in."""

    def apply(self, item: Item, *, deleted: bool) -> None: ...


class Informer(Generic[Item]):
    def __init__(self, client: Client, store: Store[Item], health: Health, *, watch_timeout: int) -> None:
        self._client = client
        self._store: Store[Item] = store
        self._kind: Kind[Item] = store.kind
        self._health = health
        self._watch_timeout = watch_timeout
        self._version: str | None = "0"  # The newest seen; None when only etcd itself can be trusted.
        self._must_list = True
        self._failures = 0  # Since the last sound watch.
        self._logged: dict[tuple[Reason, bool], float] = {}

    async def run(self) -> None:
        while True:
            try:
                await self._cycle()
            except ApiError as error:
                self._failed(error)
                # Exponential, from a capped exponent, with jitter so that replicas do not return together.
                ceiling = min(FIRST_BACKOFF * 2 ** min(self._failures - 1, 10), LAST_BACKOFF)
                await asyncio.sleep(max(error.retry_after, ceiling * random.uniform(0.5, 1)))

    async def _cycle(self) -> None:
        self._must_list |= await self._store.outdated()
        if self._must_list:
            await self._list()
        else:
            await self._check_history()
        await self._watch()

    async def _list(self) -> None:
        started = time.monotonic()
        self._store.begin()
        try:
            self._version = await read_list(
                self._client, self._kind, self._store.fill, at_least=self._version
            )
        except ApiError as error:
            # A server that cannot reach our version waits, then says so in a 504. We may have given up by
            # then, or a proxy may have rewritten the answer, and asking again would never succeed.
            unreachable = self._version != "0" and error.reason in (Reason.TIMEOUT, Reason.SERVER)
            if unreachable or error.reason is Reason.EXPIRED:
                self._version = None
            raise
        await self._store.commit()
        self._must_list = False
        health = self._health
        health.relists += health.synced
        if not health.synced:
            log.info(
                "synced", extra={"kind": self._kind.resource, "seconds": round(time.monotonic() - started, 2)}
            )
        # After a failure only a working watch counts as recovery, or a denied watch would flap.
        health.synced, health.last_contact = True, time.monotonic()

    async def _check_history(self) -> None:
        """A watch from a version that etcd no longer has reached stays silent and ends cleanly."""
        current = await current_version(self._client, self._kind)
        if self._version and is_older(current, self._version):
            raise ApiError(Reason.ROLLBACK, f"etcd went back from version {self._version} to {current}")

    async def _watch(self) -> None:
        query = {
            "watch": "true",
            "resourceVersion": self._version or "",
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(self._watch_timeout),
        }
        started = time.monotonic()
        cutter = WatchCutter()
        async with request(self._client, self._kind, query) as body:
            # An open watch proves nothing until it has lasted: an expired version is refused in an event.
            sound = asyncio.get_running_loop().call_later(SHORTEST_WATCH, self._in_contact, time.monotonic())
            try:
                async for chunk in body:
                    for event in cutter.feed(chunk):
                        self._handle(event)
            finally:
                sound.cancel()
        cutter.finish()
        if time.monotonic() - started < SHORTEST_WATCH:
            raise ApiError(Reason.CONNECTION, "the watch closed at once")
        self._in_contact(time.monotonic())

    def _handle(self, event: pb.WatchEvent) -> None:
        what = event.type
        if what == "ERROR":
            raise status_error(unwrap(pb.Status, event.object.body))
        if what not in EVENT_TYPES:
            raise WireError(f"unknown watch event {what[:40]!r}")
        item = unwrap(self._kind.item, event.object.body)
        version = text(item.metadata.resourceVersion)
        if not version:
            raise WireError("a watch event has no resourceVersion")
        if what != "BOOKMARK":
            item.DiscardUnknownFields()
            self._store.apply(item, deleted=what == "DELETED")
        self._version = version
        self._health.events[what] += 1
        self._health.last_contact = time.monotonic()

    def _in_contact(self, at: float) -> None:
        health = self._health
        if self._logged:
            log.info("in contact", extra={"kind": self._kind.resource})
            self._logged.clear()
        self._failures = 0
        health.failing = False
        health.last_contact = max(at, health.last_contact or at)

    def _failed(self, error: ApiError) -> None:
        reason = error.reason
        self._failures += 1
        self._health.failing = True
        self._health.errors[reason] += 1
        if reason is Reason.ROLLBACK:
            self._version = None
        # A dropped or throttled watch resumes. After a real outage it must not: etcd may have been
        # restored and have passed our version again, which no check of versions can reveal.
        outage = self._failures > 1 and reason in (Reason.CONNECTION, Reason.SERVER, Reason.TLS)
        self._must_list |= outage or reason in (
            Reason.EXPIRED,
            Reason.ROLLBACK,
            Reason.TIMEOUT,
            Reason.PROTOCOL,
        )
        now = time.monotonic()
        # A refused list and a refused watch need different remedies, so each is logged.
        topic = reason, reason is Reason.FORBIDDEN and self._must_list
        news = topic not in self._logged or now - self._logged[topic] > LOG_AGAIN_AFTER
        if news:
            self._logged[topic] = now
        fields = {"kind": self._kind.resource, "reason": reason, "error": str(error)}
        log.log(logging.WARNING if news else logging.DEBUG, "out of contact; retrying", extra=fields)
