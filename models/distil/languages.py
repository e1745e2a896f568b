"""Builds the language detector from word frequencies: wordfreq's, and those of the training reviews themselves."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq

from reviewpulse.models.distil.corpus import WRITTEN, with_words
from reviewpulse.models.hybrid.encoding import word_hashes
from reviewpulse.models.language import ARABIC_SCRIPT, OTHER, Detector
from reviewpulse.models.model import batches
from reviewpulse.models.text import Words, split_words

Frequencies = dict[str, float]

FOREIGN = "ca cs da de es fa fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr ur vi"
LISTED = {"served": 40_000, "foreign": 12_000}  # words of each language
FOREIGN_SHARE = 0.25  # a word's best foreign language is one of many
BORROWED = 0.1  # the share of a foreign review's words that are English or Arabic
UNLISTED = 3e-7  # how often English or Arabic has a word that no list has
SEED_FREQUENCY = 2e-3
STRONGEST = 6.0
SURE_WORDS = 4  # a review this long is judged well enough to count its words
ROUNDS = 3


def word_list(name: str) -> list[str]:
    lists = tomllib.loads(Path(__file__).with_name("word_lists.toml").read_text(encoding="utf-8"))
    return split_words([lists[name]])[0]


def build_detector(corpus: pd.DataFrame) -> Detector:
    """Each round sorts the reviews by language, and counts their words on that side."""
    general = _greatest(_listed(language, LISTED["served"]) for language in ("en", "ar"))
    foreign = _greatest(_listed(language, LISTED["foreign"]) for language in FOREIGN.split())
    foreign |= dict.fromkeys(word_list("hindi_and_urdu"), SEED_FREQUENCY)
    written = corpus.text[(corpus.app == WRITTEN) & (corpus.lang == "ar") & ~corpus.text.str.contains("[ء-ي]")]
    arabizi = _counted(split_words(written.tolist()), least=1) | dict.fromkeys(word_list("arabic"), SEED_FREQUENCY)
    reviews = with_words(corpus)
    reviews = reviews[reviews.words.map(len) >= SURE_WORDS]
    detector = _weigh(general, foreign, arabizi)
    for _ in range(ROUNDS):
        other = np.concatenate([detector.detect(Words(batch)) for batch in batches(reviews.text.tolist())]) == OTHER
        served = _greatest([general, *(_counted(rows.words) for _, rows in reviews[~other].groupby("lang"))])
        detector = _weigh(served, _greatest([foreign, _counted(reviews.words[other])]), arabizi)
    return detector


def _weigh(served: Frequencies, foreign: Frequencies, arabizi: Frequencies) -> Detector:
    table = pd.DataFrame({"served": served, "foreign": foreign, "arabizi": arabizi}).fillna(0)
    table = table.sort_values(["served", "foreign"], ascending=False)
    table = table[~pd.Index(word_hashes(table.index.tolist())).duplicated()]
    arabic = _evidence(table.arabizi, table.served)
    arabic[table.index.str.contains("[\u0620-\u06ff]{2}")] = ARABIC_SCRIPT
    other = _evidence(table.foreign, table[["served", "arabizi"]].max(axis=1))
    wordless = ~np.asarray(table.index.str.contains(r"[a-z\u0620-\u06ff]"))
    other[wordless] = arabic[wordless] = 0
    for evidence in (other, arabic):
        evidence[(table.index.str.len() == 1) & (evidence > 0)] = 0
    return Detector(word_hashes(table.index.tolist()), other, arabic)


def _evidence(theirs: pd.Series[float], ours: pd.Series[float]) -> np.ndarray:
    odds = BORROWED + FOREIGN_SHARE * theirs.to_numpy() / (ours.to_numpy() + UNLISTED)
    return np.asarray(np.rint(10 * np.minimum(np.log(odds), STRONGEST)), np.int16)


def _listed(language: str, size: int) -> Frequencies:
    listed = wordfreq.top_n_list(language, size, wordlist="best")
    shares = wordfreq.get_frequency_dict(language, wordlist="best")
    frequencies: Frequencies = defaultdict(float)
    for spelling, words in zip(listed, split_words(listed), strict=True):
        for word in filter(_is_listable, words):
            frequencies[word] += shares[spelling]
    return dict(frequencies)


def _counted(texts: Iterable[list[str]], least: int = 2) -> Frequencies:
    counts = Counter(word for words in texts for word in words)
    total = counts.total()
    return {word: count / total for word, count in counts.items() if count >= least and _is_listable(word)}


def _is_listable(word: str) -> bool:
    """A word of another script is known by its letters."""
    return not word.isalpha() or word[0] < "\u0250" or "\u0620" <= word[0] <= "\u06ff"


def _greatest(lists: Iterable[Frequencies]) -> Frequencies:
    greatest: Frequencies = {}
    for frequencies in lists:
        greatest |= {word: share for word, share in frequencies.items() if share > greatest.get(word, 0)}
    return greatest
