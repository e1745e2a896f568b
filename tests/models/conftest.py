import pytest

from reviewpulse.models.serving import Classifier


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture(scope="session")
def label(classifier):
    """From one review to its labels and score."""

    def label(text, stars=0):
        predictions = classifier.classify([text], [stars])
        return predictions.labels[0], predictions.scores[0]

    return label
