"""Reading counts. They lie in buckets; a reader keeps those it has seen, and fetches again only what changed."""

import threading
from dataclasses import dataclass, field
from math import inf

from redis import Redis

from reviewpulse.counts import Cell, Counts, cell_of
from reviewpulse.review import DAY, HOUR
from reviewpulse.store.keys import AppKeys

BUCKETS = {HOUR: ("hours", DAY), DAY: ("days", 32 * DAY)}  # as swap.lua writes them


@dataclass
class _Seen:
    born: bytes | None = None
    revision: int = 0
    buckets: dict[str, Counts | None] = field(default_factory=dict)  # None: exists, not fetched since it changed


class CountReader:
    """Safe to share between threads. What it returns is shared too: do not change it."""

    def __init__(self, redis: Redis, keep: bool) -> None:
        self._redis, self._keep = redis, keep
        self._seen: dict[str, _Seen] = {}
        self._lock = threading.Lock()

    def revision(self, app: str) -> str:
        """Differs whenever any of the app's reviews or counts does."""
        born, revision = self._redis.hmget(AppKeys(app).state, ["born", "revision"])
        return f"{born.decode()}/{revision.decode()}" if born else ""

    def totals(self, app: str) -> dict[Cell, int]:
        return {cell_of(key.decode()): int(count) for key, count in self._redis.hgetall(AppKeys(app).totals).items()}

    def hourly(self, app: str, start: float = -inf, end: float = inf) -> Counts:
        """The hours that begin from `start` and before `end`, in order."""
        return self._read(app, HOUR, start, end)

    def daily(self, app: str, start: float = -inf, end: float = inf) -> Counts:
        """The UTC days that begin from `start` and before `end`, in order."""
        return self._read(app, DAY, start, end)

    def _read(self, app: str, step: int, start: float, end: float) -> Counts:
        kind, width = BUCKETS[step]
        with self._lock:
            buckets = self._catch_up(app).buckets
            if not self._keep:
                del self._seen[app]
            firsts = sorted(int(name[len(kind) + 1 :]) * width for name in buckets if name.startswith(kind))
            wanted = {f"{kind}:{first // width}": first for first in firsts if start - width < first < end}
            stale = [name for name in wanted if buckets[name] is None]
            pipeline, prefix = self._redis.pipeline(transaction=False), AppKeys(app).prefix
            for name in stale:
                pipeline.hgetall(prefix + name)
            for name, fields in zip(stale, pipeline.execute(), strict=True):
                buckets[name] = _parse(fields, wanted[name], step)
            return {
                second: cells
                for name in wanted
                for second, cells in (buckets[name] or {}).items()
                if start <= second < end
            }

    def _catch_up(self, app: str) -> _Seen:
        keys, seen = AppKeys(app), self._seen.setdefault(app, _Seen())
        pipeline = self._redis.pipeline().hmget(keys.state, ["born", "revision"])
        (born, revision), changed = pipeline.zrangebyscore(keys.changes, f"({seen.revision}", inf).execute()
        revision = int(revision or 0)
        if seen.revision and (born != seen.born or revision < seen.revision):  # emptied, or restored from a backup
            del self._seen[app]
            return self._catch_up(app)
        seen.born, seen.revision = born, revision
        seen.buckets.update(dict.fromkeys(name.decode() for name in changed))
        return seen


def _parse(fields: dict[bytes, bytes], first: int, step: int) -> Counts:
    counts: Counts = {}
    for key, count in fields.items():
        period, _, cell = key.decode().partition("\t")
        counts.setdefault(first + int(period) * step, {})[cell_of(cell)] = int(count)
    return dict(sorted(counts.items()))
