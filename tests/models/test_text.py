import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.models.text import Lexicon, Words, fold, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t LIKE it!!!", "dont like it !"),
        ("sooooo bad,really", "so bad realy"),
        ("100% for $9.99", "100 for $ 9 . 99"),
        ("nice👍🏽👍❤️ :)", "nice 👍 ❤ )"),
        ("ﻻ يَعْمَـــل أبدًا؟", "لا يعمل ابدا ?"),
        ("الupdate رقم ٢", "ال update رقم 2"),
        ("𝐆𝐫𝐞𝐚𝐭 café", "great cafe"),
        (" \u200f\n", ""),
    ],
)
def test_words(text, words):
    assert split_words([text]) == [words.split()]


def test_folding_keeps_repeated_letters_and_punctuation():
    assert fold(" “Good”\u00a0APP,\r\nمُمتازة ") == '"good" app, ممتازه'


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(), max_size=12), max_size=5))
def test_a_word_has_one_hash_wherever_it_stands(texts):
    words = Words(texts)
    alone = Words([word for text in words.spellings() for word in text])
    assert words.spellings() == [split_words([text])[0] for text in texts]
    assert words.hashes.tolist() == alone.hashes.tolist()


def test_a_misspelling_shares_most_n_grams_and_a_word_end_is_marked():
    right, wrong, start, end = (
        set(Words([word]).grams(np.array([0]))[0].tolist())
        for word in ("subscription", "subscriptoin", "abcde", "xyabc")
    )
    assert len(right & wrong) > len(right) / 2
    assert not start & end


def test_a_lexicon_finds_every_word_although_slots_are_shared():
    hashes = np.random.default_rng(0).choice(2**32, 50_100, replace=False).astype(np.uint32)
    rows, unknown = Lexicon(hashes[:50_000]).find(hashes)
    assert rows[:50_000].tolist() == list(range(50_000))
    assert unknown.tolist() == list(range(50_000, 50_100))
