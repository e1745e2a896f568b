"""Keras and the served model agree."""

import numpy as np
import pytest

from reviewpulse.labels import ISSUES, SENTIMENTS
from reviewpulse.models.folder import SHIPPED
from reviewpulse.models.hybrid import saving
from reviewpulse.models.hybrid.adapt import known
from reviewpulse.models.hybrid.encoding import number, pad
from reviewpulse.models.hybrid.served import Hybrid
from reviewpulse.models.text import Words

CHECKS = known("issue")[0]
TEXTS = [*CHECKS, "", "qzxv wrrkng ابتثجح", " ".join(CHECKS[:7]), " ".join(CHECKS)]


@pytest.fixture(scope="module")
def served():
    return Hybrid(SHIPPED).predict(Words(TEXTS))


def test_keras_gives_the_served_probabilities_and_saves_them_again(served, tmp_path):
    words = Words(TEXTS).spellings()
    spellings = sorted({word for text in words for word in text})
    heads = {"sentiment": SENTIMENTS, "issue": ISSUES, "mentions": ISSUES}
    network = saving.load(SHIPPED, spellings, {name: [*range(len(of))] for name, of in heads.items()}, 0.0)
    ids = pad(*number(words, {word: place for place, word in enumerate(spellings, 1)}))
    for length in set(map(len, ids)):
        rows = [row for row, text in enumerate(ids) if len(text) == length]
        for name, probabilities in network(np.array([ids[row] for row in rows])).items():
            np.testing.assert_allclose(served[name][rows], probabilities, atol=0.015)

    saving.save_adapted(network, SHIPPED, tmp_path)
    for name, probabilities in Hybrid(tmp_path).predict(Words(TEXTS)).items():
        np.testing.assert_allclose(served[name], probabilities, atol=0.015)


def test_a_text_alone_gets_the_same_bits_as_in_a_batch(served):
    hybrid = Hybrid(SHIPPED)
    for row, text in enumerate(TEXTS):
        for name, probabilities in hybrid.predict(Words([text])).items():
            assert probabilities[0].tolist() == served[name][row].tolist()
