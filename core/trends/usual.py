"""What an app usually gets, judged for each day from the days before it alone."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from reviewpulse.counts import Counts
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.evidence import Floats, Numbers
from reviewpulse.trends.timeline import Timeline, complaining_of

HISTORY_DAYS = 28
HISTORY = HISTORY_DAYS * DAY
LEAST_DAYS = 3
LEAST_LEVEL = 0.25  # reviews a day: a silent month does not make one complaint a surge
LEAST_SPREAD = 0.2  # no app's true rate is steadier than this
RANGE_DEVIATIONS = 2.0


class Level(NamedTuple):
    """One entry a day."""

    mean: Floats  # reviews a day
    spread: Floats  # how much the true rate varies, as deviation over mean


class Band(NamedTuple):
    usual: float
    low: float
    high: float


def usual_level(daily: Floats, days: int = HISTORY_DAYS) -> Level:
    """The mean of the days before, each cut down to what their median makes plausible, so that surges do not count.

    The first day is left out, since reviews were seen for only part of it.
    """
    known = np.clip(np.arange(len(daily)) - 1, 1, days)
    padded = np.concatenate((np.full(days + 1, -1.0), daily[1:]))
    before = np.sort(sliding_window_view(padded, days)[: len(daily)].astype(np.float32))
    median = np.maximum(before[np.arange(len(daily)), days - 1 - known // 2], 0)
    np.clip(before, 0, (1.5 * median + 2 * np.sqrt(median + 1))[:, None], out=before)
    mean = before.sum(axis=1, dtype=np.float64) / known
    variance = np.einsum("ij,ij->i", before, before, dtype=np.float64) / known - mean**2
    mean = np.maximum(mean, LEAST_LEVEL)
    beyond_chance = np.maximum((variance - mean) / mean**2, LEAST_SPREAD**2)
    return Level(mean, np.sqrt(beyond_chance + 1 / (mean * known)))  # the mean is itself an estimate


def daily_rhythm(hourly: Floats) -> Floats:
    """For each hour, the part of a day's reviews that usually falls in it."""
    by_day = hourly.reshape(-1, 24)
    capped = by_day / np.maximum(by_day.sum(axis=1, keepdims=True) / 100, 1)  # one flood does not set the rhythm
    capped[:1] = 0  # reviews were seen for only part of the first day
    running = running_total(np.round(capped * 64) / 64)  # these add up exactly, wherever the timeline starts
    today = np.arange(len(by_day))
    seen = running[today] - running[np.maximum(today - HISTORY_DAYS, 0)] + 2  # flat until reviews say otherwise
    return np.ravel(seen / seen.sum(axis=1, keepdims=True))


def running_total(values: Floats) -> Floats:
    """Entry n is the sum of the first n values, so that any span's sum is one subtraction."""
    return np.concatenate((np.zeros_like(values[:1]), values.cumsum(axis=0)))


def usual_bounds(expected: Floats, spread: Numbers) -> tuple[Floats, Floats]:
    """Counts are near normal on the square-root scale, whether they are 3 or 3,000."""
    root, reach = np.sqrt(expected), RANGE_DEVIATIONS / 2 * np.sqrt(1 + expected * spread**2)
    return np.maximum(root - reach, 0) ** 2, (root + reach) ** 2


def usual_range(counts: Counts, periods: range) -> list[Band | None]:
    """The negative reviews that each period would usually hold; None where the app has too little history.

    `counts` should reach `HISTORY` before the first period. Periods under a day need hourly counts.
    """
    if not counts or not periods:
        return [None] * len(periods)
    timeline = Timeline(counts, periods[-1] + periods.step)
    level = usual_level(timeline.hourly(complaining_of(None)).reshape(-1, 24).sum(axis=1))
    running = running_total(np.repeat(level.mean, 24) * daily_rhythm(timeline.hourly()))
    edges = (np.array([*periods, periods[-1] + periods.step]) - timeline.start) / HOUR
    expected = np.diff(np.interp(edges, np.arange(len(running)), running))
    days: NDArray[np.intp] = np.maximum(edges[:-1] // 24, 0).astype(np.intp)
    bands = map(
        Band, expected.tolist(), *(bound.tolist() for bound in usual_bounds(expected, level.spread[days])), strict=True
    )
    return [band if day > LEAST_DAYS else None for day, band in zip(days, bands, strict=True)]
