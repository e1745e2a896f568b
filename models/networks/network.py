"""A paper's trained network, run by ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from reviewpulse.models.networks.vocabulary import Vocabulary
from reviewpulse.models.runtime import open_session

WEIGHTS, VOCABULARY = "network.onnx", "vocabulary.json"
OUTPUT = "probabilities"
BATCH = 256


class Network:
    def __init__(self, weights: bytes, vocabulary: Vocabulary) -> None:
        self._session = open_session(weights)
        self.vocabulary = vocabulary

    @classmethod
    def load(cls, folder: Path) -> Self:
        vocabulary = msgspec.json.decode((folder / VOCABULARY).read_bytes(), type=Vocabulary)
        return cls((folder / WEIGHTS).read_bytes(), vocabulary)

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text, a column for each class."""
        ids = [self.vocabulary.encode(text) for text in texts or [""]]
        by_length = defaultdict(list)
        for row, its_ids in enumerate(ids):
            by_length[len(its_ids)].append(row)
        batches = [rows[start : start + BATCH] for rows in by_length.values() for start in range(0, len(rows), BATCH)]
        results = [self._run([ids[row] for row in batch]) for batch in batches]
        return np.concatenate(results)[np.argsort(np.concatenate(batches))][: len(texts)]

    def _run(self, ids: list[list[int]]) -> NDArray[np.float32]:
        return self._session.run([OUTPUT], {"ids": np.array(ids, np.int32)})[0]  # type: ignore[no-any-return]
