import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.labels import HAJJ_ISSUES
from reviewpulse.models.networks import HAJJ
from reviewpulse.models.networks.network import Network
from reviewpulse.models.networks.tags import tagged
from reviewpulse.models.networks.words import words_of
from reviewpulse.models.serving import Classifier
from reviewpulse.models.training.corpora import has_nltk_data
from reviewpulse.models.training.recipe import recipe_named
from reviewpulse.models.training.terms import fit_terms

REVIEW = "@Shop I can't play the 2 songs <br> at https://example.com 😡"
COMPLAINTS = {
    "I cannot log in, it says my password is wrong": "login",
    "لا استطيع انشاء حساب جديد والتسجيل يرفض رقم الهوية": "registration",
    "بعد التحديث الاخير صار سيء جدا ارجعوا النسخة القديمة": "update",
    "التطبيق لا يعمل ولا يفتح": "not_working",
    "The layout is confusing and hard to navigate": "interface",
}


def cleaned(cleaning, text=REVIEW):
    vocabulary, _ = fit_terms(recipe_named("cnn").changed({"cleaning": cleaning}), [text] * 2)
    return " ".join(vocabulary.cleaner(text))


@pytest.fixture(scope="module")
def hajj():
    return Network.load(HAJJ)


def test_the_default_keeps_negations_numbers_and_emoji():
    assert cleaned("plain") == "@ shop i can not play the 2 songs at 😡"


@pytest.mark.skipif(not has_nltk_data(), reason="needs NLTK's data")
@pytest.mark.parametrize(
    ("cleaning", "terms"),
    [("spotify", "shop play song"), ("cobiat", "play song"), ("amazon", "shop not play_NEG song_NEG")],
)
def test_each_paper_has_its_own_steps(cleaning, terms):
    assert cleaned(cleaning) == terms


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("not good at all, tasty", "not good_NEG at_NEG all_NEG , tasty"),
        ("not cheap but good", "not cheap_NEG _BUT good"),
        ("amazing! it broke", "amazing_SARC ! it broke"),
        ("yeah right", "yeah right _SARC"),
    ],
)
def test_negation_and_sarcasm_are_tagged(text, tags):
    assert " ".join(tagged(words_of(text), words_of(text))) == tags


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I can't log in", "I CAN’T\u00a0LOG\r\nIN"),
        ("so bad, it doesn't open", "sooo baaaad, it doooesn't open"),
        ("التطبيق لا يعمل", "\u200fالتَّطْبِيـــق ﻻ يعمللل"),
    ],
)
def test_the_way_of_writing_changes_no_id(hajj, one, other):
    assert hajj.vocabulary.encode(one) == hajj.vocabulary.encode(other)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=60) | st.sampled_from(list(COMPLAINTS)), max_size=6))
def test_an_answer_depends_on_its_review_alone(hajj, texts):
    alone = np.reshape([hajj.probabilities([text]) for text in texts], (len(texts), 5))
    np.testing.assert_allclose(hajj.probabilities(texts), alone, atol=1e-5)


def test_hajj_names_the_five_faults_and_leaves_praise_alone():
    classifier = Classifier(["hajj"])
    labels = classifier.classify([*COMPLAINTS, "Great app, thank you"], [0] * 6).labels
    assert [label.issue for label in labels] == [*COMPLAINTS.values(), "none"]
    assert any("has not seen" in card for card in classifier.cards().values())
    assert set(classifier.issues()) == {*HAJJ_ISSUES, "none"}


def test_hajj_is_small_and_needs_neither_the_train_extra_nor_nltks_data():
    assert sum(path.stat().st_size for path in HAJJ.iterdir()) < 5e6
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'gensim', 'sklearn', 'onnx']))\n"
        "import nltk; nltk.data.path.clear()\n"
        "from reviewpulse.models.serving import load_model\n"
        "print(load_model('hajj').probabilities(['unheard wordings وكلمات مستغربة'], 'issue').shape)"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", program], text=True) == "(1, 5)\n"
