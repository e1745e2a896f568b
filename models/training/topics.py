"""SentiNet's topics, by gensim's LDA."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import LdaModel
from gensim.parsing.preprocessing import STOPWORDS
from numpy.typing import NDArray

MAX_REVIEWS = 5000


def is_topical(term: str) -> bool:
    return len(term) > 2 and term.isalpha() and term not in STOPWORDS


def topic_weights(terms: Sequence[str], documents: Sequence[list[str]], topics: int, seed: int) -> NDArray[Any]:
    """P(term | topic), a row for each topic. Marks, numbers and stop words belong to none."""
    numbers = {term: number for number, term in enumerate(terms) if is_topical(term)}
    bags = [list(Counter(numbers[term] for term in document if term in numbers).items()) for document in documents]
    bags = bags[:: -(-len(bags) // MAX_REVIEWS)]
    lda = LdaModel(
        bags, topics, dict(enumerate(terms)), chunksize=250, iterations=20, eval_every=None, random_state=seed
    )
    return np.asarray(lda.get_topics() * [term in numbers for term in terms])


def topic_table(weights: NDArray[Any], first_term: int) -> NDArray[Any]:
    """P(topic | term) for each id. Their mean is a review's topic vector: LDA's own inference starts at random."""
    shares = weights.T / weights.sum(axis=0).clip(1e-30)[:, None]
    return np.pad(shares, ((first_term, 0), (0, 0))).astype(np.float32)
