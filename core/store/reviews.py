"""Reading stored reviews."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import inf

from redis import Redis

from reviewpulse.store.entry import StoredReview, decode_entry
from reviewpulse.store.keys import AppKeys

PAGE = 2000


class ReviewReader:
    """Ranges are in UTC seconds, and hold their start but not their end."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def get(self, app: str, id: str) -> StoredReview | None:
        return next(iter(self._load(app, [id.encode()])), None)

    def count(self, app: str, start: float = -inf, end: float = inf) -> int:
        return int(self._redis.zcount(AppKeys(app).times, start, f"({end}"))

    def span(self, app: str) -> tuple[int, int] | None:
        """The times of the oldest and the newest review."""
        times = AppKeys(app).times
        pipeline = self._redis.pipeline().zrange(times, 0, 0, withscores=True).zrange(times, -1, -1, withscores=True)
        oldest, newest = pipeline.execute()
        return (int(oldest[0][1]), int(newest[0][1])) if newest else None

    def newest(self, app: str, limit: int, start: float = -inf, end: float = inf) -> list[StoredReview]:
        return list(islice(chain.from_iterable(self.pages(app, start, end, min(limit, PAGE))), limit))

    def pages(self, app: str, start: float = -inf, end: float = inf, size: int = PAGE) -> Iterator[list[StoredReview]]:
        """Newest first. Reviews that arrive meanwhile make none repeat and none go missing."""
        times, upper, skip = AppKeys(app).times, f"({end}", 0
        seen: set[bytes] = set()  # the ids given so far at the second `upper`
        while found := self._redis.zrevrangebyscore(times, upper, start, skip, size, withscores=True):
            if page := self._load(app, [id for id, _ in found if id not in seen]):
                yield page
            if len(found) < size:
                return
            last = found[-1][1]
            if str(last) != upper:
                upper, skip, seen = str(last), 0, set()
            at_last = [id for id, second in found if second == last]
            seen.update(at_last)
            skip += len(at_last)

    def corrected(self, app: str) -> list[StoredReview]:
        """The reviews whose labels a person has set."""
        return self._load(app, sorted(self._redis.smembers(AppKeys(app).corrected)))

    def _load(self, app: str, ids: Sequence[bytes]) -> list[StoredReview]:
        records = self._redis.hmget(AppKeys(app).reviews, ids) if ids else []
        pairs = zip(ids, records, strict=True)
        return [StoredReview.of(app, id.decode(), decode_entry(record)) for id, record in pairs if record]
