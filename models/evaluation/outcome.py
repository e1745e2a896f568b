"""All that is known of one model after one test: enough to report on it without the model."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from reviewpulse.labels import NEGATIVE, NEUTRAL, POSITIVE
from reviewpulse.models.evaluation.metrics import Average, Scores, score
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.trained import Trained, Trial

WORST_ERRORS = 20
TIMED_ALONE = 20


class Mistake(Struct, frozen=True):
    text: str
    label: str
    predicted: str
    confidence: float


class Outcome(Struct, frozen=True):
    scores: Scores
    truth: list[str]
    probabilities: list[list[float]]  # a column for each class of the scores
    worst_errors: list[Mistake]
    accuracy_by_length: dict[str, tuple[int, float]]  # rows, and their accuracy
    size: int
    parameters: int | None
    reviews_a_second: float  # of one core, from text to probabilities, in batches
    latency: float  # seconds for a review alone
    history: dict[str, list[float]]
    importances: dict[str, float]
    trials: list[Trial]
    training_rows: int = 0
    training_seconds: float = 0  # of CPU time

    @property
    def classes(self) -> list[str]:
        return list(self.scores.classes)


def assess(model: Trained, test: Rows, average: Average = "macro") -> Outcome:
    latency = float(np.median([_timed(model, [text])[1] for text in test.texts[:TIMED_ALONE]]))
    raw, seconds = _timed(model, test.texts)
    classes, probabilities = _aligned(raw, model.classes, test)
    predicted = np.array(classes)[probabilities.argmax(axis=1)]
    right, confidence = predicted == test.labels, probabilities.max(axis=1)
    worst = [row for row in np.argsort(-confidence) if not right[row]][:WORST_ERRORS]
    return Outcome(
        scores=score(test.labels, probabilities, classes, average),
        truth=test.labels,
        probabilities=probabilities.tolist(),
        worst_errors=[
            Mistake(test.texts[row], test.labels[row], str(predicted[row]), float(confidence[row])) for row in worst
        ],
        accuracy_by_length=_by_length(test.texts, right),
        size=model.size,
        parameters=model.parameters,
        reviews_a_second=len(test) / max(seconds, 1e-6),
        latency=latency,
        history=model.history,
        importances=model.importances,
        trials=model.trials,
    )


def _timed(model: Trained, texts: Sequence[str]) -> tuple[NDArray[Any], float]:
    start = time.process_time()
    return model.probabilities(texts), time.process_time() - start


def _aligned(probabilities: NDArray[Any], known: Sequence[str], test: Rows) -> tuple[list[str], NDArray[Any]]:
    """The model's classes and the test's. A test without neutral rows asks only which way a review leans."""
    two_way = test.task == "sentiment" and NEUTRAL not in test.classes
    classes = [NEGATIVE, POSITIVE] if two_way else sorted({*known, *test.classes})
    columns = dict(zip(known, np.asarray(probabilities, float).T, strict=True))
    aligned = np.column_stack([columns.get(name, np.zeros(len(test))) for name in classes]) + 1e-12
    return classes, aligned / aligned.sum(axis=1, keepdims=True)


def _by_length(texts: Sequence[str], right: NDArray[np.bool_]) -> dict[str, tuple[int, float]]:
    groups = np.digitize([len(text.split()) for text in texts], [6, 21, 51])
    names = ("up to 5", "6 to 20", "21 to 50", "over 50")
    return {
        names[group]: (int((groups == group).sum()), float(right[groups == group].mean()))
        for group in np.unique(groups)
    }
