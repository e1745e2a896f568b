"""From a view to the stretch of review time that it shows, and the periods into which charts cut it."""

import time
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from reviewpulse.counts import Counts
from reviewpulse.dashboard.view import RANGES, RECENT, View
from reviewpulse.review import DAY, HOUR
from reviewpulse.store import Store
from reviewpulse.store.search import READ_LIMIT, Selection, counted, matching, stored_counts

WEEK = 7 * DAY
STEPS = {
    10: "10 seconds",
    60: "minute",
    300: "5 minutes",
    HOUR: "hour",
    3 * HOUR: "3 hours",
    6 * HOUR: "6 hours",
    DAY: "day",
    WEEK: "week",
    4 * WEEK: "4 weeks",
}
# "Recent" is the first of these that holds so many reviews, or else all time.
RECENT_RANGES, RECENT_REVIEWS = ("14d", "30d", "90d", "1y"), 100
MOST_PERIODS = 92
MOST_WEEKS = 320  # in any longer period an incident drowns
FEWEST_PERIODS = 7
ENOUGH_A_PERIOD = 8  # with fewer reviews than this, longer periods read better
_MONDAY = 4 * DAY  # the first after the epoch


class Window(NamedTuple):
    selection: Selection
    periods: range
    oldest: int  # the times of the apps' first and last reviews
    newest: int
    shortened: bool  # only the newest `READ_LIMIT` reviews of a range under an hour's precision are shown

    @property
    def shown(self) -> tuple[int, int]:
        """The range, less any part of it from before the first review."""
        return self.period(0)[0], self.period(-1)[1]

    def period(self, index: int) -> tuple[int, int]:
        start = self.periods[index]
        return max(start, self.selection.start), min(start + self.periods.step, self.selection.end)

    def counts(self, store: Store) -> Counts:
        return _counts(store, self.selection, self.periods.step)

    @property
    def before(self) -> Selection:
        """The same stretch one range earlier, cut as far in as this one has got."""
        start, end = self.selection.start, self.selection.end
        reached = min(end, _up(self.newest + 1, HOUR if self.periods.step >= HOUR else 1))
        return replace(self.selection, start=2 * start - end, end=reached - (end - start))

    @property
    def knows_before(self) -> bool:
        """Whether the reviews reach far enough back for their numbers, and not only their shares, to be compared."""
        return self.oldest < self.before.start + (self.selection.end - self.selection.start) / 10

    def counts_before(self, store: Store) -> Counts | None:
        earlier = self.before
        if earlier.end <= earlier.start or (self.periods.step < HOUR and _size(store, earlier) > READ_LIMIT):
            return None
        return _counts(store, earlier, self.periods.step)


def select(store: Store, view: View) -> Selection:
    return _selection(view, *_bounds(store, view, *_span(store, view)))


def window_of(store: Store, view: View) -> Window:
    oldest, newest = _span(store, view)
    selection = _selection(view, *_bounds(store, view, oldest, newest))
    size = _size(store, selection)
    first, last = max(selection.start, oldest), min(selection.end, newest + 1)
    if first >= last:
        first, last = selection.start, selection.end
    steps, shortened = list(STEPS), False
    if selection.start % HOUR or selection.end % HOUR:  # the counters know nothing finer than an hour
        if last - first > MOST_PERIODS * 300:
            selection = replace(selection, start=selection.start // HOUR * HOUR, end=_up(selection.end, HOUR))
        else:
            steps = [step for step in steps if step < HOUR]
            if shortened := size > READ_LIMIT:
                selection = replace(selection, start=(first := _start_of_newest(store, selection, first)))
    if steps[-1] >= HOUR and size > READ_LIMIT:
        steps = [step for step in steps if step >= HOUR]
    step = _step(steps, last - first, size)
    return Window(selection, range(first - (first - _MONDAY) % step, last, step), oldest, newest, shortened)


def _span(store: Store, view: View) -> tuple[int, int]:
    times = [second for app in view.apps for second in store.reviews.span(app) or ()] or [int(time.time())]
    return min(times), max(times)


def _bounds(store: Store, view: View, oldest: int, newest: int) -> tuple[int, int]:
    dated = view.since or view.until
    if not dated and view.range in RANGES:
        return _last(view.range, newest)
    if not dated and view.range == RECENT:
        for bounds in (_last(name, newest) for name in RECENT_RANGES):
            if _size(store, _selection(view, *bounds)) >= RECENT_REVIEWS:
                return bounds
    start = oldest // DAY * DAY if view.start is None else view.start
    end = view.end or _up(max(newest, start) + 1, HOUR)
    return min(start, end - 1), end


def _last(name: str, newest: int) -> tuple[int, int]:
    """A range ends with the minute, hour or day of the newest review, so that its periods are whole."""
    _, length = RANGES[name]
    end = _up(newest + 1, 10 if length < HOUR else 60 if length < DAY else HOUR if length <= WEEK else DAY)
    return end - length, end


def _selection(view: View, start: int, end: int) -> Selection:
    filters = {name: getattr(view, name) for name in ("versions", "languages", "sentiment", "issue", "stars")}
    return Selection(
        apps=view.apps, start=start, end=end, disagree=view.disagree, text=view.search, phrase=view.phrase, **filters
    )


def _step(steps: list[int], length: int, reviews: int) -> int:
    fitting = [step for step in steps if length / step <= (MOST_WEEKS if step == WEEK else MOST_PERIODS)] or steps[-1:]
    for step, longer in pairwise(fitting):
        if reviews * step / length >= ENOUGH_A_PERIOD or length / longer < FEWEST_PERIODS:
            return step
    return fitting[-1]


def _counts(store: Store, selection: Selection, step: int) -> Counts:
    return stored_counts(store, selection, step) if step >= HOUR else counted(matching(store, selection), step)


def _size(store: Store, selection: Selection) -> int:
    return sum(store.reviews.count(app, selection.start, selection.end) for app in selection.apps)


def _start_of_newest(store: Store, selection: Selection, first: int) -> int:
    """The earliest second from which no more than `READ_LIMIT` reviews lie in the selection."""
    seconds = range(first, selection.end)
    fits = bisect_left(seconds, True, key=lambda start: _size(store, replace(selection, start=start)) <= READ_LIMIT)
    return seconds[min(fits, len(seconds) - 1)]


def _up(second: int, step: int) -> int:
    return -(-second // step) * step
