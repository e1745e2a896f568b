"""Word vectors through gensim: trained on the training texts, or read from the user's file."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import smart_open
from gensim.models import FastText, KeyedVectors, Word2Vec
from numpy.typing import NDArray

from reviewpulse.errors import UserError
from reviewpulse.models.networks.vocabulary import FIRST_TERM, Vocabulary
from reviewpulse.models.training.recipe import Recipe

log = logging.getLogger(__name__)

OWN_VECTORS = ("skip-gram", "fasttext", "learned")  # any other name is a file
WORDS_TO_READ = 1_200_000  # a small corpus gets more passes
FILE_WORDS = 500_000  # files list the commonest words first
SPREAD = 0.3


def word_vectors(recipe: Recipe, vocabulary: Vocabulary, documents: Sequence[list[str]], seed: int) -> NDArray[Any]:
    """A row for each id. Padding and words without a vector get zeros."""
    if recipe.vectors == "learned":
        return np.random.default_rng(seed).uniform(-0.05, 0.05, (len(vocabulary), recipe.dimensions))
    if recipe.vectors in OWN_VECTORS:
        vectors = _trained(recipe.vectors, recipe.dimensions, tuple(map(tuple, documents)), seed)
    else:
        vectors = _from_file(Path(recipe.vectors))
    known = {number: term for number, term in enumerate(vocabulary.terms, FIRST_TERM) if term in vectors}
    if len(known) < 2:
        raise UserError(f"{recipe.vectors} has no vectors for the words of these reviews")
    # Vectors from a small corpus nearly all point one way, which hides their differences from a network.
    found = vectors[list(known.values())]
    found = found - found.mean(axis=0)
    table = np.zeros((len(vocabulary), vectors.vector_size), np.float32)
    table[list(known)] = SPREAD * found / found.std()
    return table


@lru_cache(maxsize=1)
def _trained(method: str, dimensions: int, documents: tuple[tuple[str, ...], ...], seed: int) -> KeyedVectors:
    log.info(f"training {method} vectors")
    epochs = int(np.clip(WORDS_TO_READ / sum(map(len, documents)), 3, 30))
    settings = {
        "sg": 1,
        "window": 12,
        "negative": 3,
        "vector_size": dimensions,
        "min_count": 2,
        "epochs": epochs,
        "seed": seed,
        "workers": 1,
    }
    return (
        FastText(documents, bucket=100_000, **settings) if method == "fasttext" else Word2Vec(documents, **settings)
    ).wv


@lru_cache(maxsize=1)
def _from_file(path: Path) -> KeyedVectors:
    """Word2Vec's text or `.bin` format, or GloVe's. Gensim's own is a pickle, which could run code."""
    try:
        with smart_open.open(path.resolve(), "rb") as file:
            counted = len(file.readline(1 << 16).split()) == 2
        return KeyedVectors.load_word2vec_format(
            str(path.resolve()),
            binary=".bin" in path.suffixes,
            no_header=not counted,
            limit=FILE_WORDS,
            unicode_errors="replace",
        )
    except (OSError, EOFError, ValueError, TypeError) as error:
        raise UserError(f"{path}: cannot read it as Word2Vec or GloVe vectors ({error})") from None
