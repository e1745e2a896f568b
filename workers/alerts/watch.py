"""The worker's background thread: look at the alerts, queue what is news, send what is queued."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import Event

from prometheus_client import Gauge
from redis import RedisError

from reviewpulse.review import DAY, is_simulated
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.alerts import current_alerts, share_sensitivity
from reviewpulse.store.deliveries import Outbox
from reviewpulse.workers.alerts.announcer import Announcer
from reviewpulse.workers.alerts.channels import FRESH, channels_of

TICK_SECONDS = 0.5
LOOK_SECONDS = 2
DUTY = 0.02  # of one core, at most: the thread shares the GIL with the pipeline
PARTING_SECONDS = 8

OPEN_ALERTS = Gauge("reviewpulse_open_alerts", "Alerts that are open")

log = logging.getLogger(__name__)


def watch_alerts(store: Store, settings: Settings, stop: Event) -> None:
    """Runs until `stop` is set, through any outage of Redis or a channel, and then sends what it still can."""
    watcher, next_look = Watcher(store, settings), 0.0
    while not stop.is_set():
        if time.monotonic() >= next_look:
            began = time.thread_time()
            watcher.look()
            next_look = time.monotonic() + max(LOOK_SECONDS, (time.thread_time() - began) / DUTY)
        watcher.send()
        stop.wait(TICK_SECONDS)
    watcher.part()


class Watcher:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._outboxes = {channel: Outbox(store.redis, channel.name) for channel in channels_of(settings)}
        self._announcer = Announcer(store, settings, list(self._outboxes.values()))
        self._open: dict[str, int] = {}
        self._old_reviews: dict[str, int] = {}
        self._shared = False

    def look(self) -> None:
        with _surviving():
            if not self._shared:
                share_sensitivity(self._store, self._settings)
                self._shared = True
            apps = self._store.apps()
            for app in apps:
                with _surviving():
                    self._look_at(app)
            OPEN_ALERTS.set(sum(self._open.get(app, 0) for app in apps))
            if self._outboxes:
                self._announcer.tell_of_sources()

    def send(self) -> None:
        for channel, outbox in self._outboxes.items():
            with _surviving():
                channel.send_next(outbox)

    def part(self) -> None:
        """Sends the alerts of a run that ends with its file. What cannot be sent in time waits for the next worker."""
        if not self._outboxes:
            return
        self.look()
        self.look()  # the first may only have found that an import has moved on
        deadline = time.monotonic() + PARTING_SECONDS
        with _surviving():
            while time.monotonic() < deadline and any(box and not box.problem() for box in self._outboxes.values()):
                self.send()
                time.sleep(0.1)

    def _look_at(self, app: str) -> None:
        rehearsal = is_simulated(app) and self._settings.alert_simulations
        if not rehearsal and self._is_importing(app):
            return
        alerts = current_alerts(self._store, self._settings, app)
        self._open[app] = sum(not alert.resolved for alert in alerts)
        if self._outboxes and (rehearsal or not is_simulated(app)):
            while self._announcer.tell_next_change(app, -inf if rehearsal else time.time() - FRESH):
                pass

    def _is_importing(self, app: str) -> bool:
        """Whether its past grew since the last look. Half a history gives a false usual level, at the greatest cost."""
        before = self._old_reviews.get(app, 0)
        self._old_reviews[app] = old = self._store.reviews.count(app, end=(time.time() - FRESH) // DAY * DAY)
        return old > 1.01 * before


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except RedisError as error:  # the pipeline reports an outage itself
        log.debug("alerts wait for Redis: %s", error)
    except Exception:
        log.exception("the alerts could not be brought up to date")
