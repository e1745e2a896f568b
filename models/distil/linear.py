"""The cheap teacher: logistic regression on TF-IDF. It reads every text, and errs where the transformers do not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from reviewpulse.models.distil.corpus import HEADS, Opinions, known_labels
from reviewpulse.models.text import Hashes, Places, Words, mix

FEATURE_BITS = 20
FOLDS = 4
INVERSE_PENALTY = {"polarity": 1.0, "sentiment": 2.0, "issue": 6.0}


def linear_opinions(rows: pd.DataFrame, teaching: NDArray[np.bool_]) -> Opinions:
    """Logits for rows of one language. A row that teaches is judged by a model that did not see it."""
    features = _features(rows.text.tolist())
    folds = np.arange(len(rows)) % FOLDS
    labels = known_labels(rows)
    opinions = {head: np.zeros((len(rows), width), np.float32) for head, width in HEADS.items()}
    for head, strength in INVERSE_PENALTY.items():
        labelled = teaching & ~np.isnan(labels[head][:, 0])
        for fold in range(FOLDS):
            taught = labelled & (folds != fold)
            judged = ~taught
            logits = _fit_and_judge(features[taught], labels[head][taught], features, strength)[judged]
            opinions[head][judged] += logits / np.where(labelled[judged], 1, FOLDS)[:, None]
    return opinions


def _fit_and_judge(taught: Any, labels: NDArray[np.float32], judged: Any, strength: float) -> NDArray[np.float32]:
    """Each class against the rest, with features scaled by naive Bayes (Wang and Manning's NBSVM)."""
    used = np.flatnonzero(taught.getnnz(axis=0) > 1)
    taught = taught[:, used]
    present = taught.sign()
    weights, biases = np.zeros((judged.shape[1], labels.shape[1]), np.float32), np.zeros(labels.shape[1], np.float32)
    for column, label in enumerate(labels.T):
        inside, outside = present.T @ label + 1, present.T @ (1 - label) + 1
        scale = 0.5 + np.abs(np.log(inside / inside.sum() / (outside / outside.sum())))
        model = LogisticRegression(C=strength, solver="liblinear", dual=True, tol=0.1, random_state=0)
        model.fit(taught @ sparse.diags(scale), label)
        weights[used, column], biases[column] = model.coef_[0] * scale, model.intercept_[0]
    return np.asarray(judged @ weights + biases)


def _features(texts: Sequence[str], batch: int = 10_000) -> Any:
    phrases, grams = [], []
    for start in range(0, len(texts), batch):
        words = Words(texts[start : start + batch])
        before = np.roll(words.hashes, 1)
        before[words.offsets[:-1][words.counts > 0]] = 1
        phrases.append(
            _counts(words.hashes, words.offsets) + _counts(before * np.uint32(1_000_003) + words.hashes, words.offsets)
        )
        hashes, counts = words.grams(np.arange(len(words.hashes)))
        grams.append(_counts(hashes, np.append(0, counts.cumsum())[words.offsets]))
    views = [TfidfTransformer(sublinear_tf=True).fit_transform(sparse.vstack(view)) for view in (phrases, grams)]
    return sparse.hstack(views, format="csr") * 0.5**0.5


def _counts(hashes: Hashes, offsets: Places) -> Any:
    columns = mix(hashes) >> 32 - FEATURE_BITS
    counts = sparse.csr_matrix(
        (np.ones(len(hashes), np.float32), columns, offsets), (len(offsets) - 1, 1 << FEATURE_BITS)
    )
    counts.sum_duplicates()
    return counts
