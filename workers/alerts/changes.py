"""Which changes in an app's alerts are news, given what has been told."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewpulse.review import DAY, HOUR
from reviewpulse.store.deliveries import Told
from reviewpulse.trends.alert import Alert

Event = Literal["opened", "updated", "resolved", "withdrawn"]

SHIFT = DAY  # how far late reviews may move an alert, and leave it the same incident
GROWTH = 2  # times the size last told, for an update


class Change(NamedTuple):
    event: Event
    alert: Alert | None  # None once it is withdrawn
    told: Told  # the log's entry once this has been told


def news(alerts: Sequence[Alert], log: Sequence[Told], now: int, horizon: float) -> Iterator[Change]:
    """At most one change an alert. Those before `horizon`, in review time, are history."""
    alert_of = {told: _nearest(alerts, told) for told in log}
    last_told = {alert: told for told, alert in sorted(alert_of.items(), key=lambda pair: pair[0].raised)}
    for alert in alerts:
        told = last_told.get(alert)
        if event := _event(alert, told, horizon):
            yield Change(event, alert, _entry(alert, told, event, now))
    for told, found in alert_of.items():
        # The hour in progress can pass the test, fail it as it fills, and pass again, so wait for it to end.
        if told.open and not found and now >= told.sent + HOUR and told.until >= horizon:
            yield Change("withdrawn", None, replace(told, messages=told.messages + 1, sent=now, open=False, count=0))


def _nearest(alerts: Sequence[Alert], told: Told) -> Alert | None:
    def distance(alert: Alert) -> float:
        return max(alert.since - told.raised, told.raised - (alert.resolved or inf), 0)

    return min((alert for alert in reversed(alerts) if distance(alert) <= SHIFT), key=distance, default=None)


def _event(alert: Alert, told: Told | None, horizon: float) -> Event | None:
    if told is None:  # one that is still open is news, however late its first reviews were seen
        return "opened" if (alert.raised if alert.resolved else alert.until) >= horizon else None
    if alert.resolved:
        return "resolved" if told.open and alert.resolved >= horizon else None
    grown = alert.until > told.until and alert.surge.count >= GROWTH * told.count
    return "updated" if grown and alert.until >= horizon else None


def _entry(alert: Alert, told: Told | None, event: Event, now: int) -> Told:
    return Told(
        id=told.id if told else alert.id,
        messages=told.messages + 1 if told else 1,
        sent=now,
        open=event != "resolved",
        raised=alert.raised,
        until=alert.until,
        count=alert.surge.count,
    )
