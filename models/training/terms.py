"""Fits a cleaner and a vocabulary to the training texts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from nltk.corpus import stopwords
from nltk.stem import WordNetLemmatizer
from numpy.typing import NDArray

from reviewpulse.errors import UserError
from reviewpulse.models.networks.cleaning import CLEANINGS, NEGATIONS, Cleaner, stem
from reviewpulse.models.networks.vocabulary import FIRST_TERM, Vocabulary, with_bigrams
from reviewpulse.models.networks.words import squeeze, words_of
from reviewpulse.models.text import fold
from reviewpulse.models.training.corpora import find_nltk_data
from reviewpulse.models.training.recipe import Recipe

MIN_REVIEWS = 2  # rarer terms are unknown, which also teaches a network what to make of an unknown one


def fit_terms(recipe: Recipe, texts: Sequence[str]) -> tuple[Vocabulary, list[list[str]]]:
    """The vocabulary, and each text's terms."""
    cleaner = _fit_cleaner(recipe.cleaning, texts)
    documents = list(map(cleaner, texts))
    return _fit_vocabulary(recipe, cleaner, documents), documents


def _fit_cleaner(name: str, texts: Sequence[str]) -> Cleaner:
    cleaning = CLEANINGS[name]
    if cleaning.stop_words or cleaning.lemmatise:
        find_nltk_data()
    counts = Counter(word for text in texts for word in words_of(text, cleaning.drop_handles))
    terms = {squeeze(word): word for word, _ in reversed(counts.most_common())}
    if cleaning.lemmatise:
        lemma = WordNetLemmatizer().lemmatize
        plurals = {squeeze(word + "s"): word + "s" for word in terms.values() if lemma(word + "s") == word}
        terms = {key: lemma(word) for key, word in (plurals | terms).items()}
    if cleaning.stem:
        terms = {key: stem(word) for key, word in terms.items()}
    if cleaning.stop_words:
        stop_words = {squeeze(fold(word)) for word in stopwords.words(cleaning.stop_words)}
        terms |= dict.fromkeys(sorted(stop_words - set(map(squeeze, NEGATIONS if cleaning.keep_negations else ()))), "")
    return Cleaner(cleaning, {key: term for key, term in terms.items() if term != key or cleaning.stem})


def _fit_vocabulary(recipe: Recipe, cleaner: Cleaner, documents: Sequence[list[str]]) -> Vocabulary:
    bag = recipe.features == "tf-idf"
    reviews = Counter(term for terms in documents for term in dict.fromkeys(with_bigrams(terms) if bag else terms))
    terms = [term for term, count in reviews.most_common(recipe.vocabulary) if count >= MIN_REVIEWS]
    if not terms:
        raise UserError("no word is in more than one training text, so there is nothing to learn")
    return Vocabulary(cleaner, terms, recipe.length, fixed_length=bag or recipe.design == "dense", bigrams=bag)


def inverse_frequencies(vocabulary: Vocabulary, ids: Sequence[list[int]]) -> NDArray[Any]:
    """The Hajj paper's equation 1. Padding weighs nothing."""
    reviews = np.bincount([number for row in ids for number in set(row)], minlength=len(vocabulary))
    return np.where(np.arange(len(vocabulary)) < FIRST_TERM, 0, np.log(len(ids) / reviews.clip(1))).astype(np.float32)
