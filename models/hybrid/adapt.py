"""Fine-tunes the shipped hybrid on a team's own labels."""

import csv
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from reviewpulse.models.folder import SHIPPED, Metadata, Task
from reviewpulse.models.hybrid import saving
from reviewpulse.models.hybrid.encoding import number, pad
from reviewpulse.models.hybrid.network import LOSSES
from reviewpulse.models.model import load_model
from reviewpulse.models.text import Words, split_words
from reviewpulse.models.training.loop import Examples, History, Schedule, fit

CHECKS = Path(__file__).with_name("checks.csv")
REHEARSAL = SHIPPED.parent / "distil" / "written_reviews.csv"
SCHEDULE = Schedule(epochs=12, batch_size=32, learning_rate=5e-4, patience=3)
TABLE_LEARNING_RATE = 0.02
LEAST_ROWS = 500  # an epoch repeats a few corrections until they weigh about this much


def known(task: Task) -> tuple[list[str], list[str]]:
    """Texts and labels that nothing is trained on, to see what an adapted model has forgotten."""
    rows = [row for row in _read(CHECKS) if row[task]]
    return [row["text"] for row in rows], [row[task] for row in rows]


def adapt(
    task: Task,
    texts: Sequence[str],
    labels: Sequence[str],
    validation_texts: Sequence[str],
    validation_labels: Sequence[str],
    out: Path,
    seed: int = 0,
) -> History:
    """Writes a model for this task alone. Beside the new rows it rehearses its own answers, so as to keep them."""
    keras.utils.set_random_seed(seed)
    shipped = load_model("shipped")
    old = shipped.metadata.classes[task]
    classes = _classes(old, {*labels, *validation_labels})
    rehearsed = [row["text"] for row in _read(REHEARSAL)] if set(old) <= set(classes) else []
    repeats = max(1, min(LEAST_ROWS // len(texts), 10))
    train_words, validation_words = split_words([*texts] * repeats + rehearsed), split_words(validation_texts)
    spellings = list(dict.fromkeys(chain(*train_words, *validation_words)))
    heads: dict[str, list[int | None]] = {task: [old.index(name) if name in old else None for name in classes]}
    if task == "issue" and rehearsed:
        heads["mentions"] = list(range(len(old)))
    network = saving.load(SHIPPED, spellings, heads, TABLE_LEARNING_RATE)
    ids = {word: place for place, word in enumerate(spellings, 1)}

    def examples(words: list[list[str]], labels: Sequence[str], rehearsed: list[str]) -> Examples:
        answers = shipped.outputs(rehearsed, Words(rehearsed))
        taught = np.eye(len(classes))[[classes.index(label) for label in labels]]
        targets: dict[str, NDArray[Any]] = {task: np.vstack([taught, _widened(answers[task], len(classes))])}
        weights = {}
        if "mentions" in heads:
            targets["mentions"] = np.vstack([np.zeros((len(labels), len(old))), answers["mentions"]])
            weights["mentions"] = np.repeat([0.0, 1.0], [len(labels), len(rehearsed)])
        return Examples(pad(*number(words, ids)), targets, weights)

    train = examples(train_words, [*labels] * repeats, rehearsed)
    history = fit(network, train, examples(validation_words, validation_labels, []), SCHEDULE, LOSSES, seed)
    saving.save_adapted(network, SHIPPED, out)
    Metadata(kind="shipped", name="adapted", classes={task: classes}, seed=seed).write(out)
    return history


def _classes(old: list[str], given: set[str]) -> list[str]:
    """Labels that are mostly the shipped names add to those classes. Any others are a scheme of their own."""
    new = sorted(given - set(old))
    return [*old, *new] if 2 * len(new) <= len(given) else sorted(given)


def _widened(probabilities: NDArray[Any], width: int) -> NDArray[Any]:
    wide = np.zeros((len(probabilities), width))
    wide[:, : probabilities.shape[1]] = probabilities[:, :width]
    return wide


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
