"""Joins the teachers' opinions and the rows' own labels into what the student learns."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from reviewpulse.labels import NEUTRAL, SENTIMENTS
from reviewpulse.models.distil.corpus import (
    COMPANIES,
    EXCLUSIVE_HEADS,
    HEADS,
    REMIX,
    SENTIMENT_APP,
    WRITTEN,
    Opinions,
    known_labels,
    with_words,
)

log = logging.getLogger(__name__)

# How far a target moves from the teachers' view towards the row's own label.
TRUST = {"stars": 0.3, "sentiment": 0.5, "issue": 0.7, "written": 0.9}
LOSS_WEIGHTS = {"sentiment": 1.5, "issue": 1, "mentions": 4}


@dataclass(frozen=True)
class Lessons:
    """`rows` has each text's `words`, its `repeats` in an epoch, and whether it is for `validation`."""

    rows: pd.DataFrame
    targets: Opinions
    weights: Opinions


def prepare_lessons(rows: pd.DataFrame, linear: Opinions, transformer: Opinions) -> Lessons:
    blended = blend(rows, [linear, transformer]) | {"mentions": expit(transformer["mentions"])}
    targets = _targets(rows, blended)
    weights = {name: np.full(len(rows), weight, np.float32) for name, weight in LOSS_WEIGHTS.items()}
    repeats = _repeats(rows, targets)
    return Lessons(with_words(rows).assign(repeats=repeats), targets, weights)


def blend(rows: pd.DataFrame, teachers: Sequence[Opinions]) -> Opinions:
    """Probabilities, from a weighted sum of the teachers' logits. Each language and head has its own weights."""
    labels, blended = known_labels(rows), {}
    for head in ("polarity", *EXCLUSIVE_HEADS):
        logits = np.stack([teacher[head] for teacher in teachers], axis=-1)
        truth = labels[head]
        if head == "polarity":
            logits, truth = np.hstack([-logits / 2, logits / 2]), np.hstack([1 - truth, truth])
        chances = np.empty(truth.shape, np.float32)
        for language in rows.lang.unique():
            places = np.flatnonzero(rows.lang == language)
            judged = places[rows.validation.to_numpy()[places] & ~np.isnan(truth[places, 0])]
            weights = _fit_weights(logits[judged], truth[judged])
            chances[places] = softmax(logits[places] @ weights, axis=1)
            right = chances[judged].argmax(axis=1) == truth[judged].argmax(axis=1)
            log.info(f"{language}, {head}: {right.mean():.3f} on {len(right)} rows with weights {weights.round(2)}")
        blended[head] = chances[:, -HEADS[head] :]
    return blended


def _fit_weights(logits: NDArray[np.float32], truth: NDArray[np.float32]) -> NDArray[np.float64]:
    """The weights that make the validation labels likeliest, which also calibrates the blend."""

    def loss(weights: NDArray[np.float64]) -> float:
        return float(-(truth * log_softmax(logits @ weights, axis=1)).sum(axis=1).mean())

    return np.asarray(minimize(loss, np.full(logits.shape[-1], 0.5), method="Nelder-Mead").x)


def _targets(rows: pd.DataFrame, blended: Opinions) -> Opinions:
    """Polarity comes mostly from stars. Neutrality does not: three stars often come with plain praise or blame."""
    labels = known_labels(rows)
    written = (rows.app == WRITTEN).to_numpy()[:, None]

    def towards(view: NDArray[np.float32], label: NDArray[np.float32], source: str) -> NDArray[np.float32]:
        moved = view + np.where(written, TRUST["written"], TRUST[source]) * (label - view)
        return np.where(np.isnan(label), view, moved).astype(np.float32)

    _, neutral, positive = np.hsplit(labels["sentiment"], len(SENTIMENTS))
    polarity = towards(blended["polarity"], labels["polarity"], "stars")
    lean = rows.groupby(["app", "sentiment"]).polarity.transform("mean").fillna(0.5).to_numpy()[:, None]
    polarity = towards(polarity, np.where(neutral == 1, lean, positive), "sentiment")
    lukewarm = towards(blended["sentiment"][:, [SENTIMENTS.index(NEUTRAL)]], neutral, "sentiment")
    return {
        "sentiment": np.hstack([(1 - lukewarm) * (1 - polarity), lukewarm, (1 - lukewarm) * polarity]),
        "issue": towards(blended["issue"], labels["issue"], "issue"),
        "mentions": towards(blended["mentions"], labels["mentions"], "issue"),
    }


def _repeats(rows: pd.DataFrame, targets: Opinions) -> NDArray[np.float64]:
    """How often a row comes up in an epoch: less when it is easy or remixed, more when it is labelled."""
    easy = (targets["issue"].max(axis=1) > 0.93) & (targets["sentiment"].max(axis=1) > 0.93)
    scarce = (rows.app == WRITTEN) | (rows.lang == "ar") & (rows.app != COMPANIES)
    unlabelled = np.select([rows.app == REMIX, rows.app == SENTIMENT_APP], [0.6, 1.5], 0.7) * np.where(easy, 0.4, 1)
    return np.asarray(np.where(rows.issue != "", 1.5 + 1.5 * scarce, unlabelled))
