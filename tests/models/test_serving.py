"""The promises about labels, kept by the shipped model."""

import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.labels import ISSUES, Labels
from reviewpulse.models.folder import SHIPPED
from reviewpulse.models.hybrid.adapt import known
from reviewpulse.review import MAX_TEXT

TEXTS = known("sentiment")[0]
PRESENTATION_FORMS = str.maketrans("لمتب", "ﻠﻤﺘﺒ")
DISGUISES = {
    "capitals": str.upper,
    "title case": str.title,
    "curly quotes": lambda text: text.replace("'", "’"),
    "kinds of space": lambda text: " " + text.replace(" ", "\u00a0\t"),
    "line ends": lambda text: text.replace(" ", "\r\n"),
    "diacritics": lambda text: re.sub("([ء-ي])", "\\1\u064e\u0651", text),
    "tatweel": lambda text: re.sub("([بتسل])", "\\1ـــ", text),
    "stretched letters": lambda text: re.sub("([aeouايو])", r"\1\1\1\1", text),
    "presentation forms": lambda text: text.replace("لا", "ﻻ").translate(PRESENTATION_FORMS),
    "direction marks": lambda text: "\u202b" + text.replace(" ", "\u200f \u200e") + "\u202c",
}


def judged(classifier, texts):
    predictions = classifier.classify(texts, [0] * len(texts))
    return list(zip(predictions.labels, predictions.scores, strict=True))


def test_text_decides_over_stars(label):
    assert label("cannot log in", stars=5)[0] == Labels("en", "negative", "login")
    assert label("تطبيق رائع", stars=1)[0] == Labels("ar", "positive", "none")


@pytest.mark.parametrize(("stars", "sentiment"), [(0, "unknown"), (2, "negative"), (3, "neutral"), (4, "positive")])
def test_stars_decide_without_english_or_arabic(label, stars, sentiment):
    assert label("", stars) == (Labels("unknown", sentiment, "unknown"), None)
    labels, score = label("Die App stürzt ständig ab", stars)
    assert labels == Labels("other", sentiment, "unknown")
    assert 0 <= score <= 1


def test_a_repeated_text_keeps_each_reviews_stars(classifier):
    labels = classifier.classify(["", "Muy buena", "", "Muy buena"], [1, 1, 5, 5]).labels
    assert [one.sentiment for one in labels] == ["negative", "negative", "positive", "positive"]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_form_of_a_text_changes_nothing(classifier, disguise):
    assert judged(classifier, [*map(DISGUISES[disguise], TEXTS)]) == judged(classifier, TEXTS)


def test_neither_the_batch_nor_other_threads_change_a_label(classifier, label):
    choose = random.Random(0)
    texts = [" ".join(choose.choices(TEXTS, k=choose.choice([1, 1, 2, 5, 40]))) for _ in range(300)]
    alone = {text: label(text) for text in texts}
    batches = [choose.sample(texts, size) for size in (2, 7, 64, 300, 300, 300)]
    batches.append([f"{text} {number}" for number in range(6) for text in texts] + texts)
    with ThreadPoolExecutor(3) as threads:
        for batch, results in zip(batches, threads.map(lambda batch: judged(classifier, batch), batches), strict=True):
            assert results[-300:] == [alone[text] for text in batch[-300:]]


@pytest.mark.parametrize("text", ["I love {}", "{} keeps logging me out", "{} is okay I guess", "تطبيق {} بطيء جدا"])
def test_the_name_of_the_app_changes_no_label(label, text):
    assert len({label(text.format(name)) for name in ("Spotify", "Gmail", "TikTok", "Tawakkalna", "Nusuk")}) == 1
    assert len({label(text.format(name))[0] for name in ("Spotify", "Zorblo", "Quillnest")}) == 1


def test_further_classes_stand_only_beside_a_fault(classifier, label):
    assert label("Since the update I cannot log in")[0] == Labels("en", "negative", "login", ("update",))
    for labels, _ in judged(classifier, [f"{first}. {second}" for first in TEXTS[:22] for second in TEXTS[:22]]):
        classes = [labels.issue, *labels.also]
        assert len(set(classes)) == len(classes) <= 3
        assert not labels.also or not {"other", "none"} & set(classes)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters()), max_size=4))
def test_any_text_gets_labels(classifier, texts):
    results = judged(classifier, texts)
    assert len(results) == len(texts)
    for labels, score in results:
        assert labels.issue in (*ISSUES, "unknown")
        assert labels.language == "unknown" if score is None else 0 <= score <= 1


@pytest.mark.parametrize("unit", ["awful ", "ab", "ﷺ", "👍👎", "\x00", "\ud83d", "\u0301"])
def test_the_longest_review_leaves_its_neighbour_alone(classifier, label, unit):
    assert judged(classifier, [unit * (MAX_TEXT // len(unit)), "Love it"])[1] == label("Love it")


def test_explaining_finds_the_word_that_matters(classifier):
    effects = dict(classifier.explain("this app is terrible today"))
    assert min(effects, key=effects.get) == "terrible"
    effects = dict(classifier.explain("Terrible, there are far too many ads", issue="ads"))
    assert max(effects, key=effects.get) == "ads"
    assert classifier.explain("") == []


def test_the_shipped_model_is_small_and_has_its_card(classifier):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000
    assert "model-labelled" in classifier.cards()[classifier.model_name()]


def test_serving_imports_no_training_library():
    script = "from reviewpulse.models.serving import Classifier; import sys; Classifier(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tensorflow", "keras", "torch", "gensim", "pandas", "scipy", "nltk"} & set(modules)
