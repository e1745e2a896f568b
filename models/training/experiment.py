"""One run: train on a split's training rows, then score on its test rows."""

import time

from msgspec.structs import replace

from reviewpulse.models.evaluation.metrics import Average
from reviewpulse.models.evaluation.outcome import Outcome, assess
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.search import search
from reviewpulse.models.training.splits import Split
from reviewpulse.models.training.trained import Trained, family_of, train


def run(
    recipe: Recipe, split: Split, seed: int, searching: bool, average: Average = "macro"
) -> tuple[Trained, Outcome]:
    family_of(recipe)  # loading TensorFlow is not training time
    start = time.process_time()
    model = (search if searching else train)(recipe, split.train, split.validation, seed)
    seconds = time.process_time() - start
    return model, replace(assess(model, split.test, average), training_rows=len(split.train), training_seconds=seconds)
