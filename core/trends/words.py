"""The words of English and Arabic reviews, as search, phrases and quotes compare them."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from unicodedata import normalize

BREAK = "."  # stands for whatever ends a clause
NOT = "not"  # the stem of every negation, so that "won't open" is "not opening"

# Accents, Arabic diacritics and tatweel, direction marks, and emoji variation selectors.
_MARKS = re.compile(
    "[\u0300-\u036f\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\u200c-\u200f\u202a-\u202e\u2066-\u2069\ufe0f]"
)
_QUOTES = tuple(zip("‘’ʼ“”", "'''\"\"", strict=True))
_VARIANTS = tuple(zip("ٱىیةک٠١٢٣٤٥٦٧٨٩", "اييهك0123456789", strict=True))

_NEGATION = re.compile(r"\b(ca(?=n)|do|does|did|is|was|are|could|has|have|wo(?=n'?t))(?:n? not|nnot|nt)\b")
_ACCOUNT_VERB = r"(?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in|out|up)\b"
_TOKEN = _ACCOUNT_VERB + r"|\d+(?:[.:]\d+)+|\w+(?:'\w+)?|[.!?,;:()\n،؛؟]"
_STRETCH = re.compile(r"(\D)\1{2,}")


def fold(text: str) -> str:
    """For search: the text without its case, accents, diacritics, Arabic letter variants and kinds of quote."""
    if not text.isascii():
        text = _replaced(_MARKS.sub("", normalize("NFKD", text)), _QUOTES + _VARIANTS)
    return " ".join(text.casefold().split())


def words(text: str) -> list[str]:
    """Lower-case words, fit to show. "Can not" and "cant" become "can't", and "logged in" is one word."""
    if not text.isascii():
        text = _replaced(_MARKS.sub("", normalize("NFKC", text)), _QUOTES)
    return _tokeniser()(_NEGATION.sub(r"\1n't", text.lower()))


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    if not word[0].isalnum():
        return BREAK
    if re.fullmatch(_ACCOUNT_VERB, word):
        return word[:3] + word[-2:]
    word = _STRETCH.sub(r"\1\1" if word.isascii() else r"\1", fold(word))
    if word in _word_list("negations.txt"):
        return NOT
    if word in filler_words():
        return word
    english, arabic = _stemmers()
    return (english if word.isascii() else arabic)(word) or word


def filler_words() -> frozenset[str]:
    """They may only stand inside a phrase."""
    return _word_list("filler_words.txt")


@cache
def _word_list(name: str) -> frozenset[str]:
    return frozenset(fold(files(__package__).joinpath(name).read_text("utf-8")).split())


def _replaced(text: str, pairs: tuple[tuple[str, str], ...]) -> str:
    for old, new in pairs:  # several times faster than `str.translate` beyond ASCII
        text = text.replace(old, new)
    return text


# NLTK takes seconds to import, and search does not need it.
@cache
def _tokeniser() -> Callable[[str], list[str]]:
    from nltk.tokenize import RegexpTokenizer

    tokenise: Callable[[str], list[str]] = RegexpTokenizer(_TOKEN).tokenize
    return tokenise


@cache
def _stemmers() -> tuple[Callable[[str], str], Callable[[str], str]]:
    from nltk.stem import ARLSTem, SnowballStemmer

    arabic = ARLSTem()
    # ARLSTem stems a noun differently with and without its article, so the article goes first.
    return SnowballStemmer("english").stem, lambda word: arabic.stem(arabic.pref(word) or word)
