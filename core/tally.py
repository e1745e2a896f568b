"""Counts as a table: one row a period, one column a figure."""

from collections import defaultdict
from itertools import chain, count
from operator import attrgetter

import numpy as np
import pandas as pd

from reviewpulse.counts import Counts
from reviewpulse.labels import OTHER_LANGUAGE, SENTIMENTS, UNKNOWN, Labels

FIGURES = ("reviews", *SENTIMENTS, UNKNOWN, "other_language", "rated", "star_sum")
ISSUE = "issue:"  # begins the name of a class's column, so that no class name can collide with a figure


def tally(counts: Counts, periods: range) -> pd.DataFrame:
    """A review counts under its main class and its further ones. Counts outside the periods are left out."""
    end = periods.start + len(periods) * periods.step
    counts = {second: cells for second, cells in counts.items() if periods.start <= second < end}
    cells = list(chain.from_iterable(counts.values()))
    reviews = np.fromiter(chain.from_iterable(map(dict.values, counts.values())), np.int64)
    seconds = np.repeat(np.fromiter(counts, np.int64), list(map(len, counts.values())))
    rows = (seconds - periods.start) // periods.step
    stars = np.fromiter(map(attrgetter("stars"), cells), np.int64)
    numbers: dict[str, int] = defaultdict(count().__next__)
    kinds = np.fromiter(map(numbers.__getitem__, map(attrgetter("labels.key"), cells)), np.int64)

    by_kind = np.bincount(rows * len(numbers) + kinds, reviews, len(periods) * len(numbers))
    columns, membership = _membership([Labels.from_key(key) for key in numbers])
    table = by_kind.reshape(len(periods), len(numbers)) @ membership
    table[:, columns.index("rated")] = np.bincount(rows, reviews * (stars > 0), len(periods))
    table[:, columns.index("star_sum")] = np.bincount(rows, reviews * stars, len(periods))
    return pd.DataFrame(table.astype(np.int64), index=periods, columns=columns)


def totals(counts: Counts) -> dict[str, int]:
    whole = range(0, end := max(counts, default=0) + 1, end)
    return summed(tally(counts, whole))


def summed(table: pd.DataFrame) -> dict[str, int]:
    return dict(zip(table.columns, table.to_numpy().sum(axis=0).tolist(), strict=True))


def _membership(kinds: list[Labels]) -> tuple[list[str], np.ndarray]:
    """The columns, and for each kind of review a 1 in those under which it counts."""
    issues = sorted({issue for labels in kinds for issue in (labels.issue, *labels.also)})
    columns = [*FIGURES, *(ISSUE + issue for issue in issues)]
    position = {name: column for column, name in enumerate(columns)}
    membership = np.zeros((len(kinds), len(columns)))
    for row, labels in enumerate(kinds):
        for name in ("reviews", labels.sentiment, ISSUE + labels.issue, *(ISSUE + issue for issue in labels.also)):
            membership[row, position[name]] = 1
        membership[row, position["other_language"]] = labels.language == OTHER_LANGUAGE
    return columns, membership
