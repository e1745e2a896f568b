"""The Spotify paper's lexicon features, and VADER alone as a model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from nltk.sentiment.vader import SentimentIntensityAnalyzer
from numpy.typing import NDArray
from textblob import TextBlob

from reviewpulse.labels import NEGATIVE, POSITIVE
from reviewpulse.models.networks.vocabulary import Vocabulary
from reviewpulse.models.training.corpora import find_nltk_data
from reviewpulse.models.training.trained import Trained


def polarity_features(
    vocabulary: Vocabulary, vectors: NDArray[Any]
) -> tuple[Callable[[Sequence[str]], NDArray[Any]], list[str]]:
    """The lexicons read the raw text: they need its negations, capitals and marks."""
    analyser = _analyser()

    def features(text: str) -> list[float]:
        ids = vocabulary.encode(text)
        mean = vectors[ids].sum(axis=0) / max(1, np.count_nonzero(ids))
        return [analyser.polarity_scores(text)["compound"], TextBlob(text).sentiment.subjectivity, *mean]

    names = ["VADER polarity", "TextBlob subjectivity"] + ["mean word vector"] * vectors.shape[1]
    return lambda texts: np.array(list(map(features, texts))), names


def vader() -> Trained:
    analyser = _analyser()

    def probabilities(texts: Sequence[str]) -> NDArray[Any]:
        polarity = np.array([analyser.polarity_scores(text)["compound"] for text in texts])
        return np.column_stack([0.5 - polarity / 2, 0.5 + polarity / 2])

    return Trained([NEGATIVE, POSITIVE], probabilities, len(analyser.lexicon_file))


def _analyser() -> SentimentIntensityAnalyzer:
    find_nltk_data()
    return SentimentIntensityAnalyzer("sentiment/vader_lexicon/vader_lexicon.txt")
