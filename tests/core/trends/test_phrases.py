import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.trends.phrases import mentions, rising_phrases
from reviewpulse.trends.quotes import typical_quotes
from reviewpulse.trends.words import fold

BEFORE = ["Too many adverts", "The adverts are too long", "It is slow on my tablet", "الإعلانات كثيرة جدا"] * 25


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("CAN'T  LOG", "I can’t\nlog in"),
        ("cafe", "Café"),
        ("اعلانات", "الإعلانات كثيرة"),
        ("مشكله", "مُشْكِلَة"),
        ("علي", "على"),
        ("تحديث", "تحـــديث"),
        ("لا يعمل", "\u200fﻻ ﻳﻌﻤﻞ"),
        ("503", "خطأ ٥٠٣"),
    ],
)
def test_search_is_blind_to_case_and_letter_variants(typed, written):
    assert fold(typed) in fold(written)


def test_a_rising_phrase_is_counted_in_all_its_forms_and_shown_in_the_commonest():
    texts = ["I can't log in"] * 5 + ["Cannot login!", "can not log in", "I cant log-in", "Too many adverts"]
    (phrase,) = rising_phrases(texts, BEFORE)
    assert (phrase.text, phrase.count, phrase.before) == ("can't log in", 8, 0)
    assert [mentions(text, phrase.text) for text in texts] == [True] * 8 + [False]


def test_arabic_phrases_ignore_articles_and_diacritics():
    texts = ["أين رمز التحقق"] * 3 + ["انتظرت رَمز التحقّق", "أريد رمز تحقق", "الإعلانات كثيرة"]
    top = rising_phrases(texts, BEFORE)[0]
    assert "رمز التحقق" in top.text
    assert sum(mentions(text, "رمز التحقق") for text in texts) == 5


def test_a_phrase_keeps_its_negation():
    found = [phrase.text for phrase in rising_phrases(["not working after update", "لا يعمل بعد التحديث"] * 9, BEFORE)]
    assert {"not working", "لا يعمل"} <= set(found)
    assert not any(text.startswith(("working", "يعمل")) for text in found)


def test_a_phrase_does_not_cross_a_sentence():
    assert {phrase.text for phrase in rising_phrases(["Crashes. Refund"] * 9, BEFORE)} == {"crashes", "refund"}


def test_more_of_the_same_is_no_rise():
    assert rising_phrases(BEFORE * 10, BEFORE) == []


def test_with_nothing_before_the_commonest_phrases_come_first():
    assert [phrase.text for phrase in rising_phrases(["dark mode"] * 3 + ["slow"] * 5, [])] == ["slow", "dark mode"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text() | st.text("notca' .logiuوالتحديثةَـ٣"), max_size=4))
def test_the_reviews_behind_any_phrase_can_be_found(texts):
    for phrase in rising_phrases(texts * 3, []):
        assert sum(mentions(text, phrase.text) for text in texts * 3) == phrase.count
    assert set(typical_quotes(texts)) <= set(range(len(texts)))


def test_quotes_are_typical_readable_and_distinct():
    texts = [
        "Bad",
        *["Win a prize at my web site, friends"] * 9,
        "It crashes when I open my playlist " + "and then more happens " * 20,
        "Crashes when I open a playlist",
        "crashes when I open a playlist!!",
        "Since the update it crashes as I open it",
        "The update crashes my phone every morning",
        "",
    ]
    quotes = [texts[row].lower().strip("!") for row in typical_quotes(texts)]
    assert sorted(quotes) == sorted(texts[row].lower() for row in (11, 13, 14))
