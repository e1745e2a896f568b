"""The test for a surge. At each hour it uses nothing later. docs/alerts.md gives the reasoning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviewpulse.trends.evidence import Floats, count_rise, share_rise
from reviewpulse.trends.timeline import Timeline, complaining_of, issues_of
from reviewpulse.trends.usual import HISTORY_DAYS, LEAST_DAYS, daily_rhythm, running_total, usual_bounds, usual_level

Hours = NDArray[np.intp]

WINDOWS = np.array([1, 3, 6, 12, 24])  # hours
LEAST_COUNT = 5
WEEK = 7
ENOUGH_REVIEWS = 200  # to know an app's usual shares

# Standard deviations. By chance alone, each test passes about once a year on hourly looks; there are ten classes.
NEGATIVE_EVIDENCE = 4.0
ISSUE_EVIDENCE = 4.5
DRIFT = 0.07  # a share wanders by about this part of itself with no fault
SHARE_ALLOWANCE = 0.5  # the share is tested only once the count has passed, so it may be this much weaker


class Traffic:
    """All of an app's reviews: the background against which complaints are judged."""

    def __init__(self, timeline: Timeline) -> None:
        hourly = timeline.hourly()
        self.rhythm = daily_rhythm(hourly)
        self.elapsed = running_total(self.rhythm)  # in days, weighted by the rhythm
        self.reviews = running_total(hourly)
        self.complaints = running_total(timeline.hourly(lambda labels: bool(issues_of(labels))))

    def history(self, hours: Hours) -> Hours:
        """Where the reviews that give the usual shares start: a month back, or further for a quiet or seasonal app."""
        enough = np.searchsorted(self.reviews, self.reviews[hours] - ENOUGH_REVIEWS, side="right") - 1
        return np.maximum(np.minimum(hours - HISTORY_DAYS * 24, enough), 0)

    def is_known(self, hours: Hours) -> NDArray[np.bool]:
        days = hours // 24
        return (days > WEEK) | ((days > LEAST_DAYS) & (self.reviews[days * 24] >= ENOUGH_REVIEWS))


@dataclass(eq=False)
class Series:
    """An app's negative reviews (`issue` is None), or those of one issue class."""

    timeline: Timeline
    traffic: Traffic
    issue: str | None

    def __post_init__(self) -> None:
        self.running = running_total(self.timeline.hourly(complaining_of(self.issue)))
        daily = np.diff(self.running[::24])
        self.level = usual_level(daily)
        self._lately = np.maximum(self.level.mean, usual_level(daily, WEEK).mean)

    def count(self, start: int, stop: int) -> int:
        return int(self.running[stop] - self.running[start])

    def usual(self, start: int, stop: int) -> Floats:
        """Hour by hour, at the level that held at `start`."""
        return np.asarray(self.level.mean[start // 24] * self.traffic.rhythm[start:stop])

    def is_high(self, hours: Hours) -> NDArray[np.bool]:
        """Whether the day that ends with each of these hours is above the usual range."""
        _, high = usual_bounds(self.level.mean[hours // 24], self.level.spread[hours // 24])
        return self.running[hours + 1] - self.running[hours - 23] > np.maximum(high, LEAST_COUNT - 1)

    def surging(self, sensitivity: float, earliest: int) -> Hours:
        """The hours at whose end some window holds too many of these reviews, and more traffic does not explain it."""
        evidence = (NEGATIVE_EVIDENCE if self.issue is None else ISSUE_EVIDENCE) / sensitivity**0.5
        start, stop = self._windows(earliest)
        days = (stop - 1) // 24
        expected = self._lately[days] * (self.traffic.elapsed[stop] - self.traffic.elapsed[start])
        too_many = count_rise(self.running[stop] - self.running[start], expected, self.level.spread[days]) >= evidence
        start, stop = start[too_many], stop[too_many]
        return np.unique(stop[self._outgrows_traffic(start, stop, evidence - SHARE_ALLOWANCE)] - 1)

    def _windows(self, earliest: int) -> tuple[Hours, Hours]:
        """Those worth testing: they end in an hour with such a review, and hold enough of them."""
        hours = np.flatnonzero(np.diff(self.running))
        stop = hours[(hours >= earliest) & self.traffic.is_known(hours)] + 1
        rows, sizes = np.nonzero(self.running[stop, None] - self.running[stop[:, None] - WINDOWS] >= LEAST_COUNT)
        return stop[rows] - WINDOWS[sizes], stop[rows]

    def _outgrows_traffic(self, start: Hours, stop: Hours, evidence: float) -> NDArray[np.bool]:
        """A flood of praise brings its usual share of complaints, in their usual mix. A fault changes one of them."""
        until = stop - 24
        since = self.traffic.history(until)
        count, count_before = self.running[stop] - self.running[start], self.running[until] - self.running[since]

        def rises_among(whole: Floats) -> NDArray[np.bool]:
            rise = share_rise(count, whole[stop] - whole[start], count_before, whole[until] - whole[since])
            return rise >= evidence * np.sqrt(1 + count * DRIFT**2)

        reviews = self.traffic.reviews
        if self.issue is not None:
            return rises_among(reviews) | rises_among(self.traffic.complaints)
        # Reviews that are mostly negative are no flood of praise. That is either clear, or as it has long been.
        total, total_before = reviews[stop] - reviews[start], reviews[until] - reviews[since]
        clearly = count - total / 2 >= evidence * np.sqrt(total) / 2
        as_before = (2 * count > total) & (2 * count_before > np.maximum(total_before, ENOUGH_REVIEWS / 4))
        return rises_among(reviews) | clearly | as_before
