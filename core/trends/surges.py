"""The test for a surge. At each hour it uses nothing later. docs/alerts.md gives the reasoning."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewpulse.labels import NEGATIVE
from reviewpulse.trends.evidence import Floats, count_rise, share_rise
from reviewpulse.trends.timeline import Timeline, complaining_of, issues_of
from reviewpulse.trends.usual import (
    HISTORY_DAYS,
    LEAST_DAYS,
    LEAST_SPREAD,
    Level,
    daily_rhythm,
    running_total,
    usual_bounds,
    usual_level,
)

Hours = NDArray[np.intp]
Mask = NDArray[np.bool]

WINDOWS = np.array([1, 3, 6, 12, 24, 48])  # hours
LEAST_COUNT = 5
WEEK = 7
LEAP = 4
ENOUGH_REVIEWS = 200  # to know an app's usual shares
DRIFT = 0.07  # a share wanders by about this part of itself with no fault

# Standard deviations, for about one false alert a year on the made-up streams of benchmarks/incidents.py.
NEGATIVE_EVIDENCE = 3.5, 4.0  # for the count; for the share during a flood, or for a count that no share bears out
ISSUE_EVIDENCE = 4.5, 4.5  # there are ten classes
LEAST_SHARE_EVIDENCE = 1.65
LEAP_EVIDENCE = 4.5


class Spans(NamedTuple):
    start: Hours
    stop: Hours

    def sums(self, running: Floats) -> Floats:
        return running[self.stop] - running[self.start]

    def where(self, chosen: Mask) -> Spans:
        return Spans(self.start[chosen], self.stop[chosen])


class Traffic:
    """All of an app's reviews, as running totals: the background against which complaints are judged."""

    def __init__(self, timeline: Timeline) -> None:
        hourly = timeline.hourly()
        self.rhythm = daily_rhythm(hourly)
        self.elapsed = running_total(self.rhythm)  # in days, with each hour weighted by the rhythm
        self.reviews = running_total(hourly)
        self.complaints = running_total(timeline.hourly(lambda labels: bool(issues_of(labels))))
        self._praise = running_total(timeline.hourly(lambda labels: labels.sentiment != NEGATIVE))
        self._praise_level = usual_level(np.diff(self._praise[::24]))

    def is_known(self, hours: Hours) -> Mask:
        days = hours // 24
        return (days > WEEK) | ((days > LEAST_DAYS) & (self.reviews[days * 24] >= ENOUGH_REVIEWS))

    def history(self, windows: Spans) -> Spans:
        """What gives the usual shares: the month before, or more for a quiet or seasonal app."""
        stop = np.minimum(windows.start, windows.stop - 24)
        enough = np.searchsorted(self.reviews, self.reviews[stop] - ENOUGH_REVIEWS, side="right") - 1
        return Spans(np.maximum(np.minimum(stop - HISTORY_DAYS * 24, enough), 0), stop)

    def rise(self, running: Floats, level: Level, windows: Spans) -> Floats:
        days = (windows.stop - 1) // 24
        return count_rise(windows.sums(running), level.mean[days] * windows.sums(self.elapsed), level.spread[days])

    def flood(self, windows: Spans) -> Floats:
        """The evidence that praise has risen, in each window or in the day that ends with it."""
        days = Spans(windows.stop - 24, windows.stop)
        return np.maximum(*(self.rise(self._praise, self._praise_level, spans) for spans in (windows, days)))


class Series:
    """An app's negative reviews (`issue` is None), or those of one issue class."""

    def __init__(self, timeline: Timeline, traffic: Traffic, issue: str | None) -> None:
        self.timeline, self.traffic, self.issue = timeline, traffic, issue
        self.running = running_total(timeline.hourly(complaining_of(issue)))
        daily = np.diff(self.running[::24])
        self._level = usual_level(daily)
        # An app that has grown for a week is not surging.
        self._lately = self._level._replace(mean=np.maximum(self._level.mean, usual_level(daily, WEEK).mean))

    def count(self, start: int, stop: int) -> int:
        return int(self.running[stop] - self.running[start])

    def usual(self, start: int, stop: int) -> Floats:
        """Hour by hour, at the level that held at `start`."""
        return np.asarray(self._level.mean[start // 24] * self.traffic.rhythm[start:stop])

    def is_high(self, hours: Hours) -> Mask:
        """Whether the day that ends with each of these hours is above the usual range."""
        _, high = usual_bounds(self._level.mean[hours // 24], self._level.spread[hours // 24])
        return Spans(hours - 23, hours + 1).sums(self.running) > np.maximum(high, LEAST_COUNT - 1)

    def leaps(self, hour: int) -> bool:
        """Whether this hour is a surge even against several times the two days before it."""
        lately = self.count(hour - 48, hour) / 48
        return bool(count_rise(self.count(hour, hour + 1), LEAP * max(lately, 1), LEAST_SPREAD) >= LEAP_EVIDENCE)

    def surging(self, sensitivity: float, earliest: int) -> Hours:
        """The hours at whose end a window holds too many of these reviews, and more traffic does not explain it."""
        enough, strong = np.array(ISSUE_EVIDENCE if self.issue else NEGATIVE_EVIDENCE) / sensitivity**0.5
        windows = self._windows(earliest)
        # Two days may show a share, but not the count: yesterday's resolved incident would be raised again.
        last_day = Spans(np.maximum(windows.start, windows.stop - 24), windows.stop)
        rise = self.traffic.rise(self.running, self._lately, last_day)
        windows, rise = windows.where(rise >= enough), rise[rise >= enough]
        passing = self._share_rises(windows, self.traffic.reviews, strong)
        if self.issue is None:
            passing |= self._are_most(windows, enough) & (rise >= strong)
        else:
            passing |= self._share_rises(windows, self.traffic.complaints, strong)
        return np.unique(windows.stop[passing] - 1)

    def _windows(self, earliest: int) -> Spans:
        """Those worth testing: they end in an hour with such a review, and hold enough of them."""
        hours = np.flatnonzero(np.diff(self.running))
        stop = hours[(hours >= earliest) & self.traffic.is_known(hours)] + 1
        windows = Spans(np.ravel(stop[:, None] - WINDOWS), stop.repeat(len(WINDOWS)))
        return windows.where(windows.sums(self.running) >= LEAST_COUNT)

    def _share_rises(self, windows: Spans, whole: Floats, evidence: float) -> Mask:
        """A flood of praise brings its usual share of complaints, in their usual mix. A fault changes one of them."""
        history, count = self.traffic.history(windows), windows.sums(self.running)
        # The half and the one keep the test honest at small counts.
        rise = share_rise(count - 0.5, windows.sums(whole), history.sums(self.running) + 1, history.sums(whole) + 1)
        # A long window needs less, as it gives chance fewer separate tries. With no flood in sight, little is needed.
        in_a_flood = evidence / (windows.stop - windows.start) ** 0.1
        needed = np.minimum(np.maximum(self.traffic.flood(windows), LEAST_SHARE_EVIDENCE), in_a_flood)
        return np.asarray(rise >= needed * np.sqrt(1 + count * DRIFT**2))

    def _are_most(self, windows: Spans, evidence: float) -> Mask:
        """Reviews that are mostly negative, either clearly or as they long have been, are no flood of praise."""
        history, reviews = self.traffic.history(windows), self.traffic.reviews
        lead = 2 * windows.sums(self.running) - windows.sums(reviews)
        long_been = 2 * history.sums(self.running) > np.maximum(history.sums(reviews), ENOUGH_REVIEWS / 4)
        return np.asarray(lead > np.where(long_been, 0, evidence * np.sqrt(windows.sums(reviews))))
