"""Runs a paper's experiments. Each run is saved as it ends, so that a stopped reproduction carries on."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from xxhash import xxh3_64_hexdigest

from reviewpulse.models.evaluation.comparison import MEASURES, Runs, costs, measured, significance
from reviewpulse.models.evaluation.outcome import Outcome, assess
from reviewpulse.models.evaluation.report import Report
from reviewpulse.models.evaluation.themes import themes
from reviewpulse.models.papers.paper import Data, Experiment, Paper
from reviewpulse.models.training.experiment import run
from reviewpulse.models.training.recipe import Recipe, recipe_named, recipes
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.saved import load_trained, version_of
from reviewpulse.models.training.splits import Split, resampled, split
from reviewpulse.models.training.trained import Trained

log = logging.getLogger(__name__)

SPLIT_SEED = 42
NOTE = (
    "Claimed figures are the paper's, on its own data. Rows are those trained on and those tested on. "
    "p is of a paired t-test of F1 against the first model on the same test rows."
)


class Reproduction:
    def __init__(self, paper: Paper, read: Callable[[Data], Rows], folder: Path) -> None:
        self._paper, self._folder = paper, folder
        self._rows = cache(lambda name: read(paper.data[name]))
        self._models: dict[str, tuple[Trained, Outcome]] = {}  # the latest, which the next row may test on another set

    def report(self, experiments: list[Experiment]) -> Report:
        results = [(row, [self._outcome(row, seed) for seed in range(row.repeats)]) for row in experiments]
        table = pd.DataFrame(self._line(row, runs, [other for _, other in results]) for row, runs in results)
        named = {f"{_model(row)} on {_data(row)}": runs for row, runs in results}
        found = [
            theme for row in experiments if row.themes for theme in themes(self._recipe(row), self._split(row).train, 0)
        ]
        cuts = [f"{_model(row)} on {_data(row)} is cut down: {_listed(row.small)}." for row in experiments if row.small]
        return Report(self._paper.title, [NOTE, *cuts], table, named, found)

    def _recipe(self, row: Experiment) -> Recipe:
        return recipe_named(row.model).changed(self._paper.settings | row.settings | row.small)

    def _split(self, row: Experiment) -> Split:
        paper, rows = self._paper, self._rows(row.data)
        if row.leak:
            rows = rows.take(resampled(rows, self._recipe(row).balance, SPLIT_SEED))
        test = self._rows(row.test) if row.test in paper.own_tests - {""} else None
        parts = split(rows, SPLIT_SEED, paper.validation, paper.test, test)
        if row.test and test is None:
            parts = replace(parts, test=self._rows(row.test).without(row.key for row in rows.rows))
        train_rows = row.train_rows or paper.data[row.data].train_rows
        validation_rows = train_rows and train_rows // 8
        return Split(
            parts.train.sample(train_rows),
            parts.validation.sample(validation_rows),
            parts.test.sample(row.test_rows),
        )

    def _outcome(self, row: Experiment, seed: int) -> Outcome:
        parts = self._split(row)
        model = self._recipe(row) if row.model in recipes() else version_of(row.model)
        training = xxh3_64_hexdigest(
            msgspec.json.encode([model, row.search, seed, parts.train.digest, parts.validation.digest])
        )
        path = self._folder / "runs" / f"{row.model}-{training}-{parts.test.digest[:8]}.json"
        if not path.exists():
            log.info(f"{_model(row)} on {_data(row)}, run {seed + 1} of {row.repeats}")
            outcome = self._run(row, parts, seed, training)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".partial").write_bytes(msgspec.json.encode(outcome))
            path.with_suffix(".partial").replace(path)
        return msgspec.json.decode(path.read_bytes(), type=Outcome)

    def _run(self, row: Experiment, parts: Split, seed: int, training: str) -> Outcome:
        average = self._paper.average
        if row.model not in recipes():
            return assess(load_trained(row.model, parts.test.task), parts.test, average)
        if training in self._models:
            model, first = self._models[training]
            outcome = assess(model, parts.test, average)
            return msgspec.structs.replace(
                outcome, training_rows=first.training_rows, training_seconds=first.training_seconds
            )
        model, outcome = run(self._recipe(row), parts, seed, row.search, average)
        self._models = {training: (model, outcome)}
        return outcome

    def _line(self, row: Experiment, runs: Runs, results: list[Runs]) -> dict[str, str]:
        first = runs[0]
        line = {"Data": _data(row), "Model": _model(row), "Rows": f"{first.training_rows or '–'} / {first.scores.rows}"}
        for measure in self._paper.measures:
            if any(measure in other.claimed for other in self._paper.experiments):
                line[f"Claimed {measure}".replace("f1", "F1").replace("roc_auc", "ROC-AUC")] = (
                    f"{row.claimed[measure]:.3f}" if measure in row.claimed else ""
                )
            line[MEASURES[measure]] = measured(runs, measure)
        line["p"] = significance(runs, results)
        return line | {name: costs(first)[name] for name in self._paper.costs}


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def _model(row: Experiment) -> str:
    return f"{row.model}, {row.note}" if row.note else row.model


def _data(row: Experiment) -> str:
    return f"{row.data} → {row.test}" if row.test else row.data
