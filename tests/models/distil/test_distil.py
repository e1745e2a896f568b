"""Distilling, on a tiny made-up corpus, with the linear teacher alone."""

import numpy as np
import pandas as pd
import pytest

from reviewpulse.errors import UserError
from reviewpulse.models.distil import corpus, languages, remixes, teachers
from reviewpulse.models.distil.build import distil
from reviewpulse.models.distil.lessons import blend
from reviewpulse.models.distil.remixes import with_remixes
from reviewpulse.models.language import OTHER, Detector
from reviewpulse.models.serving import Classifier
from reviewpulse.models.text import Words
from tests.labelled_reviews import SENTIMENT, made_up

SECRET = "only in the test split"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "training"
    folder.mkdir()
    rows = made_up(SENTIMENT, 600)
    reviews = pd.DataFrame({"app": "Music", "lang": "en", "text": rows.texts, "split": "train"})
    reviews["stars"] = np.where(np.equal(rows.labels, "positive"), 5, 1)
    reviews.loc[len(reviews)] = ["Music", "en", SECRET, "test", 5]
    reviews.to_csv(folder / "app_reviews.csv.gz", index=False)
    issues = reviews.assign(issue=reviews.stars.map({1: "other", 5: "none"}), also="").drop(columns="stars")
    issues.tail(200).to_csv(folder / "issues.csv.gz", index=False)
    arabic = made_up({"positive": ["رائعة", "ممتازة"], "negative": ["سيئة", "رديئة"]}, 200)
    companies = {"text": arabic.texts, "sentiment": arabic.labels, "split": "train"}
    pd.DataFrame(companies).to_csv(folder / "arabic_companies.csv.gz", index=False)
    return folder.parent


def test_the_corpus_joins_labels_by_text_and_holds_no_test_row(data):
    rows = corpus.load_corpus(data)
    assert SECRET not in set(rows.text)
    assert rows.index.is_unique
    assert rows[rows.app == "Music"].groupby("issue").polarity.mean().loc[["other", "none"]].tolist() == [0, 1]


def test_no_behaviour_check_is_a_written_training_review():
    checks = corpus.read_table(corpus.WRITTEN_REVIEWS.parents[1] / "hybrid" / "checks.csv")
    assert not set(checks.text.str.lower()) & set(corpus.read_table(corpus.WRITTEN_REVIEWS).text.str.lower())


def test_missing_data_is_named(tmp_path):
    with pytest.raises(UserError, match=r"app_reviews\.csv\.gz is missing"):
        corpus.load_corpus(tmp_path)


def test_remixes_are_unlabelled_repeatable_and_made_of_training_words_alone(data):
    rows = corpus.load_corpus(data)
    rows["text"] += np.where(rows.validation, ", held-out words in ", ", last words in ") + rows.lang
    rows.loc[rows.app == "Music", "app"] = corpus.SENTIMENT_APP
    texts, again = (with_remixes(rows, np.random.default_rng(0)) for _ in range(2))
    made = texts[texts.app == corpus.REMIX]
    assert texts.equals(again)
    assert set(made.lang) == {"ar", "en"}
    assert not made.text.str.contains("held-out").any()
    assert all(np.isnan(labels).all() for labels in corpus.known_labels(made).values())


def test_the_blend_follows_the_better_teacher_where_it_has_read(data):
    rows = corpus.load_corpus(data).query("lang == 'en'")
    random, labels = np.random.default_rng(0), corpus.known_labels(rows)
    poor, good = (
        {head: np.nan_to_num(4 * label - 2) + random.normal(0, noise, label.shape) for head, label in labels.items()}
        for noise in (6, 0.5)
    )
    for logits in good.values():
        logits[::2] = np.nan
    blended = blend(rows, [poor, good])["issue"]
    right = pd.Series(blended.argmax(axis=1) == labels["issue"].argmax(axis=1))[(rows.issue != "").to_numpy()]
    unread, read = right.groupby(right.index % 2).mean()
    assert np.isfinite(blended).all()
    assert unread < 0.5 < 0.95 < read


def test_a_distilled_model_learns_and_is_served_and_its_teacher_is_cached(data, tmp_path, monkeypatch):
    def linear_alone(texts, language, cache):
        return [teachers.linear(texts[texts.lang == language], cache / language)]

    monkeypatch.setattr(remixes, "REMIXES_A_REVIEW", 1)
    monkeypatch.setattr(languages, "FOREIGN", "it")
    monkeypatch.setattr(languages, "LISTED", {"served": 3000, "foreign": 3000})
    card = distil(data, tmp_path / "model", tmp_path / "cache", epochs=4, seed=0, teachers=linear_alone)
    assert "issue, ar, validation rows" in card
    test = made_up(SENTIMENT, 100, seed=1)
    labels = Classifier([tmp_path / "model"]).classify(test.texts, [0] * len(test)).labels
    assert np.mean([one.sentiment == truth for one, truth in zip(labels, test.labels, strict=True)]) > 0.9
    assert Detector.load(tmp_path / "model").detect(Words(["non funziona per niente"])) == [OTHER]

    monkeypatch.setattr(teachers, "linear_opinions", None)
    assert linear_alone(corpus.load_corpus(data), "en", tmp_path / "cache")
