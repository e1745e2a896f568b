"""Counts laid out as arrays over hours, for arithmetic on years of them at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, count
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from reviewpulse.counts import Counts
from reviewpulse.labels import NEGATIVE, NO_ISSUE, UNKNOWN, Labels
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.evidence import Floats

Selection = Callable[[Labels], bool]


def issues_of(labels: Labels) -> tuple[str, ...]:
    """A review counts under its main class and its further ones."""
    return () if labels.issue in (NO_ISSUE, UNKNOWN) else (labels.issue, *labels.also)


def complaining_of(issue: str | None) -> Selection:
    """Selects the reviews of one issue class or, for None, the negative ones."""
    if issue is None:
        return lambda labels: labels.sentiment == NEGATIVE
    return lambda labels: issue in issues_of(labels)


class Timeline:
    """Whole UTC days, from that of the first review to that of the last or of `end`. Hours are numbered from 0."""

    def __init__(self, counts: Counts, end: int = 0) -> None:
        starts = sorted(counts)
        periods = [counts[start] for start in starts]
        self.start = starts[0] // DAY * DAY
        self.days = (max(starts[-1], end) - self.start) // DAY + 1
        self._cells = list(chain.from_iterable(periods))
        self._hours = np.repeat((np.array(starts) - self.start) // HOUR, list(map(len, periods)))
        self._reviews = np.fromiter(chain.from_iterable(cells.values() for cells in periods), np.float64)
        keys, self._label_codes = _encode(map(attrgetter("labels.key"), self._cells))
        self._labels = list(map(Labels.from_key, keys))

    @cached_property
    def issues(self) -> list[str]:
        return sorted(set(chain.from_iterable(map(issues_of, self._labels))))

    def time(self, hour: int) -> int:
        return self.start + hour * HOUR

    def hour(self, time: int) -> int:
        return (time - self.start) // HOUR

    def hourly(self, selection: Selection = lambda _: True) -> Floats:
        weights = self._reviews * self._chosen(selection)[self._label_codes]
        return np.bincount(self._hours, weights, self.days * 24).astype(np.float64, copy=False)

    def versions(self, start: int, stop: int, selection: Selection = lambda _: True) -> Counter[str]:
        rows = slice(*np.searchsorted(self._hours, (start, stop)))
        versions, codes = _encode(map(attrgetter("version"), self._cells[rows]))
        totals = np.bincount(codes, self._reviews[rows] * self._chosen(selection)[self._label_codes[rows]])
        return Counter(dict(zip(versions, map(int, totals), strict=True)))

    def _chosen(self, selection: Selection) -> NDArray[np.bool]:
        return np.fromiter(map(selection, self._labels), np.bool)


def _encode(names: Iterable[str]) -> tuple[list[str], NDArray[np.intp]]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, names), np.intp)
    return list(numbers), codes
