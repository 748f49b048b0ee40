"""The informer's states, against a scripted server on a clock that only the script moves."""

import math

import pytest

from exporter.api import schema_pb2 as pb
from exporter.api.failures import ApiError, Reason
from exporter.api.kinds import NODES
from exporter.live.feed import Event
from exporter.live.health import Health
from exporter.live.informer import BackingOff, Informer, Listing, Watching


class Script:
    """Stands in for both the feed and the store."""

    kind = NODES

    def __init__(self):
        self.now = 1000.0
        self.etcd = 10  # What a consistent read gives, or the reason for which it fails.
        self.cache = 10  # The same for a list.
        self.list_seconds = 0
        self.events = []  # For the next watch: versions, seconds that pass, or a reason to fail.
        self.health = Health(watch_timeout=60, max_staleness=300, clock=lambda: self.now)
        self.informer = Informer(self, self, self.health, watch_timeout=60)

    async def step(self, *events):
        self.events = events
        if isinstance(self.informer.state, BackingOff):
            self.now += self.informer.state.seconds
            self.informer.state = self.informer.state.then
        await self.informer.step()
        return self.informer.state

    @staticmethod
    def _answer(scripted):
        if isinstance(scripted, Reason):
            raise ApiError(scripted, "scripted", retry_after=7 * (scripted is Reason.THROTTLED))
        return scripted

    async def etcd_version(self, *, patience):
        self.now += patience * (self.etcd is Reason.TIMEOUT)
        return self._answer(self.etcd)

    async def list(self, begin, take, *, at_least):
        self.now += self.list_seconds
        return self._answer(self.cache)

    async def watch(self, version, *, seconds, patience):
        ends = self.now + seconds
        for event in map(self._answer, self.events):
            if isinstance(event, float):
                self.now += event
            else:
                yield [Event("MODIFIED", event, pb.Node())]
        self.now = max(self.now, ends)

    async def commit(self):
        pass

    def apply(self, item, *, deleted):
        pass

    begin = fill = None


@pytest.fixture
async def synced():
    script = Script()
    assert await script.step() == Watching(10, seconds=1)
    assert await script.step() == Watching(10, seconds=15)
    return script


async def test_nothing_is_listed_from_a_server_that_cannot_read_etcd():
    script = Script()
    script.etcd = Reason.TIMEOUT
    assert (await script.step()).then == Listing(at_least=0, after_outage=True)
    assert (script.health.lists, script.health.age, script.health.usable) == (0, math.inf, False)


async def test_a_list_is_as_old_as_its_start():
    script = Script()
    script.list_seconds = 100
    await script.step()
    assert (script.health.age, script.health.up, script.health.usable) == (100, False, True)
    await script.step()
    assert script.health.up


async def test_a_quiet_kind_stays_fresh_while_others_move_etcd(synced):
    for _ in range(100):
        synced.etcd += 5
        await synced.step()
        assert (synced.health.age, synced.health.up) == (15, True)


async def test_losing_etcd_ends_in_blindness_that_lasts(synced):
    synced.etcd, cut_at = Reason.TIMEOUT, synced.now
    for _ in range(100):
        await synced.step()
        assert synced.health.age >= synced.now - cut_at
        assert not synced.health.up or synced.now - cut_at < 90
    assert not synced.health.usable


async def test_events_that_are_late_make_nothing_younger(synced):
    synced.etcd, before = 1000, synced.now - synced.health.age
    await synced.step(11, 50.0, 12, 50.0, 13)
    assert (synced.health.age, synced.health.up) == (synced.now - before, False)
    assert synced.health.errors[Reason.BEHIND] == 1
    await synced.step(999, 1000)
    assert (synced.health.age, synced.health.up) == (1, True)


async def test_a_checkpoint_counts_when_a_later_watch_reaches_it(synced):
    synced.etcd, checked_at = 20, synced.now
    await synced.step(15)
    synced.etcd = 30
    await synced.step(25)
    assert synced.health.age == synced.now - checked_at


async def test_a_change_from_before_the_list_shows_that_the_cache_lagged():
    script = Script()
    script.etcd = 1000
    await script.step()
    await script.step(11)
    assert not script.health.usable


async def test_freshness_lapses_with_no_step_at_all(synced):
    synced.now += 90 - synced.health.age
    assert (synced.health.up, synced.health.usable) == (False, True)
    synced.now += 211
    assert not synced.health.usable


@pytest.mark.parametrize("reason", [Reason.CONNECTION, Reason.TIMEOUT])
async def test_a_drop_resumes_at_once_and_is_not_flagged(synced, reason, caplog):
    for version in range(11, 20):
        synced.etcd = version
        assert await synced.step(version, 14.0, reason) == Watching(version, seconds=1)
        assert synced.health.up
        await synced.step()
    assert (synced.health.lists, caplog.records) == (1, [])


@pytest.mark.parametrize(
    ("failures", "then"),
    [
        ([Reason.THROTTLED], Watching(10)),
        ([Reason.CONNECTION, Reason.THROTTLED], Watching(10)),
        ([Reason.SERVER], Watching(10)),
        ([Reason.EXPIRED], Listing(10)),
        ([Reason.PROTOCOL], Listing(10)),
        ([Reason.CONNECTION, Reason.CONNECTION], Listing(10, after_outage=True)),
        ([Reason.SERVER, Reason.TIMEOUT], Listing(10, after_outage=True)),
    ],
)
async def test_the_way_back_from_a_failure(synced, failures, then):
    for reason in failures:
        state = await synced.step(reason)
    assert (type(state.then), state.then, synced.health.up) == (type(then), then, False)
    assert (state.seconds >= 7) == (failures[-1] is Reason.THROTTLED)


async def test_a_rollback_or_a_lagging_server_leads_to_a_list_from_etcd(synced):
    synced.etcd = 9
    assert (await synced.step()).then == Listing(at_least=None)
    other = Script()
    other.cache = Reason.EXPIRED
    assert (await other.step()).then == Listing(at_least=None)


async def test_only_a_watch_that_works_ends_a_failure(synced):
    await synced.step(Reason.EXPIRED)
    await synced.step()
    assert (synced.health.lists, synced.health.up) == (2, False)
    await synced.step()
    assert synced.health.up


async def test_the_back_off_grows_to_a_limit(synced):
    synced.etcd = Reason.UNAUTHORIZED
    waits = [(await synced.step()).seconds for _ in range(2000)]
    assert 0.4 <= waits[0] <= 0.8
    assert all(15 <= wait <= 30 for wait in waits[6:])
