"""Reads one source's new and edited reviews into the pipeline."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from reviewpulse.producers.files import Chunk, ReadOptions, ReviewFile
from reviewpulse.producers.files.records import record_table
from reviewpulse.producers.sender import Sender
from reviewpulse.producers.stores.source import Source, SourceError
from reviewpulse.review import DAY, HOUR, Rejection, Review, Reviews, iso
from reviewpulse.store import Store
from reviewpulse.store.sources import SourceState

# The stores publish a review hours or days after the time that it carries, so it can appear behind the cursor.
SWEEP_BACK = 7 * DAY
SWEEP_REVIEWS_AN_HOUR = 10_000  # half of Google Play's quota
PATIENCE = 300  # seconds; a broker that has lost the reviews never reports them counted
_UNDATED_EDITS = 60  # how often one review may be edited under one date

log = logging.getLogger(__name__)


class Services(NamedTuple):
    """Asked anew for each poll, because a local stack has new addresses after a restart."""

    store: Callable[[], Store]
    sender: Callable[[Callable[[], None]], Sender]  # takes what to call while it waits


class Poller:
    """The store says which reviews are new. The cursor only says how far back to look, and moves after the count."""

    def __init__(self, source: Source, services: Services) -> None:
        self.source, self._services = source, services
        self._store = services.store()
        known = {state.name: state for state in self._store.sources.of_app(source.app)}
        fresh = SourceState(name=source.name, app=source.app, kind=source.kind)
        self.state = known.get(source.name, fresh)
        self._taken_by_twin = max((state.cursor for state in known.values() if state.kind == source.twin), default=0)
        self._last_sent = 0.0
        self._next_sweep = 0.0

    def poll(self) -> int:
        """Returns how many reviews were new or edited."""
        self._store = self._services.store()
        began = int(time.time())
        sweep = began >= self._next_sweep
        times: list[int] = []
        sent = 0
        with ExitStack() as exits:
            sender = cache(
                lambda: exits.enter_context(self._services.sender(self._check_patience))
            )  # a quiet poll needs no Kafka
            for news in self._news(self.state.cursor - SWEEP_BACK * sweep, times):
                self._last_sent = time.monotonic()
                sender().send(news)
                sent += len(news)
            if sent:
                sender().wait_until_counted()
        cursor = min(began, max([self.state.cursor, *times]))
        self.state = replace(self.state, cursor=cursor, polled=began, failing_since=None, reason="")
        if sweep:
            self._next_sweep = began + HOUR * max(1, len(times) / SWEEP_REVIEWS_AN_HOUR)
        return sent

    def _check_patience(self) -> None:
        if time.monotonic() - self._last_sent > PATIENCE:
            raise SourceError("no worker has counted its reviews; they will be sent again")

    def _news(self, back_to: int, times: list[int]) -> Iterator[Reviews]:
        """Reads until a page is past `back_to` and ends in known reviews. Adds each time seen to `times`."""
        for page in self._pages():
            if not (reviews := page.reviews):
                continue
            times += reviews.times
            news = [new for review in reviews if (new := self._if_new(review))]
            if news:
                yield Reviews.of(news)
            if min(reviews.times) < back_to and not (news and news[-1].id == reviews.ids[-1]):
                break
        else:
            self._check_reach(times)

    def _pages(self) -> Iterator[Chunk]:
        source = self.source
        options = ReadOptions(source.app, {"id": source.id_key})
        for records in filter(None, source.pages()):
            file = ReviewFile(record_table(source.name, records, options), options, source.app)
            if not file.dated:
                raise SourceError("the store's reviews have no dates")
            page = Chunk(Reviews(), [])
            for chunk in file.chunks():
                page.reviews.extend(chunk.reviews)
                # Its position changes from poll to poll, and a bad review must count once.
                self._store.health.reject([replace(it, place=source.name) for it in chunk.rejections])
            yield page

    def _if_new(self, review: Review) -> Review | None:
        stored = self._store.reviews.get(review.app, review.id)
        if stored is None:
            return review if review.time > self._taken_by_twin else None
        if review.time > stored.time:
            return review
        edited = (review.text, review.stars) != (stored.text, stored.stars)
        if edited and not self.source.dates_edits and stored.time - review.time < _UNDATED_EDITS:
            return replace(review, time=stored.time + 1)  # the later copy wins, and this is the later one
        return None

    def _check_reach(self, times: list[int]) -> None:
        """The store has no more pages. Says so if reviews may lie beyond them that were never read."""
        source, state = self.source, self.state
        if not times and state.cursor and source.offers_seconds == inf:
            raise SourceError("the store lists no reviews, though it had some before")
        overflowed = len(times) >= source.offers_reviews and min(times) > state.cursor
        if state.polled and (overflowed or time.time() - state.polled > source.offers_seconds):
            reason = f"the store no longer offers all reviews since {iso(state.polled)}; import an export for the gap"
            log.warning("%s: %s", source.name, reason)
            self._store.health.reject([Rejection(source.name, reason, str(state.polled))])
