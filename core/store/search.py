"""Choosing reviews. There is no text index: a search reads them, newest first, on days whose counts allow a match."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from reviewpulse.counts import Cell, Counts
from reviewpulse.labels import NEGATIVE, POSITIVE
from reviewpulse.review import DAY, HOUR
from reviewpulse.store import Store
from reviewpulse.store.entry import StoredReview
from reviewpulse.trends.phrases import mentions
from reviewpulse.trends.releases import release_of
from reviewpulse.trends.words import fold

NO_VERSION = "none"
READ_LIMIT = 20_000  # reviews that one step of a search reads
_PAGE = 500
_CONTRARY_STARS = {NEGATIVE: (4, 5), POSITIVE: (1, 2)}


class Selection(Struct, frozen=True, kw_only=True):
    """Reviews from `start` to before `end`, in UTC seconds. A filter that is left empty lets all through."""

    apps: tuple[str, ...]
    start: int
    end: int
    versions: tuple[str, ...] = ()  # releases or builds
    languages: tuple[str, ...] = ()
    sentiment: str = ""
    issue: str = ""  # as the main class or a further one
    stars: tuple[int, ...] = ()
    disagree: bool = False  # the stars say the opposite of the text
    text: str = ""
    phrase: str = ""  # matched by stems, as rising phrases are counted

    @property
    def filters_cells(self) -> bool:
        return any((self.versions, self.languages, self.sentiment, self.issue, self.stars, self.disagree))

    @property
    def filters_text(self) -> bool:
        return bool(self.text or self.phrase)

    def allows(self, cell: Cell | StoredReview) -> bool:
        labels, versions = cell.labels, self.versions
        return (
            (not self.issue or self.issue == labels.issue or self.issue in labels.also)
            and (not self.sentiment or self.sentiment == labels.sentiment)
            and (not self.languages or labels.language in self.languages)
            and (not self.stars or cell.stars in self.stars)
            and (not self.disagree or cell.stars in _CONTRARY_STARS.get(labels.sentiment, ()))
            and (not versions or (cell.version or NO_VERSION) in versions or release_of(cell.version) in versions)
        )


class Search:
    """Goes back in time a step at a time. Reviews that arrive meanwhile do not move what it has found."""

    def __init__(self, store: Store, selection: Selection) -> None:
        self.found: list[StoredReview] = []
        self.reached = selection.end  # the time of the last review read
        self.done = False
        self._readings = _readings(store, selection)

    def go_on(self, wanted: int, limit: int = READ_LIMIT) -> list[StoredReview]:
        """Reads until `wanted` reviews are found in all, or `limit` more have been read."""
        for _ in range(limit):
            if len(self.found) >= wanted:
                break
            review, matches = next(self._readings, (None, False))
            if review is None:
                self.done = True
                break
            self.reached = review.time
            if matches:
                self.found.append(review)
        return self.found


def matching(store: Store, selection: Selection) -> Iterator[StoredReview]:
    """All of them, newest first."""
    return (review for review, matches in _readings(store, selection) if matches)


def stored_counts(store: Store, selection: Selection, step: int) -> Counts:
    """By hour or by day, from the counters alone: text filters are not applied, and the ends must be whole hours."""
    parts = [_app_counts(store, app, selection.start, selection.end, step) for app in selection.apps]
    if selection.filters_cells:
        allows = selection.allows
        parts = [
            {second: {cell: n for cell, n in cells.items() if allows(cell)} for second, cells in part.items()}
            for part in parts
        ]
    merged: Counts = {}
    for part in parts:
        for second, cells in part.items():
            if cells:
                merged[second] = Counter(merged[second]) + Counter(cells) if second in merged else cells
    return merged


def counted(reviews: Iterable[StoredReview], step: int) -> Counts:
    counts: Counts = defaultdict(Counter)
    for review in reviews:
        counts[review.time // step * step][Cell(review.version, review.stars, review.labels)] += 1
    return dict(counts)


def exact_counts(store: Store, selection: Selection, step: int) -> Counts:
    """Reads the reviews themselves where the counters cannot answer."""
    if selection.filters_text or selection.start % HOUR or selection.end % HOUR:
        return counted(matching(store, selection), step)
    return stored_counts(store, selection, step)


def _app_counts(store: Store, app: str, start: int, end: int, step: int) -> Counts:
    """Part of a day, at either end, comes by the hour."""
    first, last = -(-start // DAY) * DAY, end // DAY * DAY
    if step < DAY or first >= last:
        return store.counts.hourly(app, start, end)
    head = store.counts.hourly(app, start, first) if start < first else {}
    tail = store.counts.hourly(app, last, end) if last < end else {}
    return head | store.counts.daily(app, first, last) | tail


def _readings(store: Store, selection: Selection) -> Iterator[tuple[StoredReview, bool]]:
    text, phrase = fold(selection.text), selection.phrase
    streams = (_candidates(store, selection, app) for app in selection.apps)
    for review in heapq.merge(*streams, key=attrgetter("time"), reverse=True):
        yield (
            review,
            selection.allows(review)
            and (not text or text in fold(review.text))
            and (not phrase or mentions(review.text, phrase)),
        )


def _candidates(store: Store, selection: Selection, app: str) -> Iterator[StoredReview]:
    for start, end in _promising_spans(store, selection, app):
        for page in store.reviews.pages(app, max(start, selection.start), min(end, selection.end), _PAGE):
            yield from page


def _promising_spans(store: Store, selection: Selection, app: str) -> Iterator[tuple[int, int]]:
    """Runs of days that hold a review with the wanted labels, newest first."""
    if not selection.filters_cells:
        yield selection.start, selection.end
        return
    daily = store.counts.daily(app, selection.start // DAY * DAY, selection.end)
    for promising, run in groupby(reversed(daily), lambda day: any(map(selection.allows, daily[day]))):
        if promising:
            days = list(run)
            yield days[-1], days[0] + DAY
