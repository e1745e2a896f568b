"""Joins the teachers' opinions and the rows' own labels into what the student learns."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from reviewpulse.labels import NEUTRAL, SENTIMENTS
from reviewpulse.models.distil.corpus import (
    COMPANIES,
    HEADS,
    SENTIMENT_APP,
    WRITTEN,
    Opinions,
    known_labels,
    with_words,
)

log = logging.getLogger(__name__)

# How far a target moves from the teachers' view towards the row's own label.
TRUST = {"stars": 0.3, "sentiment": 0.5, "issue": 0.7, "written": 0.9}
SURE = 0.85  # the linear teacher alone teaches an issue only when it is this sure


@dataclass(frozen=True)
class Lessons:
    """`rows` has each text's `words`, its `repeats` in an epoch, and whether it is for `validation`."""

    rows: pd.DataFrame
    targets: Opinions
    weights: Opinions


def prepare_lessons(corpus: pd.DataFrame, opinions: Mapping[str, Sequence[Opinions]]) -> Lessons:
    """From each language's teachers."""
    parts = {language: corpus[corpus.lang == language] for language in opinions}
    blends = [blend(parts[language], teachers) for language, teachers in opinions.items()]
    rows = pd.concat(parts.values())
    blended = {head: np.vstack([part[head] for part in blends]) for head in HEADS}
    targets, weights = _targets_and_weights(rows, blended)
    repeats = _repeats(rows, targets, read=~np.isnan(blended["mentions"][:, 0]))
    return Lessons(with_words(rows).assign(repeats=repeats), targets, weights)


def blend(rows: pd.DataFrame, teachers: Sequence[Opinions]) -> Opinions:
    """Probabilities for rows of one language. The first teacher has read every row; a later one has NaN for some."""
    labels, blended = known_labels(rows), {}
    validation = rows.validation.to_numpy()
    for head in ("polarity", "sentiment", "issue"):
        logits = np.stack([teacher[head] for teacher in teachers], axis=-1)
        truth = labels[head]
        if head == "polarity":
            logits, truth = np.hstack([-logits / 2, logits / 2]), np.hstack([1 - truth, truth])
        chances = np.empty(truth.shape, np.float32)
        for heard in range(1, len(teachers) + 1):
            read = ~np.isnan(logits[:, 0, :heard]).any(axis=1)
            judged = read & validation & ~np.isnan(truth[:, 0])
            weights = _fit_weights(logits[judged, :, :heard], truth[judged])
            chances[read] = softmax(logits[read, :, :heard] @ weights, axis=1)
            right = chances[judged].argmax(axis=1) == truth[judged].argmax(axis=1)
            log.info(
                "%s, %s: %.3f on %d rows with weights %s",
                rows.lang.iloc[0],
                head,
                right.mean(),
                len(right),
                weights.round(2),
            )
        blended[head] = chances[:, -HEADS[head] :]
    mentions = np.ma.masked_invalid([teacher["mentions"] for teacher in teachers])
    mentions[0] = np.ma.masked  # the linear teacher has no view of them
    blended["mentions"] = expit(mentions.mean(axis=0).filled(np.nan))
    return blended


def _fit_weights(logits: NDArray[np.float32], truth: NDArray[np.float32]) -> NDArray[np.float64]:
    """The weights that make the validation labels likeliest, which also calibrates the blend."""

    def loss(weights: NDArray[np.float64]) -> float:
        return float(-(truth * log_softmax(logits @ weights, axis=1)).sum(axis=1).mean())

    return np.asarray(minimize(loss, np.full(logits.shape[-1], 0.5), method="Nelder-Mead").x)


def _targets_and_weights(rows: pd.DataFrame, blended: Opinions) -> tuple[Opinions, Opinions]:
    """Polarity comes mostly from stars. Neutrality does not: three stars often come with plain praise or blame."""
    labels = known_labels(rows)
    written = (rows.app == WRITTEN).to_numpy()[:, None]

    def towards(view: NDArray[np.float32], label: NDArray[np.float32], source: str) -> NDArray[np.float32]:
        moved = view + np.where(written, TRUST["written"], TRUST[source]) * (label - view)
        return np.where(np.isnan(label), view, np.where(np.isnan(view), label, moved)).astype(np.float32)

    _, neutral, positive = np.hsplit(labels["sentiment"], len(SENTIMENTS))
    polarity = towards(blended["polarity"], labels["polarity"], "stars")
    lean = rows.groupby(["app", "sentiment"]).polarity.transform("mean").fillna(0.5).to_numpy()[:, None]
    polarity = towards(polarity, np.where(neutral == 1, lean, positive), "sentiment")
    lukewarm = towards(blended["sentiment"][:, [SENTIMENTS.index(NEUTRAL)]], neutral, "sentiment")
    targets = {
        "sentiment": np.hstack([(1 - lukewarm) * (1 - polarity), lukewarm, (1 - lukewarm) * polarity]),
        "issue": towards(blended["issue"], labels["issue"], "issue"),
        "mentions": towards(blended["mentions"], labels["mentions"], "issue"),
    }
    informed = ~np.isnan(targets["mentions"][:, 0])
    sure = targets["issue"].max(axis=1) > SURE
    targets["mentions"][~informed] = targets["issue"][~informed]
    taught = informed | sure
    weights = {"sentiment": np.full(len(rows), 1.5), "issue": 1.5 * taught, "mentions": 4 * taught}
    return targets, {name: weight.astype(np.float32) for name, weight in weights.items()}


def _repeats(rows: pd.DataFrame, targets: Opinions, read: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How often a row comes up in an epoch: less if it is easy or no transformer read it, more if it is labelled."""
    easy = (targets["issue"].max(axis=1) > 0.93) & (targets["sentiment"].max(axis=1) > 0.93)
    labelled = np.select([rows.app == WRITTEN, (rows.lang == "ar") & (rows.app != COMPANIES)], [4, 3], 1.5)
    unlabelled = np.where(read, 1, 0.25) * np.where(easy, 0.4, 1) * np.where(rows.app == SENTIMENT_APP, 1.5, 1)
    return np.asarray(np.where(rows.issue != "", labelled, unlabelled))
