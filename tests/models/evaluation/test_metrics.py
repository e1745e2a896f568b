import numpy as np
import pytest
from sklearn import metrics

from reviewpulse.models.evaluation.comparison import comparison, significance
from reviewpulse.models.evaluation.metrics import score
from reviewpulse.models.evaluation.outcome import assess
from reviewpulse.models.training.rows import Row, Rows
from reviewpulse.models.training.trained import Trained

CLASSES = ["negative", "neutral", "positive"]


def guesses(rows, skill, seed=0):
    random = np.random.default_rng(seed)
    actual = np.random.default_rng(rows).choice(3, rows, p=[0.3, 0.1, 0.6])
    odds = np.exp(random.normal(size=(rows, 3)) + skill * np.eye(3)[actual])
    return np.array(CLASSES)[actual].tolist(), odds / odds.sum(axis=1, keepdims=True)


def outcome(skill, seed=0):
    truth, probabilities = guesses(500, skill, seed)
    model = Trained(CLASSES, lambda texts: probabilities[list(map(int, texts))], size=1)
    return assess(model, Rows("sentiment", [Row(str(number), label) for number, label in enumerate(truth)]))


@pytest.mark.parametrize(
    ("average", "options"),
    [
        ("macro", {"average": "macro"}),
        ("weighted", {"average": "weighted"}),
        ("binary", {"average": "macro", "labels": ["positive"]}),
    ],
)
def test_scores_are_scikit_learns(average, options):
    truth, probabilities = guesses(400, 1.5)
    scores, predicted = score(truth, probabilities, CLASSES, average), np.array(CLASSES)[probabilities.argmax(axis=1)]
    estimates = [scores.precision, scores.recall, scores.f1, scores.accuracy, scores.roc_auc]
    assert [estimate.value for estimate in estimates] == pytest.approx(
        [
            *metrics.precision_recall_fscore_support(truth, predicted, **options)[:3],
            metrics.accuracy_score(truth, predicted),
            metrics.roc_auc_score(truth, probabilities, multi_class="ovr"),
        ]
    )
    assert scores.confusion == metrics.confusion_matrix(truth, predicted).tolist()
    assert all(estimate.low < estimate.value < estimate.high for estimate in estimates)


def test_intervals_are_as_wide_as_repeated_tests_vary():
    runs = [score(*guesses(300 + seed, 1.5, seed), CLASSES) for seed in range(30)]
    for estimates in ([run.f1 for run in runs], [run.roc_auc for run in runs], [run.accuracy for run in runs]):
        width = np.mean([estimate.high - estimate.low for estimate in estimates])
        assert width == pytest.approx(3.92 * np.std([estimate.value for estimate in estimates]), rel=0.35)


def test_a_test_of_one_class_has_no_roc_auc():
    scores = score(["positive"] * 4, np.array([[0.1, 0.1, 0.8]] * 3 + [[0.8, 0.1, 0.1]]), CLASSES)
    assert (scores.roc_auc, scores.recall.value) == (None, 0.75)


def test_a_test_without_neutral_rows_asks_only_which_way_a_review_leans():
    model = Trained(CLASSES, lambda texts: np.array([[0.1, 0.6, 0.3]] * len(texts)), size=1)
    result = assess(model, Rows("sentiment", [Row("fine", "positive"), Row("poor", "negative")]))
    assert result.scores.confusion == [[0, 1], [0, 1]]
    assert [(error.text, error.confidence) for error in result.worst_errors] == [("poor", pytest.approx(0.75))]


def test_only_a_real_difference_is_significant():
    first, alike, worse = [outcome(2)], [outcome(2, seed=1)], [outcome(0.5)]
    assert float(significance(alike, [first, alike])) > 0.05
    assert significance(worse, [first, worse]) == "<0.001"


def test_repeated_runs_show_their_spread():
    table = comparison(
        {"good": [outcome(2, seed) for seed in range(3)], "poor": [outcome(0.5, seed) for seed in range(3)]}
    )
    assert "±" in table["F1"][0]
    assert float(table["p"][1].lstrip("<")) < 0.05
