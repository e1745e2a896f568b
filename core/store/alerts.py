"""Each app's alerts, kept with the revision of the counts. Whoever finds them stale brings them up to date."""

import time
from contextlib import suppress
from math import inf

import msgspec
from redis import ResponseError

from reviewpulse.counts import Counts
from reviewpulse.review import DAY, HOUR
from reviewpulse.settings import Settings
from reviewpulse.store import Store, keys
from reviewpulse.store.counts import BUCKETS
from reviewpulse.store.entry import StoredReview
from reviewpulse.store.keys import AppKeys
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.incidents import Settled, find_alerts
from reviewpulse.trends.surges import ENOUGH_REVIEWS
from reviewpulse.trends.timeline import complaining_of
from reviewpulse.trends.usual import HISTORY

SAMPLE = 2000  # reviews read on each side of an alert's start
METHOD = 1  # raise it when `find_alerts` would give another list for the same counts


class _Basis(msgspec.Struct, frozen=True):
    """What a stored list was computed from."""

    born: str  # changes when the app is emptied
    sensitivity: float
    revision: int
    now: int  # the hour at which review time stood


class _Stored(msgspec.Struct, frozen=True):
    basis: _Basis
    alerts: list[Alert]


def current_alerts(store: Store, settings: Settings, app: str | None = None) -> list[Alert]:
    """One app's alerts or everyone's, oldest first, as the counts stand now."""
    sensitivity = float(store.redis.get(keys.SENSITIVITY) or settings.sensitivity)
    polls = store.sources.last_polls()
    apps = store.apps() if app is None else [app]
    alerts = (alert for name in apps for alert in _of_app(store, name, sensitivity, polls.get(name, 0)))
    return sorted(alerts, key=lambda alert: (alert.raised, alert.app))


def complaints(store: Store, alert: Alert) -> tuple[list[StoredReview], list[StoredReview]]:
    """For quotes and rising phrases: the alert's newest reviews, and those of the same kind from before it."""
    selected = complaining_of(alert.issue)

    def between(start: float, end: float) -> list[StoredReview]:
        return [review for review in store.reviews.newest(alert.app, SAMPLE, start, end) if selected(review.labels)]

    return between(alert.since, alert.until), between(-inf, alert.since)


def share_sensitivity(store: Store, settings: Settings) -> None:
    """Makes a worker's setting everyone's, so that `status` and the dashboard show the alerts that were sent."""
    store.redis.set(keys.SENSITIVITY, settings.sensitivity)


def _of_app(store: Store, app: str, sensitivity: float, polled: int) -> list[Alert]:
    # The revision is read before the counts, so whatever changes meanwhile is looked at again next time.
    born, _, revision = store.counts.revision(app).partition("/")
    span = store.reviews.span(app)
    if not born or not span:
        return []
    now = min(max(span[1], polled), int(time.time()))  # a review dated tomorrow must not resolve today's alert
    basis = _Basis(born, sensitivity, int(revision), now // HOUR * HOUR)
    key, field = AppKeys(app).alerts, f"list:{METHOD}"
    record = store.redis.hget(key, field)
    stored = msgspec.json.decode(record, type=_Stored) if record else None
    if stored and stored.basis == basis:
        return stored.alerts
    settled = _settled(store, app, stored, basis)
    alerts = find_alerts(app, _history(store, app, settled.time, span[0]), sensitivity, basis.now, settled)
    with suppress(ResponseError):  # Redis is full, or this user may only read
        store.redis.hset(key, field, msgspec.json.encode(_Stored(basis, alerts)))
    return alerts


def _settled(store: Store, app: str, stored: _Stored | None, basis: _Basis) -> Settled:
    """The part of the stored list that lies before every changed count."""
    if not stored or (stored.basis.born, stored.basis.sensitivity) != (basis.born, basis.sensitivity):
        return Settled()
    kind, width = BUCKETS[HOUR]
    changed = store.redis.zrangebyscore(AppKeys(app).changes, f"({stored.basis.revision}", inf)
    starts = [int(name[len(kind) + 1 :]) * width for name in changed if name.startswith(kind.encode())]
    return Settled.before(min(stored.basis.now, basis.now, *starts), stored.alerts)


def _history(store: Store, app: str, since: int, oldest: int) -> Counts:
    """The hours from `since` on, and those before it on which they are judged."""
    recent = store.reviews.newest(app, ENOUGH_REVIEWS, end=since - 2 * DAY)
    start = min([since - HISTORY - 3 * DAY, *(review.time for review in recent)]) // DAY * DAY
    hourly = store.counts.hourly(app, start)
    return {start: {}} | hourly if oldest < start else hourly  # the empty hour says that the app is this old
