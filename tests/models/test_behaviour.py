"""What the shipped model gets right, on reviews that were written apart from its training data."""

import pytest

from benchmarks.accuracy import Judge, passed_checks, the_tests

LEAST_SHARE = 0.75
KNOWN_WEAKNESSES = {"sarcasm": 0.5, "topic praise": 0.66}  # each with its own least share


@pytest.fixture(scope="module")
def judge():
    return Judge("shipped")


def test_only_the_cards_weaknesses_fail(judge):
    shares = passed_checks(judge).mean()
    assert set(shares.index[shares < LEAST_SHARE]) == set(KNOWN_WEAKNESSES)
    assert {kind: shares[kind] for kind, least in KNOWN_WEAKNESSES.items() if shares[kind] < least} == {}


def test_accuracy_on_real_reviews(judge, shared):
    least = {"Sentiment, Spotify": 0.905, "Sentiment, Arabic": 0.83, "Issue, English": 0.79, "Issue, Arabic": 0.78}
    for name, (task, rows) in the_tests().items():
        if name in least:
            assert (judge.answers(task, rows.text) == rows.truth).mean() >= least[name], name
