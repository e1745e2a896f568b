"""Words into the ids and bags of table rows that the Keras network reads."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reviewpulse.models.hybrid import shape
from reviewpulse.models.text import Hashes, Places, Words, spans


def word_hashes(spellings: Sequence[str]) -> Hashes:
    return _one_each(spellings).hashes


def gram_bags(spellings: Sequence[str]) -> sparse.csr_matrix:
    """A row for each word, which takes the mean of its character n-grams' rows."""
    hashes, counts = _one_each(spellings).grams(np.arange(len(spellings)))
    shares = np.repeat(1 / counts, counts).astype(np.float32)
    return sparse.csr_matrix(
        (shares, shape.gram_rows(hashes), np.append(0, counts.cumsum())), (len(counts), shape.GRAM_ROWS)
    )


def own_bags(rows: Places, size: int) -> sparse.csr_matrix:
    """A row for each word, which takes that word's own row, or nothing where it is -1."""
    known = np.flatnonzero(rows >= 0)
    return sparse.csr_matrix((np.ones(len(known), np.float32), (known, rows[known])), (len(rows), size))


def after_padding(bags: sparse.csr_matrix) -> sparse.csr_matrix:
    """Id 0 is the padding, an empty bag, so a word's id is its place plus one."""
    return sparse.vstack([sparse.csr_matrix((1, bags.shape[1])), bags], format="csr")


def pad(ids: NDArray[np.int32], counts: Places) -> list[NDArray[np.int32]]:
    """Cuts ids that lie end to end into texts, each padded as it is when served."""
    room, kept = shape.steps_for(counts) * shape.POOL, np.minimum(counts, shape.MAX_WORDS)
    ends = room.cumsum()
    padded = np.zeros(ends[-1], np.int32)
    padded[spans(ends - room, kept)] = ids[spans(counts.cumsum() - counts, kept)]
    return np.split(padded, ends[:-1])


def number(texts: Sequence[Sequence[str]], ids: dict[str, int]) -> tuple[NDArray[np.int32], Places]:
    return np.array([ids[word] for text in texts for word in text], np.int32), np.array([len(text) for text in texts])


def _one_each(spellings: Sequence[str]) -> Words:
    words = Words(spellings)
    assert (words.counts == 1).all(), "each spelling must be one word, as `split_words` gives them"
    return words
