"""Text into words, a whole batch at a time, as arrays of character codes. Training and serving share it."""

import sys
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]
Hashes = NDArray[np.uint32]

GRAM_LENGTHS = (3, 4)
GRAM_LETTERS = 12  # of a word; the rest give no n-grams


class Kind(IntEnum):
    """A word is a run of letters of one script, or a single symbol."""

    SPACE = 0
    LATIN = 1  # and digits
    ARABIC = 2
    FOREIGN = 3
    SYMBOL = 4


# A character's code holds its folded code point, its kind above that, and a flag for those that may repeat.
_KIND_SHIFT = 24
_CODE_POINT = (1 << 21) - 1
_REPEATS = 1 << 21
_UNSEEN, _IGNORED, _SPACE = 0, 1, ord(" ")
_END = Kind.SYMBOL << _KIND_SHIFT | _REPEATS
_codes = np.zeros(sys.maxunicode + 1, np.uint32)  # filled as characters turn up

_VARIANTS = str.maketrans("ىیةۃکٱھ؟۔،‘’‚‛ʼ`“”„‟«»\u200b", "ييههكاه?.,''''''\"\"\"\"\"\" ", "ـ🏻🏼🏽🏾🏿")
_KEPT_PUNCTUATION = ".!?()"
_compose = partial(unicodedata.normalize, "NFKC")


def fold(text: str) -> str:
    """Blind to case, accents, diacritics, presentation forms, direction marks and kinds of quote or space."""
    return " ".join("".join(map(_fold_character, _compose(text))).split())


@cache
def _fold_character(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character.upper().casefold()).translate(_VARIANTS)[:1]
    if not plain or unicodedata.category(plain) in ("Mn", "Mc", "Me", "Cf"):
        return ""
    return str(unicodedata.decimal(plain, plain))


def _code(character: str) -> int:
    plain = _fold_character.__wrapped__(character)
    if plain in ("", "'"):
        return _IGNORED
    if plain.isdecimal():
        return Kind.LATIN << _KIND_SHIFT | _REPEATS | ord(plain)
    if plain.isalpha():
        script = unicodedata.name(plain, "").partition(" ")[0]
        return {"LATIN": Kind.LATIN, "ARABIC": Kind.ARABIC}.get(script, Kind.FOREIGN) << _KIND_SHIFT | ord(plain)
    # An emoji newer than Python's Unicode tables is unassigned (Cn).
    if plain in _KEPT_PUNCTUATION or unicodedata.category(plain) in ("So", "Sc", "Cn"):
        return Kind.SYMBOL << _KIND_SHIFT | ord(plain)
    return _SPACE


def _clean(texts: Sequence[str]) -> Hashes:
    """The codes of all the texts, each followed by an end mark. A run of one letter becomes one: "goood" is "god"."""
    texts = list(map(_compose, texts))
    points = np.frombuffer(" ".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = _codes.take(points)
    if not codes.all():
        for point in set(points[codes == _UNSEEN].tolist()):
            _codes[point] = _code(chr(point))
        codes = _codes.take(points)
    codes[np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1) - 1] = _END
    codes = codes[codes != _IGNORED]
    kept = (codes & _REPEATS) != 0
    kept[:1] = True
    kept[1:] |= codes[1:] != codes[:-1]
    return np.asarray(codes[kept])


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    base = 0x9E3779B1
    up, down = (
        np.full(1 << bits, factor, np.uint32).cumprod(dtype=np.uint32) for factor in (base, pow(base, -1, 2**32))
    )
    return up, down


def mix(hashes: Hashes) -> Hashes:
    """Spreads hashes of like words apart, so that their high bits can pick a slot."""
    return hashes * np.uint32(0x85EBCA6B)


def spans(starts: Places, lengths: Places) -> Places:
    """`range(start, start + length)` for each pair, end to end."""
    return np.asarray(np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum()))


class Words:
    """The words of a batch of texts, end to end. A word is known by its hash, so no Python string is made for it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._codes = codes = _clean(texts)
        kinds = (codes >> _KIND_SHIFT).astype(np.uint8)
        edges = np.ones(len(codes) + 1, bool)
        edges[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == Kind.SYMBOL.value)
        bounds = np.flatnonzero(edges)
        firsts = codes.take(bounds[:-1])
        runs = np.flatnonzero((firsts != _SPACE) & (firsts != _END))
        self._starts, self._ends = bounds.take(runs), bounds.take(runs + 1)
        up, self._down = _powers(len(codes).bit_length())
        self._sums = np.zeros(len(codes) + 1, np.uint32)
        np.cumsum(codes * up[: len(codes)], dtype=np.uint32, out=self._sums[1:])

        self.hashes = self._hash(self._starts, self._ends)
        self.offsets = np.append(0, np.searchsorted(runs, np.flatnonzero(firsts == _END)))  # of each text's first word
        self.counts = np.diff(self.offsets)

    def _hash(self, starts: Places, ends: Places) -> Hashes:
        """A polynomial hash, which the running sums give for any stretch of characters at once."""
        return (self._sums.take(ends) - self._sums.take(starts)) * self._down.take(starts)

    def letters(self, words: Places) -> tuple[Hashes, Hashes, Places]:
        """The code points and kinds of these words' letters, end to end, and how many each word has."""
        places, lengths = self._letter_places(words)
        codes = self._codes.take(places)
        return codes & np.uint32(_CODE_POINT), codes >> np.uint32(_KIND_SHIFT), lengths

    def grams(self, words: Places) -> tuple[Hashes, Places]:
        """Hashes of these words' character n-grams, end to end, and how many each has. A word's ends are marked."""
        places, lengths = self._letter_places(words)
        first, last = (np.repeat(edge.take(words), lengths) for edge in (self._starts, self._ends))
        grams = [
            self._hash(places, np.minimum(places + length, last))
            + (places == first)
            + np.uint32(2) * (places + length >= last)
            for length in GRAM_LENGTHS
        ]
        return np.stack(grams, axis=1).ravel(), lengths * len(GRAM_LENGTHS)

    def _letter_places(self, words: Places) -> tuple[Places, Places]:
        starts = self._starts.take(words)
        lengths = np.minimum(self._ends.take(words) - starts, GRAM_LETTERS)
        return spans(starts, lengths), lengths

    def spellings(self) -> list[list[str]]:
        """Each text's words as strings, which give the same hashes when they are read again."""
        line = (self._codes & _CODE_POINT).tobytes().decode("utf-32-le")
        words = [line[start:end] for start, end in zip(self._starts.tolist(), self._ends.tolist(), strict=True)]
        return [words[start : start + count] for start, count in zip(self.offsets[:-1], self.counts, strict=True)]


def split_words(texts: Sequence[str], batch: int = 10_000) -> list[list[str]]:
    """The words of any number of texts, as strings."""
    return [words for start in range(0, len(texts), batch) for words in Words(texts[start : start + batch]).spellings()]


class Lexicon:
    """Finds words by hash. The commonest are listed first, and are found in one look; the rest by bisection."""

    SLOT_BITS = 17

    def __init__(self, hashes: Hashes) -> None:
        self.hashes = hashes
        self._order = np.argsort(hashes).astype(np.int32)
        self._sorted = hashes.take(self._order)
        self._slots = np.zeros(1 << self.SLOT_BITS, np.int32)
        self._slots[self._slot(hashes[::-1])] = np.arange(len(hashes))[::-1]

    def _slot(self, hashes: Hashes) -> Hashes:
        return mix(hashes) >> np.uint32(32 - self.SLOT_BITS)

    def find(self, hashes: Hashes) -> tuple[NDArray[np.int32], Places]:
        """Each word's row, and the places of the unknown words, whose rows mean nothing."""
        rows = self._slots.take(self._slot(hashes))
        missed = np.flatnonzero(self.hashes.take(rows) != hashes)
        wanted = hashes.take(missed)
        places = self._sorted.searchsorted(wanted)
        rows[missed] = self._order.take(places, mode="clip")
        return rows, missed[self._sorted.take(places, mode="clip") != wanted]
