"""`train`, `evaluate`, `compare` and `reproduce`, in this process, so that TensorFlow loads once."""

import json
import sys

import pytest

from reviewpulse.cli.main import main
from reviewpulse.labels import Labels
from reviewpulse.models.serving import Classifier
from reviewpulse.review import Review
from tests.labelled_reviews import ISSUES, SENTIMENT, made_up, write_made_up, write_rows
from tests.pipeline import put

QUICK = ("--epochs", 4, "--set", "learning_rate=0.02", "--set", "dimensions=16")


def succeeds(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["reviewpulse", *map(str, arguments)])
        return main() == 0


@pytest.fixture(scope="module")
def issues(tmp_path_factory):
    return write_made_up(tmp_path_factory.mktemp("rows") / "issues.csv", ISSUES, 300)


@pytest.fixture(scope="module")
def model(issues, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    assert succeeds("train", issues, "--model", "cnn", "--out", folder, "--seed", 7, *QUICK)
    return folder


def test_a_trained_folder_says_what_it_is_and_holds_no_code(model):
    metadata = json.loads((model / "model.json").read_text())
    assert (metadata["classes"], metadata["seed"]) == ({"issue": list(ISSUES)}, 7)
    assert metadata["scores"]["accuracy"]["value"] > 0.9
    assert metadata["data_hash"] in (model / "card.md").read_text()
    names = {"model.json", "card.md", "network.onnx", "vocabulary.json", "seen.npy", "report.html"}
    assert {path.name for path in model.iterdir()} == names


def test_a_new_model_labels_complaints_through_the_whole_pipeline(model, pipeline, tmp_path):
    texts = [
        "Terrible, I was charged twice and got no refund",
        "Awful, my password fails and I am locked out",
        "Great app, I love it, and the courier is lovely",
    ]
    file = write_rows(tmp_path / "shop.csv", [(text, "2025-01-02T03:04:05Z") for text in texts], ("text", "time"))
    pipeline.start_worker("--model", model)
    pipeline.run("replay", file, "--app", "Shop")
    pipeline.wait_for(3)
    found = {review.text: review.labels.issue for review in pipeline.store.reviews.newest("Shop", 3)}
    assert [found[text] for text in texts] == ["Billing", "Sign-in", "none"]


def test_evaluate_leaves_out_the_rows_that_the_model_learnt_from(model, issues, tmp_path, capsys):
    assert succeeds("evaluate", model, issues, "--out", tmp_path)
    printed = capsys.readouterr().out
    assert "Test rows: 60," in printed
    assert "240 rows were left out" in printed
    assert "Confusion matrix" in (tmp_path / "report.html").read_text()


def test_a_report_shows_reviews_and_class_names_as_text(model, tmp_path):
    file = write_rows(tmp_path / "odd.csv", [("<b>refund</b> <img src=x>", "<i>$a_$</i>"), ("parcel", "Delivery")])
    assert succeeds("evaluate", model, file, "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x>" not in page
    assert "<i>$" not in page


def test_compare_cross_validates_trained_and_saved_models(tmp_path, capsys):
    file = write_made_up(tmp_path / "rows.csv", SENTIMENT, 90)
    assert succeeds("compare", file, "--models", "svm", "shipped", "--folds", 3, "--set", "C=2", "--out", tmp_path)
    lines = capsys.readouterr().out.splitlines()[2:4]
    assert [(line.split()[1], "±" in line) for line in lines] == [("svm", True), ("shipped", True)]


def test_reproduce_takes_the_users_file(tmp_path, capsys):
    file = write_made_up(tmp_path / "own.csv", SENTIMENT, 90)
    assert succeeds("reproduce", "all-models", "--data", file, "--models", "svm", "--out", tmp_path / "out")
    assert "| own.csv | svm" in capsys.readouterr().out


def test_the_shipped_model_learns_a_teams_corrections(store, tmp_path, capsys, monkeypatch):
    rows = made_up({"payment": ["zorblat", "quixle"], "ads": ["flimbo", "wuzzit"]}, 120)
    reviews = [Review("Shop", str(number), 1_700_000_000, 1, "", text) for number, text in enumerate(rows.texts)]
    put(store, reviews, lambda _: Labels("en", "negative", "other"))
    for review, label in zip(reviews, rows.labels, strict=True):
        store.write.correct("Shop", review.id, review.text, issue=label)
    monkeypatch.setenv("REVIEWPULSE_REDIS", store.url)
    assert succeeds("train", "--from", "shipped", "--corrections", "Shop", "--out", tmp_path / "ours")
    table = [line.split("|") for line in capsys.readouterr().out.splitlines()[2:6]]
    accuracy = {cells[1].strip(): float(cells[2].split()[0]) for cells in table}
    assert accuracy["after, on your test rows"] > accuracy["before, on your test rows"] + 0.3
    assert accuracy["after, on what it knew"] > accuracy["before, on what it knew"] - 0.05
    assert Classifier([tmp_path / "ours"]).classify(["this app is zorblat quixle"], [0]).labels[0].issue == "payment"


@pytest.mark.parametrize(
    ("header", "rows", "flags", "cause"),
    [
        (("Review", "label"), [("good", "positive"), ("bad", "negative")], (), "too few rows"),
        (("Review", "label"), [(f"fine {n}", "positive") for n in range(40)], (), "every row is labelled 'positive'"),
        (("Review", "mood"), [("good", "glad")], (), "no labels or stars among 'Review', 'mood'"),
        (("Review", "label"), [("good", "positive")], ("--label-column", "kind"), "no column is named 'kind'"),
        (("Remark", "label"), [("good", "positive")], (), "no text column"),
        (("Review", "label"), [("good", "positive")], ("--where", "label=x"), "no row matches --where"),
        (("Review", "label"), [("good", "positive")], ("--model", "gru"), "no model is named 'gru'"),
    ],
)
def test_a_file_that_cannot_teach_gets_a_clear_message(tmp_path, capsys, header, rows, flags, cause):
    assert not succeeds("train", write_rows(tmp_path / "rows.csv", rows, header), "--out", tmp_path / "out", *flags)
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_training_overwrites_nothing_but_a_model_and_only_with_a_model(issues, model, tmp_path, capsys):
    (tmp_path / "card.md").write_text("mine")
    before = {path: path.read_bytes() for path in [*model.iterdir(), tmp_path / "card.md"]}
    assert not succeeds("train", issues, "--out", tmp_path)
    assert not succeeds("train", issues, "--model", "svm", "--out", model)
    assert not succeeds("train", issues, "--vectors", tmp_path / "missing.txt", "--out", model)
    assert {path: path.read_bytes() for path in [*model.iterdir(), tmp_path / "card.md"]} == before


def test_one_new_class_alone_cannot_adapt_the_shipped_model(tmp_path, capsys):
    file = write_made_up(tmp_path / "rows.csv", {"Billing": ISSUES["Billing"]}, 40)
    assert not succeeds("train", file, "--from", "shipped", "--out", tmp_path / "out")
    assert "every row is labelled 'Billing'" in capsys.readouterr().err


def test_a_model_of_the_other_task_is_refused(model, tmp_path, capsys):
    assert not succeeds("evaluate", model, write_made_up(tmp_path / "rows.csv", SENTIMENT, 10), "--out", tmp_path)
    assert "has sentiment labels" in capsys.readouterr().err
