"""From the hours that surge to one alert for each incident."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from reviewpulse.counts import Counts
from reviewpulse.review import HOUR
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.diagnosis import Incident, describe
from reviewpulse.trends.evidence import count_rise
from reviewpulse.trends.surges import Series, Traffic
from reviewpulse.trends.timeline import Timeline

CALM_HOURS = 6  # without a surge, before an alert can resolve; it also stays open for a day
APART_HOURS = 48


class Settled(NamedTuple):
    """The alerts that were over by a time at which none was open. Later reviews cannot change them."""

    alerts: Sequence[Alert] = ()
    time: int = 0

    @classmethod
    def before(cls, time: int, alerts: Sequence[Alert]) -> Self:
        """`time` is the start of an hour."""
        over = [alert for alert in alerts if alert.resolved and alert.resolved <= time]
        return cls(over, min([time, *(alert.raised - HOUR for alert in alerts[len(over) :])]))


def find_alerts(
    app: str, hourly: Counts, sensitivity: float = 1.0, time: int | None = None, settled: Settled | None = None
) -> list[Alert]:
    """Oldest first. `time` is where review time stands, by default at the newest review: no alert resolves after it.

    With `settled`, the counts need only hold the history on which the hours after it are judged.
    """
    if not hourly:
        return []
    timeline = Timeline(hourly, time or 0)
    traffic = Traffic(timeline)
    series = [Series(timeline, traffic, issue) for issue in (None, *timeline.issues)]
    settled = settled or Settled()
    alerts, now = list(settled.alerts), timeline.hour(time or max(hourly))
    for incident in _incidents(series, sensitivity, timeline.hour(settled.time), now):
        earliest = timeline.hour(alerts[-1].until) if alerts else 0
        alerts.append(describe(app, incident, series, _span(incident, earliest, now)))
    return alerts


def _incidents(series: list[Series], sensitivity: float, start: int, now: int) -> Iterator[Incident]:
    surging: dict[int, list[Series]] = defaultdict(list)
    for one in series:
        for hour in one.surging(sensitivity, start).tolist():
            surging[hour].append(one)
    hours = sorted(surging)
    incident = None
    for hour, following in zip(hours, [*hours[1:], None], strict=False):
        incident = incident or Incident(hour + 1, hour + 1, [])
        incident.surged += [one for one in surging[hour] if one not in incident.surged]
        incident.resolved = _first_calm(incident.surged, max(hour + CALM_HOURS, incident.raised + 23), following or now)
        if incident.resolved is None and following and _is_another(incident, hour, following, surging[following]):
            incident.resolved = following + 1
        incident.latest = hour + 1
        if incident.resolved or not following:
            yield incident
            incident = None


def _is_another(incident: Incident, last: int, hour: int, surging: list[Series]) -> bool:
    """An alert that smoulders must not hide a new fault: one that follows a lull, or dwarfs what went before."""
    leaps = hour - incident.raised >= APART_HOURS and any(one.leaps(hour) for one in surging)
    return leaps or hour - last > APART_HOURS


def _first_calm(surged: list[Series], start: int, stop: int) -> int | None:
    if start >= stop:
        return None
    hours = np.arange(start, stop)
    calm = hours[~np.any([one.is_high(hours) for one in surged], axis=0)]
    return int(calm[0]) + 1 if len(calm) else None


def _span(incident: Incident, earliest: int, now: int) -> tuple[int, int]:
    """The start that best explains the day before the alert, and the end after which little excess was left."""
    first, raised = incident.surged[0], incident.raised
    start = min(max(raised - 24, earliest), raised - 1)
    counts = first.running[raised] - first.running[start:raised]
    since = start + int(count_rise(counts, first.usual(start, raised)[::-1].cumsum()[::-1], 1e-3).argmax())
    if incident.resolved is None:
        return since, max(now + 1, incident.latest)
    main = min(incident.surged, key=lambda one: one.issue is not None)
    last = incident.resolved - 1
    excess = main.running[since + 1 : last + 1] - 1.5 * main.usual(since, last).cumsum()
    return since, max(since + 1 + int(excess.argmax()), raised)
