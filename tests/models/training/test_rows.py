from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.errors import UserError
from reviewpulse.models.training.rows import Row, Rows
from reviewpulse.models.training.selection import Selection
from reviewpulse.models.training.splits import folds, resampled, row_weights, split
from tests.labelled_reviews import ISSUES, SENTIMENT, made_up


def labelled(*labels, task=None):
    return Rows.of((Row(f"text {number}", label) for number, label in enumerate(labels)), task)


def keys(rows):
    return {row.key for row in rows.rows}


@pytest.mark.parametrize(
    "labels",
    [("NEGATIVE", "Neutral", "positive"), ("neg", "neu", "POS"), ("2", "3", "4"), ("1.0", "3 stars", "3.5")],
)
def test_sentiment_words_and_stars_make_a_sentiment_task(labels):
    rows = labelled(*labels)
    assert (rows.task, rows.labels) == ("sentiment", ["negative", "neutral", "positive"])


def test_other_labels_are_issue_classes_whatever_their_case():
    rows = labelled("Late  Delivery", "Late Delivery", "late delivery", "Not Working", "NONE", "\u200fتسجيل")
    assert (rows.task, rows.classes) == ("issue", ["Late Delivery", "none", "not_working", "تسجيل"])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (("0", "1"), "could mean anything"),
        (("positive", "negative", "negativ"), "'negativ'"),
        ([f"remark {number}" for number in range(60)], "--label-column"),
        (("", ""), "no row has both"),
    ],
)
def test_doubtful_labels_are_refused(labels, cause):
    with pytest.raises(UserError, match=cause):
        labelled(*labels)


def test_the_task_settles_numbers():
    assert labelled("0", "1", task="sentiment").labels == ["negative", "positive"]
    assert labelled("1", "2", "3", task="issue").labels == ["1", "2", "3"]


def test_copies_of_a_text_become_one_row_with_the_commonest_label():
    copies = [Row("Can’t log in", "other"), Row("can't  log in!!", "login"), Row("CANNOT LOG IN", "login")]
    rows = Rows.of([*copies, Row("👍", "none"), Row("👎", "other")]).distinct()
    assert rows.labels == ["login", "none", "other"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), count=st.integers(40, 120))
def test_no_text_is_in_two_parts_and_none_is_lost(seed, count):
    rows = made_up(ISSUES, count, seed)
    doubled = rows.having([*rows.rows, *(Row(row.text.upper() + "!", row.label) for row in rows.rows)])
    parts = split(Selection().narrowed(doubled), seed)
    every = [row.key for part in (parts.train, parts.validation, parts.test) for row in part.rows]
    assert sorted(every) == sorted(keys(rows))
    assert parts.train.classes == parts.validation.classes == parts.test.classes == rows.classes


def test_given_and_marked_test_rows_are_never_trained_on():
    rows = made_up(SENTIMENT, 100)
    marked = rows.having([*rows.rows, *(Row(row.text, row.label, part="test") for row in rows.rows[:10])]).distinct()
    assert keys(split(marked, 0).test) == keys(rows.take(range(10)))
    parts = split(marked, 0, test_rows=rows.take(range(10, 30)))
    assert keys(parts.train) | keys(parts.validation) == keys(rows.take(range(30, len(rows))))


def test_each_row_is_tested_once_over_the_folds():
    rows = made_up(SENTIMENT, 60)
    splits = list(folds(rows, 5, seed=0))
    assert sorted(text for parts in splits for text in parts.test.texts) == sorted(rows.texts)
    assert not any(keys(parts.test) & (keys(parts.train) | keys(parts.validation)) for parts in splits)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a", "b"] * 5, "too few rows: 10"),
        (["a"] * 40, "every row is labelled 'a'"),
        (["a"] * 40 + ["b"], "'b' has 1"),
    ],
)
def test_rows_that_cannot_teach_are_refused(labels, cause):
    with pytest.raises(UserError, match=cause):
        split(labelled(*labels), seed=0)


def test_each_way_of_balancing_evens_the_classes():
    rows = labelled(*["a"] * 9, *["b"] * 3)
    counts = {way: Counter(rows.take(resampled(rows, way, 0)).labels) for way in ("none", "over", "under")}
    assert counts == {"none": {"a": 9, "b": 3}, "over": {"a": 9, "b": 9}, "under": {"a": 3, "b": 3}}
    weights = row_weights(rows, "weights")
    assert weights[:9].sum() == pytest.approx(weights[9:].sum())
