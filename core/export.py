"""Selected reviews, or their daily counts, as CSV that a spreadsheet opens safely or as JSON Lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from reviewpulse.labels import SENTIMENTS, UNKNOWN
from reviewpulse.review import DAY, iso
from reviewpulse.store import Store
from reviewpulse.store.entry import StoredReview
from reviewpulse.store.search import Selection, exact_counts, matching

Row = tuple[Any, ...]

# The text leads, and is always quoted: a spreadsheet that splits at semicolons honours only a line's first quotes.
REVIEW_COLUMNS = (
    *("text", "app", "time", "stars", "version", "language"),
    *("sentiment", "issue", "also", "score", "corrected", "model", "id"),
)
_FORMULA = r"(?=\s*[=+\-@＝＋－＠])"
_FORMULA_IN_FIRST_CELL = re.compile(rf"\A{_FORMULA}")
_FORMULA_IN_LATER_CELL = re.compile(rf"(?:\A|(?<=[;\n])){_FORMULA}")
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
_ROWS_A_PIECE = 1000


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: Iterable[Row]


def review_table(store: Store, selection: Selection) -> Table:
    """Newest first, and read as the rows are taken."""
    return Table(REVIEW_COLUMNS, map(_review_row, matching(store, selection)))


def daily_table(store: Store, selection: Selection) -> Table:
    """One row for each app and UTC day that has reviews."""
    from reviewpulse.tally import ISSUE, tally  # pandas takes longer to import than most exports take to write

    days: list[tuple[str, str, dict[Any, int]]] = []
    for app in sorted(selection.apps):
        if counts := exact_counts(store, replace(selection, apps=(app,)), DAY):
            table = tally(counts, range(min(counts) // DAY * DAY, max(counts) + 1, DAY))
            found = table[table["reviews"] > 0]
            days += [(app, iso(day)[:10], row) for day, row in zip(found.index, found.to_dict("records"), strict=True)]
    issues = sorted({name for *_, figures in days for name in figures if name.startswith(ISSUE)})
    names = ("reviews", *SENTIMENTS, UNKNOWN, *issues)
    rows = [(app, day, _mean_stars(figures), *(figures.get(name, 0) for name in names)) for app, day, figures in days]
    return Table(("app", "day", "mean_stars", *(name.replace(ISSUE, "issue_", 1) for name in names)), rows)


def as_csv(table: Table) -> Iterator[str]:
    yield _BYTE_ORDER_MARK
    for rows in _pieces(chain([table.columns], table.rows)):
        piece = io.StringIO()
        writer = csv.writer(piece, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows((_FORMULA_IN_FIRST_CELL.sub("'", first), *map(_cell, rest)) for first, *rest in rows)
        yield piece.getvalue()


def as_json_lines(table: Table) -> Iterator[str]:
    encoder = msgspec.json.Encoder()
    for rows in _pieces(table.rows):
        yield encoder.encode_lines([dict(zip(table.columns, row, strict=True)) for row in rows]).decode()


def _review_row(review: StoredReview) -> Row:
    labels = review.labels
    return (
        *(review.text, review.app, iso(review.time), review.stars or None, review.version, labels.language),
        *(labels.sentiment, labels.issue, labels.also, review.score, bool(review.corrected), review.model, review.id),
    )


def _mean_stars(figures: dict[str, int]) -> float | None:
    return round(figures["star_sum"] / figures["rated"], 2) if figures["rated"] else None


@lru_cache(maxsize=1 << 12, typed=True)
def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        value = ", ".join(value)
    return _FORMULA_IN_LATER_CELL.sub("'", value) if isinstance(value, str) else value


def _pieces(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while piece := list(islice(remaining, _ROWS_A_PIECE)):
        yield piece
