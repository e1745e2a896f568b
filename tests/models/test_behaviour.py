"""What the shipped model gets right, on reviews that were written apart from its training data."""

import pytest

from benchmarks.accuracy import Judge, passed_checks, the_tests

LEAST_SHARES = {"sarcasm": 0.5}
USUAL_SHARE = 0.75


@pytest.fixture(scope="module")
def judge():
    return Judge("shipped")


def test_each_kind_of_behaviour(judge):
    shares = passed_checks(judge).mean()
    assert {kind: share for kind, share in shares.items() if share < LEAST_SHARES.get(kind, USUAL_SHARE)} == {}


def test_accuracy_on_real_reviews(judge, shared):
    least = {"Sentiment, Spotify": 0.898, "Sentiment, Arabic": 0.78, "Issue, English": 0.77, "Issue, Arabic": 0.70}
    for name, (task, rows) in the_tests().items():
        if name in least:
            assert (judge.answers(task, rows.text) == rows.truth).mean() >= least[name], name
