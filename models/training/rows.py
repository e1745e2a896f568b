"""Labelled reviews, and which of them are duplicates."""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from reviewpulse.errors import UserError
from reviewpulse.models.folder import Task
from reviewpulse.models.networks.words import squeeze, words_of
from reviewpulse.models.training.meanings import meanings


@dataclass(frozen=True)
class Row:
    text: str
    label: str
    domain: str = ""  # its app, restaurant or the like
    part: str = ""  # "test", where the file's split column says so

    @cached_property
    def key(self) -> int:
        """Equal for texts that differ only in letter case, spacing, punctuation and the like."""
        words = [squeeze(word) for word in words_of(self.text) if word not in string.punctuation]
        return xxh3_64_intdigest(" ".join(words).encode())


@dataclass(frozen=True)
class Rows:
    task: Task
    rows: Sequence[Row]

    @classmethod
    def of(cls, rows: Iterable[Row], task: Task | None = None) -> Self:
        """From rows with their labels as the file has them."""
        rows = [row for row in rows if row.text and row.label]
        if not rows:
            raise UserError("no row has both a text and a label")
        task, names = meanings(Counter(row.label for row in rows), task)
        return cls(task, [Row(row.text, names[row.label], row.domain, row.part) for row in rows])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def texts(self) -> list[str]:
        return [row.text for row in self.rows]

    @cached_property
    def labels(self) -> list[str]:
        return [row.label for row in self.rows]

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    @cached_property
    def digest(self) -> str:
        return xxh3_128_hexdigest("\0".join(f"{row.text}\0{row.label}\0{row.domain}" for row in self.rows).encode())

    def having(self, rows: Iterable[Row]) -> Self:
        return type(self)(self.task, list(rows))

    def take(self, places: Iterable[int]) -> Self:
        return self.having(self.rows[place] for place in places)

    def without(self, keys: Iterable[int]) -> Self:
        unwanted = set(keys)
        return self.having(row for row in self.rows if row.key not in unwanted)

    def for_test(self) -> Self:
        """The rows that the file marks as test rows, or all if it marks none."""
        return self.having([row for row in self.rows if row.part == "test"] or self.rows)

    def distinct(self) -> Self:
        """One row a text, with its commonest label. A text that the file marks `test` anywhere stays a test row."""
        copies = defaultdict(list)
        for row in self.rows:
            copies[row.key].append(row)
        return self.having(_best_copy(rows) if len(rows) > 1 else rows[0] for rows in copies.values())

    def sample(self, size: int | None, seed: int = 0) -> Self:
        if size is None or size >= len(self):
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), size, replace=False)))


def _best_copy(copies: list[Row]) -> Row:
    votes = Counter(row.label for row in copies)
    return max(copies, key=lambda row: (row.part == "test", votes[row.label]))
