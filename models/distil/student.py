"""Teaches the hybrid from the teachers' probabilities."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from reviewpulse.models.distil.lessons import Lessons
from reviewpulse.models.distil.vocabulary import Vocabulary
from reviewpulse.models.hybrid import saving
from reviewpulse.models.hybrid.encoding import number, pad
from reviewpulse.models.hybrid.network import LOSSES, WordVectors, build
from reviewpulse.models.text import spans
from reviewpulse.models.training.loop import Examples, Schedule, fit

TABLE_LEARNING_RATE = 0.1


class Student:
    def __init__(self, lessons: Lessons, vocabulary: Vocabulary, vectors: NDArray[np.float32], seed: int) -> None:
        keras.utils.set_random_seed(seed)
        self.lessons, self.vocabulary, self.seed = lessons, vocabulary, seed
        self._random = np.random.default_rng(seed)
        self._ids, self._counts = number(lessons.rows.words.tolist(), vocabulary.ids)
        self._vectors = WordVectors(vocabulary.first_table(vectors), vocabulary.bags, TABLE_LEARNING_RATE)
        self.network = build(self._vectors, {name: target.shape[1] for name, target in lessons.targets.items()})

    def learn(self, epochs: int) -> None:
        schedule = Schedule(epochs, batch_size=256, learning_rate=3e-3, patience=epochs, decay=True)
        validation = self._examples(np.flatnonzero(self.lessons.rows.validation), noisy=False)
        fit(self.network, self._epoch, validation, schedule, {**LOSSES, "sentiment": _sentiment_loss}, self.seed)

    def save(self, folder: Path) -> None:
        saving.save(self.network, *self.vocabulary.served(self._vectors.table.numpy()), folder)

    def _epoch(self, epoch: int) -> Examples:
        rows = self.lessons.rows
        repeats = (rows.repeats + self._random.random(len(rows))).astype(int) * ~rows.validation
        return self._examples(np.repeat(np.arange(len(rows)), repeats), noisy=True)

    def _examples(self, rows: NDArray[Any], noisy: bool) -> Examples:
        counts = self._counts[rows]
        ids = self._ids[spans((self._counts.cumsum() - self._counts)[rows], counts)]
        if noisy:
            ids, counts = self.vocabulary.disturb(ids, counts, self._random)
        targets, weights = (
            {name: part[rows] for name, part in parts.items()} for parts in (self.lessons.targets, self.lessons.weights)
        )
        return Examples(pad(ids, counts), targets, weights)


def _sentiment_loss(target: Any, given: Any) -> Any:
    """Polarity and neutrality count apart, so that a lukewarm text still teaches which way it leans."""

    def parts(chances: Any) -> Any:
        negative, neutral, positive = keras.ops.unstack(chances + 1e-9, 3, axis=1)
        return keras.ops.stack([positive / (positive + negative), neutral], axis=1)

    return keras.ops.dot(keras.ops.binary_crossentropy(parts(target), parts(given)), np.array([1.3, 0.7], np.float32))
