"""Changes to the stored reviews. Each is a compare-and-swap, so repeats and races cannot count twice."""

from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import repeat
from typing import Any, NamedTuple

from msgspec import msgpack
from redis import Redis
from redis.client import Pipeline

from reviewpulse.labels import Predictions
from reviewpulse.review import Reviews, is_simulated
from reviewpulse.store import keys
from reviewpulse.store.entry import Entry, StoredReview, decode_entry, encode_entries
from reviewpulse.store.keys import AppKeys

PER_CALL = 1500  # Lua unpacks under 8,000 values, and an edit can need four
SWAP, CLEAR = (files(__package__).joinpath(name).read_bytes() for name in ("swap.lua", "clear.lua"))

Call = tuple[bytes | int | str, ...]  # the arguments of EVAL
Change = Callable[[int, Entry | None], Entry | None]
"""From a review's row and its stored entry to the entry that it should have."""


class Addition(NamedTuple):
    """Labelled reviews of one app."""

    app: str
    ids: list[str]
    entries: list[Entry]
    started: int  # milliseconds at which their replay began; 0 if there was none

    @classmethod
    def of(cls, reviews: Reviews, predictions: Predictions, started: int = 0) -> Addition:
        columns = zip(reviews.versions, reviews.stars, predictions.labels, strict=True)
        cells = [f"{version}\t{stars}\t{labels.key}" for version, stars, labels in columns]
        entries = map(
            Entry, reviews.times, cells, predictions.scores, repeat(predictions.model), repeat(0), reviews.texts
        )
        return cls(reviews.apps[0], reviews.ids, list(entries), started)

    @property
    def generation(self) -> str:
        return str(self.started) if is_simulated(self.app) else ""

    def latest(self, row: int, stored: Entry | None) -> Entry:
        return stored.edited(self.entries[row]) if stored else self.entries[row]


class Writer:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, *additions: Addition) -> None:
        """Returns once Redis has confirmed every review. New reviews take one round trip, and one write to disk."""
        pipeline, calls = self._redis.pipeline(transaction=False), []
        for addition in additions:
            pipeline.zadd(keys.APPS, {addition.app: addition.started}, gt=True)
            if addition.generation:
                pipeline.eval(*_clear(addition.app, addition.generation))
            for start in range(0, len(addition.ids), PER_CALL):
                rows = slice(start, start + PER_CALL)
                calls.append((len(pipeline), addition, start))
                pipeline.eval(*_swap(addition.app, addition.generation, addition.ids[rows], addition.entries[rows]))
        replies = _execute(pipeline)
        for place, addition, start in calls:
            found = {start + row: record for row, record in _conflicts(replies[place])}
            self._settle(addition.app, addition.generation, addition.ids, found, addition.latest)

    def correct(self, app: str, id: str, text: str, sentiment: str | None = None, issue: str | None = None) -> bool:
        """Records a person's labels for this text. False if the review has since been edited or removed."""
        applied = False

        def corrected(_: int, stored: Entry | None) -> Entry | None:
            nonlocal applied
            applied = stored is not None and stored.text == text
            return stored.correct(sentiment, issue) if stored and applied else stored

        self._change(app, [id], corrected)
        return applied

    def relabel(self, reviews: Sequence[StoredReview], predictions: Predictions) -> None:
        """Gives one app's stored reviews new labels, apart from those that a person set."""

        def relabelled(row: int, stored: Entry | None) -> Entry | None:
            if stored is None or (stored.text, stored.cell.stars) != (reviews[row].text, reviews[row].stars):
                return stored
            return stored.relabelled(predictions.labels[row], predictions.scores[row], predictions.model)

        self._change(reviews[0].app, [review.id for review in reviews], relabelled)

    def remove(self, app: str) -> None:
        self._redis.eval(*_clear(app, ""))
        self._redis.zrem(keys.APPS, app)

    def _change(self, app: str, ids: list[str], change: Change) -> None:
        for start in range(0, len(ids), PER_CALL):
            found = self._redis.hmget(AppKeys(app).reviews, ids[start : start + PER_CALL])
            self._settle(app, "", ids, dict(enumerate(found, start)), change)

    def _settle(self, app: str, generation: str, ids: list[str], found: dict[int, bytes], change: Change) -> None:
        """Applies the change to the records found, again for each one that moved in the meantime."""
        while True:
            rows, entries = [], []
            for row, record in found.items():
                stored = decode_entry(record) if record else None
                if (entry := change(row, stored)) and entry != stored:
                    rows.append(row)
                    entries.append(entry)
            if not rows:
                return
            call = _swap(app, generation, [ids[row] for row in rows], entries, [found[row] for row in rows])
            found = {rows[place]: record for place, record in _conflicts(self._redis.eval(*call))}


def _swap(app: str, generation: str, ids: list[str], entries: list[Entry], expected: Sequence[bytes] = ()) -> Call:
    columns = (
        ids,
        [entry.time for entry in entries],
        [entry.cell_key for entry in entries],
        [record.decode() if record else False for record in expected],
        [bool(entry.corrected) for entry in entries] if expected else [],
    )
    return _call(SWAP, app, generation, encode_entries(entries), b"".join(map(msgpack.encode, columns)))


def _clear(app: str, generation: str) -> Call:
    return _call(CLEAR, app, generation)


def _call(script: bytes, app: str, *arguments: str | bytes) -> Call:
    app_keys = AppKeys(app)
    return script, len(app_keys.fixed), *app_keys.fixed, app_keys.prefix, *arguments


def _conflicts(reply: list[Any]) -> Iterator[tuple[int, bytes]]:
    return zip(reply[::2], reply[1::2], strict=True)


def _execute(pipeline: Pipeline) -> list[Any]:
    """redis-py's own error would quote the command, and with it the reviews."""
    replies = list(pipeline.execute(raise_on_error=False))
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies
