"""Queues each piece of news once, however many workers see it.

A message is queued before the log says so: a crash between the two repeats it, and cannot lose it.
"""

import time
from collections.abc import Sequence

import msgspec

from reviewpulse.review import HOUR
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.alerts import current_alerts
from reviewpulse.store.deliveries import DeliveryLog, Outbox
from reviewpulse.workers.alerts.changes import Change, news
from reviewpulse.workers.alerts.excerpts import Excerpts, excerpts_of
from reviewpulse.workers.alerts.notices import Notice, alert_notice, failing_notice, recovered_notice

SOURCE_PATIENCE = HOUR


class Announcer:
    """Each look is made twice, since taking the turn is a write to disk, and most looks find nothing."""

    def __init__(self, store: Store, settings: Settings, outboxes: Sequence[Outbox]) -> None:
        self._store, self._settings, self._outboxes = store, settings, outboxes
        self._log = DeliveryLog(store.redis)

    def tell_next_change(self, app: str, horizon: float) -> bool:
        born = self._store.counts.revision(app).partition("/")[0]
        if not self._next_change(app, born, horizon):
            return False
        with self._log.turn() as mine:
            if not mine or not (change := self._next_change(app, born, horizon)):
                return False
            quoted = None if change.event == "resolved" else change.alert
            excerpts = excerpts_of(self._store, quoted) if quoted else Excerpts()
            self._queue(alert_notice(app, change, excerpts, self._settings))
            self._log.note_told(app, born, change.told)
            return True

    def tell_of_sources(self) -> None:
        if not self._source_notices():
            return
        with self._log.turn() as mine:
            for source, notice in self._source_notices().items() if mine else ():
                self._queue(notice)
                if notice.event == "source_failing":
                    self._log.note_failing(source, notice.id)
                else:
                    self._log.note_recovered(source)

    def _next_change(self, app: str, born: str, horizon: float) -> Change | None:
        alerts = current_alerts(self._store, self._settings, app)
        return next(news(alerts, self._log.told(app, born), int(time.time()), horizon), None)

    def _source_notices(self) -> dict[tuple[str, str], Notice]:
        told, notices = self._log.failing_sources(), {}
        for source in self._store.sources.watched():
            key, since = (source.app, source.name), source.failing_since
            if key in told and not since:
                notices[key] = recovered_notice(*key, told[key], self._settings)
            elif key not in told and since and since <= time.time() - SOURCE_PATIENCE:
                notices[key] = failing_notice(source, since, self._settings)
        return notices

    def _queue(self, notice: Notice) -> None:
        for outbox in self._outboxes:
            outbox.add(msgspec.json.encode(notice))
