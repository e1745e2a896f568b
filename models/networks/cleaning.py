"""From a review to its terms, by one paper's text steps. Training and serving both use this."""

from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct

from reviewpulse.models.networks.tags import tagged
from reviewpulse.models.networks.words import squeeze, words_of

NEGATIONS = frozenset(["no", "nor", "not", "never", "لا", "لم", "لن", "ليس", "ما", "غير"])


class Cleaning(Struct, frozen=True):
    """What a paper does to its text. With no step set, every word, number, emoji and mark is a term."""

    letters_only: bool = False
    drop_handles: bool = False  # @mentions and #hashtags
    stop_words: str = ""  # the language of NLTK's list
    keep_negations: bool = False  # although the list has them
    lemmatise: bool = False
    stem: bool = False
    tags: bool = False  # negation and sarcasm


CLEANINGS = {
    "plain": Cleaning(),
    "stemmed": Cleaning(stem=True),
    "spotify": Cleaning(letters_only=True, stop_words="english", lemmatise=True),
    "sentinet": Cleaning(letters_only=True, stop_words="english", lemmatise=True),
    "hajj": Cleaning(letters_only=True, stop_words="arabic", keep_negations=True, stem=True),
    "amazon": Cleaning(letters_only=True, stop_words="english", keep_negations=True, lemmatise=True, tags=True),
    "cobiat": Cleaning(letters_only=True, drop_handles=True, stop_words="english", lemmatise=True),
}


class Cleaner(Struct, frozen=True):
    """`terms` leads from a word, with its repeated letters squeezed, to its lemma or stem, or to "" for a stop word.

    It is looked up in training, so that a saved model needs no corpus.
    """

    cleaning: Cleaning
    terms: dict[str, str]

    def __call__(self, text: str) -> list[str]:
        words = words_of(text, self.cleaning.drop_handles)
        terms = [self._term(word) for word in words]
        return tagged(words, terms) if self.cleaning.tags else [term for term in terms if term]

    def _term(self, word: str) -> str:
        if self.cleaning.letters_only and not word.isalpha():
            return ""
        key = squeeze(word)
        if (term := self.terms.get(key)) is not None:
            return term
        return stem(key) if self.cleaning.stem else key


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return _stemmer(word.isascii())(word) or word


@cache
def _stemmer(english: bool) -> Callable[[str], str]:
    from nltk.stem import ISRIStemmer, SnowballStemmer  # NLTK is slow to import

    return (SnowballStemmer("english") if english else ISRIStemmer()).stem  # type: ignore[no-any-return]
