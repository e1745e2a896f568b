"""Which language a text is in, from the evidence of its words. Where there is little, it is English or Arabic."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reviewpulse.labels import OTHER_LANGUAGE, UNKNOWN
from reviewpulse.models.text import Hashes, Kind, Lexicon, Places, Words

LANGUAGES = ("en", "ar", OTHER_LANGUAGE, UNKNOWN)
ENGLISH, ARABIC, OTHER, NO_TEXT = range(len(LANGUAGES))
FILE = "languages.npz"

# Evidence is in tenths of a natural log of odds, and adds up over a text.
ENOUGH = 32
ARABIC_SCRIPT = 30_000  # one such word makes a mixed text Arabic
UNKNOWN_LATIN_WORD = 10  # weak, since it is most often a misspelling
FOREIGN_LETTER = 35
EXTENDED_LETTER = 20  # such as ł or پ, which English and Arabic lack
LAST_ARABIC_LETTER = ord("ي")
_PUNCTUATION = Words([".!?"]).hashes


class Detector:
    def __init__(self, hashes: Hashes, foreign: NDArray[np.int16], arabic: NDArray[np.int16]) -> None:
        """For each known word, the evidence that its text is in neither language, and that it is Arabic."""
        self._lexicon, self._foreign, self._arabic = Lexicon(hashes), foreign, arabic

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / FILE) as arrays:
            return cls(**arrays)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / FILE, hashes=self._lexicon.hashes, foreign=self._foreign, arabic=self._arabic)

    def detect(self, words: Words) -> Places:
        """Each text's place in LANGUAGES. Mere punctuation is neither English nor Arabic."""
        rows, unknown = self._lexicon.find(words.hashes)
        foreign, arabic = self._foreign.take(rows), self._arabic.take(rows)
        foreign[unknown], arabic[unknown] = _by_letters(words, unknown)
        languages = np.where(_totals(arabic, words.offsets) > ENOUGH, ARABIC, ENGLISH)
        languages[_totals(foreign, words.offsets) > ENOUGH] = OTHER
        languages[_totals(np.isin(words.hashes, _PUNCTUATION, kind="sort"), words.offsets) == words.counts] = OTHER
        return languages


def _by_letters(words: Words, unknown: Places) -> tuple[NDArray[Any], NDArray[Any]]:
    points, kinds, lengths = words.letters(unknown)
    offsets = np.append(0, lengths.cumsum())
    latin, arabic = kinds == Kind.LATIN, kinds == Kind.ARABIC
    extended = latin & (points > ord("z")) | arabic & (points > LAST_ARABIC_LETTER)
    foreign = _totals(FOREIGN_LETTER * (kinds == Kind.FOREIGN) + EXTENDED_LETTER * extended, offsets)
    firsts = offsets[:-1]
    return foreign + UNKNOWN_LATIN_WORD * (latin & (points >= ord("a")))[firsts], ARABIC_SCRIPT * arabic[firsts]


def _totals(values: NDArray[Any], offsets: Places) -> NDArray[np.int64]:
    running = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=running[1:])
    return np.diff(running.take(offsets))
