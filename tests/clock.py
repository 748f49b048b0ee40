"""A pod whose request is the time at which it was written, so that a scrape shows its own age."""

import time
from bisect import bisect_right

from testbed.control_plane import etcd_write
from tests.objects import container, node, pod


class ClockPod:
    def __init__(self, plane, *, watch_timeout, padding=0):
        self.plane = plane
        self.longest = 1.5 * watch_timeout
        self.env = [{"name": "PADDING", "value": "x" * padding}]
        self.stamps, self.stored_at = [], []
        plane.create(node("clock"))
        self.tick()

    def tick(self):
        """Written straight to etcd, so it works while the API server cannot."""
        stamp = time.time_ns() // 1000
        app = container("app", {"memory": str(stamp)}, env=self.env)
        self.plane.transact([etcd_write(pod("clock", "clock", containers=[app], meta={"uid": "clock"}))])
        self.stamps.append(stamp)
        self.stored_at.append(time.time())

    def checked_scrape(self, exporter):
        """A scrape, which must keep the freshness rule and claim no more contact than it had."""
        asked_at = time.time()
        scrape = exporter.scrape()
        shown = scrape.value("headroom_node_requests", node="clock", resource="memory")
        assert shown or not scrape.up
        if shown and (missed := bisect_right(self.stamps, shown)) < len(self.stamps):
            outdated_at = self.stored_at[missed]
            assert not scrape.up or asked_at - outdated_at <= self.longest
            assert (
                scrape.value("headroom_informer_last_contact_timestamp_seconds", kind="pods") <= outdated_at
            )
        return scrape
