"""Changes to the stored reviews. Each is a compare-and-swap, so repeats and races cannot count twice."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from itertools import repeat
from typing import NamedTuple

from msgspec import msgpack
from redis import Redis

from reviewpulse.labels import Predictions
from reviewpulse.review import Reviews, is_simulated
from reviewpulse.store import keys
from reviewpulse.store.entry import Entry, StoredReview, decode_entry, encode_entries
from reviewpulse.store.keys import AppKeys

PER_CALL = 2000  # Lua unpacks at most 8,000 values, and Redis serves nobody else during a call

Change = Callable[[int, Entry | None], Entry | None]
"""From a review's row and its stored entry to the entry that it should have."""


class Addition(NamedTuple):
    """Labelled reviews of one app."""

    app: str
    ids: list[str]
    entries: list[Entry]
    started: int  # milliseconds at which their replay began; 0 if there was none

    @classmethod
    def of(cls, reviews: Reviews, predictions: Predictions, started: int = 0) -> "Addition":
        columns = zip(reviews.versions, reviews.stars, predictions.labels, strict=True)
        cells = [f"{version}\t{stars}\t{labels.key}" for version, stars, labels in columns]
        entries = map(
            Entry, reviews.times, cells, predictions.scores, repeat(predictions.model), repeat(0), reviews.texts
        )
        return cls(reviews.apps[0], reviews.ids, list(entries), started)


class Writer:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        scripts = files(__package__)
        self._swap_script = redis.register_script(scripts.joinpath("swap.lua").read_bytes())
        self._clear_script = redis.register_script(scripts.joinpath("clear.lua").read_bytes())

    def add(self, addition: Addition) -> None:
        """Returns once Redis has confirmed every review."""
        app, ids, entries, started = addition
        self._redis.zadd(keys.APPS, {app: started}, gt=True)
        generation = str(started) if is_simulated(app) else ""
        if generation:
            self._clear(app, generation)

        def latest(row: int, stored: Entry | None) -> Entry:
            return stored.edited(entries[row]) if stored else entries[row]

        for start in range(0, len(ids), PER_CALL):
            rows = slice(start, start + PER_CALL)
            conflicts = self._swap(app, generation, ids[rows], entries[rows])
            self._settle(app, generation, ids, {start + row: found for row, found in conflicts.items()}, latest)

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
        self._clear(app, "")
        self._redis.zrem(keys.APPS, app)

    def _clear(self, app: str, generation: str) -> None:
        app_keys = AppKeys(app)
        self._clear_script(app_keys.fixed, [app_keys.prefix, generation])

    def _change(self, app: str, ids: list[str], change: Change) -> None:
        for start in range(0, len(ids), PER_CALL):
            found = self._redis.hmget(AppKeys(app).reviews, ids[start : start + PER_CALL])
            self._settle(app, "", ids, dict(enumerate(found, start)), change)

    def _settle(self, app: str, generation: str, ids: list[str], found: dict[int, bytes], change: Change) -> None:
        """Applies the change to the records found, again for each one that moved in the meantime."""
        swap = partial(self._swap, app, generation)
        while found:
            rows, entries = [], []
            for row, record in found.items():
                stored = decode_entry(record) if record else None
                if (entry := change(row, stored)) and entry != stored:
                    rows.append(row)
                    entries.append(entry)
            conflicts = swap([ids[row] for row in rows], entries, [found[row] for row in rows]) if rows else {}
            found = {rows[position]: record for position, record in conflicts.items()}

    def _swap(
        self, app: str, generation: str, ids: list[str], entries: list[Entry], expected: Sequence[bytes] = ()
    ) -> dict[int, bytes]:
        """Returns the stored record of each row that held neither what was expected nor its entry."""
        columns = (
            ids,
            [entry.time for entry in entries],
            [entry.cell_key for entry in entries],
            [record.decode() if record else False for record in expected],
            [bool(entry.corrected) for entry in entries] if expected else [],
        )
        app_keys = AppKeys(app)
        arguments = [app_keys.prefix, generation, encode_entries(entries), b"".join(map(msgpack.encode, columns))]
        reply = self._swap_script(app_keys.fixed, arguments)
        return dict(zip(reply[::2], reply[1::2], strict=True))
