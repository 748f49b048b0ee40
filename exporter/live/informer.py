"""Keeping one kind of object in step with the API server, as a machine with three states.

    Listing --> Watching --+     A failure in either leads to BackingOff, and from there to whichever
                   ^-------+     of the two can carry on with nothing lost.

Both start with a checkpoint, and only reaching one makes the state younger: see `health`.
"""

import asyncio
import logging
import random
from collections.abc import Sequence
from contextlib import aclosing
from typing import NamedTuple

from exporter.api.failures import ApiError, Reason
from exporter.live.feed import Event, Feed
from exporter.live.health import Checkpoint, Health
from exporter.live.store import Store

log = logging.getLogger(__name__)

FIRST_BACKOFF = 0.8
LAST_BACKOFF = 30.0
SHORTEST_WATCH = 1
SHORTEST_TIMEOUT = 2  # A quiet watch vouches for its start only at its end, so the state ages by two.
LONGEST_WATCH = 15  # Balancers close connections that have been idle for 20 seconds.
LOG_AGAIN_AFTER = 300.0
_ASK_AGAIN_AFTER = 5  # Watch timeouts, once an optional kind has been refused.

_DROPS = (Reason.CONNECTION, Reason.TIMEOUT)
_OUTAGES = (*_DROPS, Reason.SERVER, Reason.TLS)


class Listing(NamedTuple):
    at_least: int | None  # The oldest version that will do. None when only etcd itself can be trusted.
    # A server that has regained etcd answers reads before its cache has caught up. So after an outage only
    # a list from the checkpoint's version on will do.
    after_outage: bool = False


class Watching(NamedTuple):
    version: int
    # A quiet watch vouches for the state only once it has ended, so after trouble a short one comes first.
    seconds: int = SHORTEST_WATCH


class BackingOff(NamedTuple):
    seconds: float
    then: Listing | Watching


State = Listing | Watching | BackingOff


class Informer:
    def __init__(self, feed: Feed, store: Store, health: Health, *, watch_timeout: int) -> None:
        self.state: State = Listing(at_least=0)
        self._feed = feed
        self._store = store
        self._health = health
        self._usual_watch = min(max(watch_timeout // 4, SHORTEST_WATCH), LONGEST_WATCH)
        self._grace = watch_timeout / 2  # How late an answer may be before its connection is given up.
        self._refused_for = _ASK_AGAIN_AFTER * watch_timeout
        self._failures = 0  # Since the last watch that ended well.
        self._logged: dict[tuple[Reason, type[State] | None], float] = {}

    async def run(self) -> None:
        while True:
            await self.step()

    async def step(self) -> None:
        if isinstance(self.state, BackingOff):
            await asyncio.sleep(self.state.seconds)
            self.state = self.state.then
            return
        try:
            if isinstance(self.state, Listing):
                await self._list(self.state)
            else:
                await self._watch(self.state)
        except ApiError as error:
            self.state = self._after_failure(self.state, error)

    async def _checkpoint(self, held: int) -> Checkpoint:
        at = self._health.clock()
        checkpoint = Checkpoint(at, await self._feed.etcd_version(patience=SHORTEST_WATCH + self._grace))
        if checkpoint.version < held:
            # A watch from a version that etcd has lost would stay silent and end cleanly, for ever.
            raise ApiError(Reason.ROLLBACK, f"etcd went back from version {held} to {checkpoint.version}")
        return checkpoint

    async def _list(self, state: Listing) -> None:
        health = self._health
        checkpoint = await self._checkpoint(state.at_least or 0)
        at_least = checkpoint.version if state.after_outage else state.at_least
        try:
            version = await self._feed.list(self._store.begin, self._store.fill, at_least=at_least)
        except ApiError as error:
            # A server that cannot reach our version waits, then says so in a 504. We may have given up by
            # then, or a proxy may have rewritten the answer, and asking again would never succeed.
            unreachable = at_least and error.reason in (Reason.TIMEOUT, Reason.SERVER)
            if unreachable or error.reason is Reason.EXPIRED:
                self.state = Listing(at_least=None)
                if state.after_outage:
                    return  # No fault: the cache of a quiet kind need never reach etcd's version.
            raise
        await self._store.commit()
        health.forget_checkpoints()
        health.expect(checkpoint)
        health.reach(version)
        health.presume(checkpoint)
        health.served = True
        health.lists += 1
        if health.lists == 1:
            seconds = round(health.clock() - checkpoint.at, 2)
            log.info("synced", extra={"kind": self._store.kind.resource, "seconds": seconds})
        self.state = Watching(version)

    async def _watch(self, state: Watching) -> None:
        health = self._health
        checkpoint = await self._checkpoint(state.version)
        health.expect(checkpoint)
        health.reach(state.version)
        started, changes = health.clock(), 0
        watch = self._feed.watch(state.version, seconds=state.seconds, patience=state.seconds + self._grace)
        async with aclosing(watch) as batches:
            async for events in batches:
                changes += self._apply(events)
                self.state = Watching(events[-1].version)
        if health.clock() - started < SHORTEST_WATCH:
            raise ApiError(Reason.CONNECTION, "the watch closed at once")
        if not changes:
            health.presume(checkpoint)
        self._failures, health.failing = 0, False
        assert isinstance(self.state, Watching)
        if health.fresh:
            self.state = Watching(self.state.version, self._usual_watch)
            if self._logged:
                self._logged.clear()
                log.info("in contact", extra={"kind": self._store.kind.resource})
        else:
            self.state = Watching(self.state.version)
            health.errors[Reason.BEHIND] += 1
            self._log(ApiError(Reason.BEHIND, "changes arrive late: the link or the server is too slow"))

    def _apply(self, events: Sequence[Event]) -> int:
        """Returns how many were changes."""
        changes = 0
        for what, version, item in events:
            self._health.events[what] += 1
            if what != "BOOKMARK":
                changes += 1
                self._health.see_change(version)
                self._store.apply(item, deleted=what == "DELETED")
        self._health.reach(events[-1].version)
        return changes

    def _after_failure(self, state: Listing | Watching, error: ApiError) -> State:
        if error.is_refusal and not self._health.required:
            return self._do_without(error)
        self._failures += 1
        self._health.errors[error.reason] += 1
        if isinstance(state, Watching) and self._failures == 1 and error.reason in _DROPS:
            log.debug("resuming", extra={"kind": self._store.kind.resource, "error": str(error)})
            return Watching(state.version)  # Nothing is lost, so nothing is flagged.
        self._health.failing = True
        self._log(error)
        # Exponential, from a capped exponent, with jitter so that replicas do not return together.
        ceiling = min(FIRST_BACKOFF * 2 ** min(self._failures - 1, 10), LAST_BACKOFF)
        seconds = max(error.retry_after, ceiling * random.uniform(0.5, 1))
        return BackingOff(seconds, self._way_back(state, error.reason))

    def _do_without(self, error: ApiError) -> State:
        health = self._health
        health.failing = True
        health.served = error.reason is Reason.FORBIDDEN
        if health.served:
            health.errors[error.reason] += 1
            if (error.reason, None) not in self._logged:
                self._logged[error.reason, None] = health.clock()
                log.info("doing without", extra={"kind": self._store.kind.resource, "error": str(error)})
        return BackingOff(self._refused_for, Listing(at_least=0))

    def _way_back(self, state: Listing | Watching, reason: Reason) -> Listing | Watching:
        if reason is Reason.ROLLBACK:
            return Listing(at_least=None)
        if isinstance(state, Listing):
            from_cache = state.at_least is not None
            return state._replace(after_outage=True) if from_cache and reason in _OUTAGES else state
        # After an outage etcd may have been restored and have passed our version again, which no check
        # of versions can reveal.
        outage = self._failures > 1 and reason in _OUTAGES
        if outage or reason in (Reason.EXPIRED, Reason.PROTOCOL):
            return Listing(at_least=state.version, after_outage=outage)
        return Watching(state.version)

    def _log(self, error: ApiError) -> None:
        now = self._health.clock()
        # A refused list and a refused watch need different remedies, so each is logged.
        topic = error.reason, type(self.state) if error.reason is Reason.FORBIDDEN else None
        news = topic not in self._logged or now - self._logged[topic] > LOG_AGAIN_AFTER
        if news:
            self._logged[topic] = now
        fields = {"kind": self._store.kind.resource, "reason": error.reason, "error": str(error)}
        log.log(logging.WARNING if news else logging.DEBUG, "out of contact; retrying", extra=fields)
