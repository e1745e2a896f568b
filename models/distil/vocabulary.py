"""The student's words: which have a vector of their own, how the vectors start, and the noise that they meet."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray
from scipy import sparse

from reviewpulse.models.distil.languages import word_list
from reviewpulse.models.hybrid.encoding import after_padding, gram_bags, own_bags, word_hashes
from reviewpulse.models.hybrid.network import WIDTH
from reviewpulse.models.text import Hashes, Places, split_words

KNOWN_WORDS = 45_000
FIRST_SPREAD = 0.3
DROPPED, UNKNOWN, MISSPELT, RENAMED = 0.04, 0.05, 0.02, 0.25  # shares of words; the last, of app names


def skip_gram(texts: Sequence[list[str]], words: Sequence[str], cache: Path) -> NDArray[np.float32]:
    """A vector for each of these words, centred and scaled for the network."""
    if not cache.exists():
        model = Word2Vec(texts, vector_size=WIDTH, sg=1, window=4, min_count=3, sample=1e-4, epochs=5, workers=1)
        model.wv.save_word2vec_format(cache.with_suffix(".partial"), binary=True)
        cache.with_suffix(".partial").replace(cache)
    learnt = KeyedVectors.load_word2vec_format(cache, binary=True)
    mean = learnt.vectors.mean(axis=0)
    vectors = np.array([learnt[word] if learnt.has_index_for(word) else mean for word in words]) - mean
    return np.asarray(vectors * FIRST_SPREAD / vectors.std())


class Vocabulary:
    """Each spelling has three ids: as it is served, as if it were unknown, and with a slip of the finger."""

    def __init__(self, taught: Sequence[list[str]], others: Sequence[list[str]], random: np.random.Generator) -> None:
        """Only the words of `taught` may have their own vectors."""
        counts = Counter(chain.from_iterable(taught))
        names = word_list("app_names")
        common = [word for word, count in counts.most_common(KNOWN_WORDS) if count > 2]
        self.known = list(dict.fromkeys([*common, *names]))
        spellings = list(dict.fromkeys(chain(self.known, counts, *others)))
        self.ids = {word: place for place, word in enumerate(spellings, 1)}
        self._names = np.array([self.ids[name] for name in names])

        rows = np.arange(len(spellings))
        rows[self._names - 1] = self._names[0] - 1
        grams = gram_bags(spellings)[rows]
        slips = [words[0] for words in split_words([_slip(word, random) for word in spellings])]
        own = np.concatenate([np.where(rows < len(self.known), rows, -1), np.full(2 * len(rows), -1)])
        spelt = sparse.vstack([grams, grams, gram_bags(slips)])
        self.bags = after_padding(sparse.hstack([own_bags(own, len(self.known)), spelt], format="csr"))

    def first_table(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """From a vector for each known word: an n-gram starts at its words' mean, and a word's own row is the rest."""
        spelt = self.bags[1 : len(self.known) + 1, len(self.known) :]
        present = spelt.sign()
        grams = present.T @ vectors / (np.asarray(present.sum(axis=0)).T + 1)
        return np.vstack([vectors - spelt @ grams, grams], dtype=np.float32)

    def served(self, table: NDArray[np.float32]) -> tuple[Hashes, NDArray[np.float32], NDArray[np.float32]]:
        return word_hashes(self.known), self.bags[1 : len(self.known) + 1] @ table, table[len(self.known) :]

    def disturb(
        self, ids: NDArray[np.int32], counts: Places, random: np.random.Generator
    ) -> tuple[NDArray[np.int32], Places]:
        size, luck = len(self.ids), random.random(len(ids))
        noisy = ids + size * (luck < UNKNOWN + MISSPELT) + size * (luck < MISSPELT)
        renamed = np.isin(ids, self._names) & (luck > 1 - RENAMED)
        noisy[renamed] = random.integers(len(self.known), size, renamed.sum()) + 1
        kept = (random.random(len(ids)) > DROPPED) | np.repeat(counts < 6, counts)
        texts = np.repeat(np.arange(len(counts)), counts)
        return noisy[kept].astype(np.int32), np.bincount(texts[kept], minlength=len(counts))


def _slip(word: str, random: np.random.Generator) -> str:
    """Loses a letter, or swaps two."""
    if len(word) < 4:
        return word
    at = random.integers(1, len(word) - 1)
    return word[:at] + word[at + 1] + (word[at] if random.random() < 0.5 else "") + word[at + 2 :]
