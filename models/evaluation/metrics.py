"""The one evaluation: scores with 95% intervals, and whether two models differ."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics

from reviewpulse.labels import POSITIVE

Average = Literal["macro", "weighted", "binary"]
RESAMPLES = 200


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f}–{self.high:.3f})"


class ClassScores(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    rows: int


class Scores(Struct, frozen=True):
    rows: int
    average: Average
    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    roc_auc: Estimate | None  # the mean over classes, each against the rest; None if the rows have one class
    calibration_error: float
    classes: dict[str, ClassScores]
    confusion: list[list[int]]  # true class by predicted class


def score(
    truth: Sequence[str], probabilities: NDArray[Any], classes: Sequence[str], average: Average = "macro"
) -> Scores:
    """`binary` scores the positive class alone. Accuracy has Wilson's interval, the rest a bootstrap's."""
    actual, predicted = _numbered(truth, classes), probabilities.argmax(axis=1)
    average = "macro" if average == "binary" and POSITIVE not in truth else average
    confusion = _confusion(actual, predicted, len(classes))
    shares = _class_shares(confusion, classes, average)
    random = np.random.default_rng(0)
    resampled = random.multinomial(len(actual), confusion.ravel() / len(actual), 5 * RESAMPLES)
    averages = _per_class(resampled.reshape(-1, *confusion.shape)) @ shares
    per_class = _per_class(confusion)
    precision, recall, f1 = map(_estimate, per_class @ shares, averages, strict=True)
    return Scores(
        rows=len(actual),
        average=average,
        accuracy=proportion(int(confusion.trace()), len(actual)),
        precision=precision,
        recall=recall,
        f1=f1,
        roc_auc=_roc_auc(actual, probabilities, random),
        calibration_error=_calibration_error(actual == predicted, probabilities.max(axis=1)),
        classes={
            name: ClassScores(*scores, rows)  # type: ignore[call-arg]
            for name, scores, rows in zip(classes, per_class.T.tolist(), confusion.sum(axis=1).tolist(), strict=True)
        },
        confusion=confusion.tolist(),
    )


def proportion(hits: int, rows: int) -> Estimate:
    low, high = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    return Estimate(hits / rows, float(low), float(high))


def sliced_f1(
    truth: Sequence[str], probabilities: NDArray[Any], classes: Sequence[str], average: Average
) -> list[float]:
    """F1 on ten fixed slices of the rows: the pairs for a t-test where each model ran once."""
    actual, predicted = _numbered(truth, classes), probabilities.argmax(axis=1)
    slices = np.stack([_confusion(actual[start::10], predicted[start::10], len(classes)) for start in range(10)])
    return list(_per_class(slices)[2] @ _class_shares(slices.sum(axis=0), classes, average))


def paired_p(first: Sequence[float], second: Sequence[float]) -> float:
    """The paired t-test's p: how often equally good models would differ this much."""
    return 1.0 if np.allclose(first, second) else float(stats.ttest_rel(first, second).pvalue)


def _numbered(truth: Sequence[str], classes: Sequence[str]) -> NDArray[np.intp]:
    numbers = {name: number for number, name in enumerate(classes)}
    return np.array([numbers[name] for name in truth])


def _confusion(actual: NDArray[Any], predicted: NDArray[Any], size: int) -> NDArray[Any]:
    return np.bincount(actual * size + predicted, minlength=size * size).reshape(size, size)


def _per_class(confusion: NDArray[Any]) -> NDArray[Any]:
    """Precision, recall and F1 along the first axis, for one confusion matrix or a stack of them."""
    hits, given, present = np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(-2), confusion.sum(-1)
    return np.stack([hits / given.clip(1), hits / present.clip(1), 2 * hits / (given + present).clip(1)])


def _class_shares(confusion: NDArray[Any], classes: Sequence[str], average: Average) -> NDArray[Any]:
    """A class with no rows has no share."""
    rows = confusion.sum(axis=1)
    shares = {"macro": rows > 0, "weighted": rows, "binary": np.array(classes) == POSITIVE}[average]
    return np.asarray(shares / shares.sum())


def _estimate(value: float, resampled: NDArray[Any]) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(float(value), low, high)


def _roc_auc(actual: NDArray[Any], probabilities: NDArray[Any], random: np.random.Generator) -> Estimate | None:
    present = np.unique(actual)
    if len(present) < 2:
        return None
    value = np.mean([metrics.roc_auc_score(actual == number, probabilities[:, number]) for number in present])
    ranks = [np.unique(probabilities[:, number], return_inverse=True)[1] for number in present]

    def resample() -> float:
        """Weights stand in for drawn rows, so that nothing is sorted again and no class goes missing."""
        weights, areas = random.exponential(size=len(actual)), []
        for number, rank in zip(present, ranks, strict=True):
            inside, outside = (np.bincount(rank, weights * side) for side in (actual == number, actual != number))
            areas.append(inside @ (outside.cumsum() - outside / 2) / inside.sum() / outside.sum())
        return float(np.mean(areas))

    return _estimate(float(value), np.array([resample() for _ in range(RESAMPLES)]))


def _calibration_error(right: NDArray[np.bool_], confidence: NDArray[Any], bins: int = 15) -> float:
    places = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(places, right - confidence)).sum() / len(right))
