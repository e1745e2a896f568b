"""A review as it is stored, and which of two copies of it stays."""

from enum import IntFlag
from typing import Self

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from reviewpulse.counts import Cell, cell_of
from reviewpulse.labels import Labels


class Corrected(IntFlag):
    SENTIMENT = 1
    ISSUE = 2


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One JSON array. swap.lua reads its first two fields."""

    time: int
    cell_key: str
    score: float | None
    model: str
    corrected: int
    text: str

    @property
    def cell(self) -> Cell:
        return cell_of(self.cell_key)

    def edited(self, copy: Self) -> Self:
        """The later of this and another copy. A correction lasts as long as the text does."""
        if copy._rank() <= self._rank():
            return self
        return copy._with_corrections_of(self) if copy.text == self.text else copy

    def relabelled(self, labels: Labels, score: float | None, model: str) -> Self:
        return replace(self._labelled(labels), score=score, model=model)._with_corrections_of(self)

    def correct(self, sentiment: str | None, issue: str | None) -> Self:
        old = self.cell.labels
        labels = Labels(old.language, sentiment or old.sentiment, issue or old.issue, () if issue else old.also)
        parts = Corrected.SENTIMENT * bool(sentiment) | Corrected.ISSUE * bool(issue)
        return replace(self._labelled(labels), corrected=self.corrected | parts)

    def _rank(self) -> tuple[int, int]:
        version, stars, _ = self.cell
        return self.time, xxh3_64_intdigest(f"{stars}\n{version}\n{self.text}".encode())

    def _labelled(self, labels: Labels) -> Self:
        return replace(self, cell_key=self.cell._replace(labels=labels).key)

    def _with_corrections_of(self, earlier: Self) -> Self:
        if not earlier.corrected:
            return replace(self, corrected=0)
        labels = earlier.cell.labels
        return self.correct(
            labels.sentiment if earlier.corrected & Corrected.SENTIMENT else None,
            labels.issue if earlier.corrected & Corrected.ISSUE else None,
        )


class StoredReview(msgspec.Struct, frozen=True, gc=False):
    app: str
    id: str
    time: int
    stars: int
    version: str
    text: str
    labels: Labels
    score: float | None
    model: str
    corrected: int  # `Corrected` flags: the labels that a person set

    @classmethod
    def of(cls, app: str, id: str, entry: Entry) -> Self:
        version, stars, labels = cell_of(entry.cell_key)
        return cls(app, id, entry.time, stars, version, entry.text, labels, entry.score, entry.model, entry.corrected)


decode_entry = msgspec.json.Decoder(Entry).decode
encode_entries = msgspec.json.Encoder().encode_lines
