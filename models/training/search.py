"""Grid and random search. It sees the training and validation rows, never the test rows."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from reviewpulse.models.evaluation.metrics import score
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.splits import folds
from reviewpulse.models.training.trained import Trained, Trial, train

log = logging.getLogger(__name__)

FOLDS = 5


def search(recipe: Recipe, rows: Rows, validation: Rows, seed: int) -> Trained:
    """The best model. Classical models are cross-validated on the training rows."""
    grid = ParameterGrid(recipe.search)
    candidates = (
        ParameterSampler(recipe.search, min(recipe.trials, len(grid)), random_state=seed) if recipe.trials else grid
    )
    trials: list[Trial] = []
    best = None
    for settings in candidates:
        candidate, trained = recipe.changed(settings), None
        if recipe.family == "classical":
            f1 = np.mean(
                [
                    _f1(train(candidate, fold.train, fold.validation, seed), fold.test)
                    for fold in folds(rows, FOLDS, seed)
                ]
            )
        else:
            trained = train(candidate, rows, validation, seed)
            f1 = _f1(trained, validation)
        log.info(f"trial {len(trials) + 1} of {len(candidates)}: F1 {f1:.3f} with {settings}")
        if all(f1 > trial.f1 for trial in trials):
            best = trained
        trials.append(Trial(settings, float(f1)))
    trials.sort(key=lambda trial: -trial.f1)
    return replace(best or train(recipe.changed(trials[0].settings), rows, validation, seed), trials=trials)


def _f1(trained: Trained, rows: Rows) -> Any:
    return score(rows.labels, trained.probabilities(rows.texts), trained.classes).f1.value
