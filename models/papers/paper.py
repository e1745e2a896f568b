"""A paper's experiments, as its TOML file lists them."""

import tomllib
from importlib.resources import files
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from reviewpulse.models.training.selection import Selection

PAPERS = ("spotify", "sentinet", "hajj", "amazon", "cobiat", "all-models")
Measure = Literal["accuracy", "precision", "recall", "f1", "roc_auc"]


class Data(Selection, frozen=True):
    file: str  # in the data folder
    train_rows: int | None = None  # at most, where a sample of the whole would thin the file's own test rows
    columns: dict[str, str] = field(default_factory=dict)  # for the reader, from a role to a column's name


class Experiment(Struct, frozen=True, forbid_unknown_fields=True):
    """One row of the table."""

    model: str
    data: str = ""  # by default the paper's first set
    test: str = ""  # another set, to test on all its rows that training has not seen
    note: str = ""
    claimed: dict[Measure, float] = {}
    settings: dict[str, Any] = {}
    search: bool = False
    repeats: int = 1  # runs, each with its own seed
    leak: bool = False  # resample before the split, on purpose, to measure what that does
    themes: bool = False
    # What fits on two cores. A full run ignores these three.
    small: dict[str, Any] = {}
    train_rows: int | None = None
    test_rows: int | None = None


class Paper(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    average: Literal["macro", "weighted", "binary"]
    measures: list[Measure]
    validation: float
    test: float
    data: dict[str, Data]
    experiments: list[Experiment]
    settings: dict[str, Any] = {}  # of every model
    costs: list[str] = []  # which columns of size and speed to show

    @classmethod
    def named(cls, name: str) -> Self:
        paper = msgspec.convert(tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8")), cls)
        first = next(iter(paper.data))
        return replace(paper, experiments=[replace(row, data=row.data or first) for row in paper.experiments])

    def in_full(self) -> Self:
        return replace(
            self,
            data={name: replace(data, sample=None, train_rows=None) for name, data in self.data.items()},
            experiments=[replace(row, small={}, train_rows=None, test_rows=None) for row in self.experiments],
        )

    def on(self, name: str, data: Data) -> Self:
        """Only the experiments on the paper's first set, with this one in its place."""
        first, own = next(iter(self.data.items()))
        data = replace(data, binary=data.binary or own.binary, min_words=max(data.min_words, own.min_words))
        kept = [
            replace(row, data=name, test="")
            for row in self.experiments
            if row.data == first and row.test in ("", *self.own_tests)
        ]
        return replace(self, data={name: data}, experiments=kept)

    @property
    def own_tests(self) -> set[str]:
        """The sets that are only ever tested on."""
        return {row.test for row in self.experiments} - {row.data for row in self.experiments}
