"""The hybrid without TensorFlow. It keeps no state between calls, so threads can share it.

The convolution is linear, so it is applied once to each distinct word of a batch. A text's features are then sums of
look-ups, and ONNX Runtime runs the BiLSTM on them.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewpulse.models.hybrid import shape
from reviewpulse.models.runtime import open_session
from reviewpulse.models.text import Lexicon, Places, Words, spans

Outputs = dict[str, NDArray[np.float32]]

BLOCK_STEPS = 768  # look-ups for this many steps stay in the processor's cache


class Hybrid:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / shape.WEIGHTS) as weights:
            self._lexicon = Lexicon(weights["hashes"])
            self._vectors, grams = weights["words"], weights["grams"]
        self._grams = np.vstack([grams, np.zeros_like(grams[:1])])
        self._convolution = open_session(folder / shape.CONVOLUTION)
        self._reader = open_session(folder / shape.READER)
        self._widths = {output.name: output.shape[1] for output in self._reader.get_outputs()}

    def predict(self, words: Words) -> Outputs:
        """Probabilities for each text: `sentiment`, `issue`, and `mentions` of each issue class."""
        ids, vectors = self._embed(words)
        taps = self._taps(vectors)
        steps = shape.steps_for(words.counts)
        order = np.argsort(steps, kind="stable")
        features = _convolve_and_pool(taps, _windows(words, ids, order, steps.take(order)))
        outputs = {name: np.empty((len(steps), width), np.float32) for name, width in self._widths.items()}
        lengths, sizes = np.unique(steps, return_counts=True)
        groups = zip(
            np.split(order, sizes.cumsum()), np.split(features, (lengths * sizes).cumsum()), lengths, strict=False
        )
        for texts, group, length in groups:
            results = self._reader.run(None, {"input": group.reshape(len(texts), length, -1)})
            for output, result in zip(outputs.values(), results, strict=True):
                output[texts] = result
        return outputs

    def _embed(self, words: Words) -> tuple[Places, NDArray[np.float32]]:
        """Each word's row in a table of the batch's vectors. Row 0 is the padding."""
        rows, unknown = self._lexicon.find(words.hashes)
        rows[unknown] = 0
        used = np.zeros(len(self._vectors), bool)
        used[rows] = True
        known = np.flatnonzero(used)
        renumbered = np.empty(len(used), np.intp)
        renumbered[known] = np.arange(1, len(known) + 1)
        ids = renumbered.take(rows)
        ids[unknown] = np.arange(len(unknown)) + len(known) + 1
        padding = np.zeros_like(self._vectors[:1])
        return ids, np.vstack(
            [padding, self._vectors.take(known, axis=0), self._spell(words, unknown)], dtype=np.float32
        )

    def _spell(self, words: Words, unknown: Places) -> NDArray[np.float32]:
        """An unknown word's vector is the mean of its character n-grams' vectors."""
        hashes, counts = words.grams(unknown)
        rows = np.full((len(unknown), counts.max(initial=0)), shape.GRAM_ROWS)
        rows[np.arange(rows.shape[1]) < counts[:, None]] = shape.gram_rows(hashes)
        sums = self._grams.take(rows.T, axis=0).sum(axis=0, dtype=np.int16)
        return np.asarray(np.divide(sums, counts[:, None], dtype=np.float32))

    def _taps(self, vectors: NDArray[np.float32]) -> NDArray[np.int16]:
        """Row `KERNEL * word + k` is what a word adds to the filters from place k of the kernel."""
        (taps,) = self._convolution.run(None, {"input": vectors})
        return np.asarray(taps.astype(np.int16).reshape(len(vectors) * shape.KERNEL, -1))


def _windows(words: Words, ids: Places, order: Places, steps: Places) -> Places:
    """A column for each step of each text in order: the ids of its words, and of one neighbour on each side."""
    room = steps * shape.POOL + 1
    starts = room.cumsum() - room + 1
    counts = np.minimum(words.counts.take(order), shape.MAX_WORDS)
    padded = np.zeros(room.sum() + 1, np.intp)
    padded[spans(starts, counts)] = ids.take(spans(words.offsets.take(order), counts))
    firsts = np.arange(steps.sum()) * shape.POOL + np.repeat(np.arange(len(steps)), steps)
    return np.asarray(padded.take(firsts + np.arange(shape.POOL + shape.KERNEL - 1)[:, None]))


def _convolve_and_pool(taps: NDArray[np.int16], windows: Places) -> NDArray[Any]:
    pooled = np.empty((windows.shape[1], taps.shape[1]), np.int16)
    for start in range(0, len(pooled), BLOCK_STEPS):
        rows = windows[:, start : start + BLOCK_STEPS] * shape.KERNEL
        sums = taps.take(rows[: shape.POOL], axis=0)
        for place in range(1, shape.KERNEL):
            sums += taps.take(rows[place : place + shape.POOL] + place, axis=0)
        sums.max(axis=0, out=pooled[start : start + BLOCK_STEPS])
    return np.multiply(pooled, 1 / shape.TAP_SCALE, dtype=np.float32)
