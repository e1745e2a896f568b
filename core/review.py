"""A review, its limits and its identity."""

import struct
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Self

from msgspec import Meta, Struct, field
from msgspec.structs import astuple
from xxhash import xxh3_64_intdigest

HOUR = 3600
DAY = 24 * HOUR

MAX_TEXT = 50_000
MAX_APP = 200
MAX_ID = 200
MAX_VERSION = 100
EARLIEST = int(datetime(1995, 1, 1, tzinfo=UTC).timestamp())
FUTURE_SLACK = 2 * DAY  # covers any time zone and a wrong clock
NO_STARS = 0
SIMULATED = " (simulated)"

_ONE_LINE = r"\A[^\x00-\x1f\x7f-\x9f]*\Z"
App = Annotated[str, Meta(min_length=1, max_length=MAX_APP + len(SIMULATED), pattern=_ONE_LINE)]
Version = Annotated[str, Meta(max_length=MAX_VERSION, pattern=_ONE_LINE)]
Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID)]
Stars = Annotated[int, Meta(ge=NO_STARS, le=5)]
Text = Annotated[str, Meta(max_length=MAX_TEXT)]


class Review(Struct, frozen=True):
    app: str
    id: str
    time: int  # UTC seconds: its last update, else its creation
    stars: int
    version: str
    text: str


class Reviews(Struct):
    """Reviews as columns, so that whole-batch work stays out of Python loops."""

    apps: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    times: list[int] = field(default_factory=list)
    stars: list[int] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, reviews: Iterable[Review]) -> Self:
        return cls(*map(list, zip(*map(astuple, reviews), strict=True)))

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Review]:
        return map(Review, *astuple(self), strict=True)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(*(column[rows] for column in astuple(self)))

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)(*([column[row] for row in rows] for column in astuple(self)))

    def extend(self, more: Reviews) -> None:
        for column, addition in zip(astuple(self), astuple(more), strict=True):
            column.extend(addition)

    def by_app(self) -> dict[str, Self]:
        rows: dict[str, list[int]] = {app: [] for app in dict.fromkeys(self.apps)}
        if len(rows) == 1:
            return {self.apps[0]: self}
        for row, app in enumerate(self.apps):
            rows[app].append(row)
        return {app: self.take(its_rows) for app, its_rows in rows.items()}


class Rejection(Struct, frozen=True):
    """A row or record that could not be read. It never holds the content."""

    place: str
    reason: str
    digest: str = ""  # of the content, so that two files with one name do not hide each other's bad rows


class Identities:
    """Gives ids to the reviews of one file that have none. Equal reviews are told apart by which repeat they are."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeats: dict[int, int] = {}

    def assign(
        self, apps: Iterable[str], times: Iterable[int], stars: Iterable[int], texts: Iterable[str]
    ) -> list[str]:
        """The texts must be tidy already."""
        rows = zip(apps, times, stars, texts, strict=True)
        digests = [xxh3_64_intdigest(f"{app}\n{second}\n{star}\n{text}".encode()) for app, second, star, text in rows]
        ids = struct.pack(f">{len(digests)}Q", *digests).hex(" ", 8).split()
        seen, repeats = self._seen, self._repeats
        for row, digest in enumerate(digests):
            if digest in seen:
                repeats[digest] = repeat = repeats.get(digest, 0) + 1
                ids[row] += f"-{repeat}"
            else:
                seen.add(digest)
        return ids


def tidy(text: str) -> str:
    """The stored form of a review's text: one kind of line end, and no outer space."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()


def plausible_times() -> range:
    """A date outside this range is a mistake, and would stretch every chart."""
    return range(EARLIEST, int(time.time()) + FUTURE_SLACK)


def is_simulated(app: str) -> bool:
    return app.endswith(SIMULATED)


def simulated(app: str) -> str:
    return app if is_simulated(app) else app + SIMULATED


def iso(second: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
