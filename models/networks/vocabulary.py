"""From a review to the ids that a network reads."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from reviewpulse.models.networks.cleaning import Cleaner

PADDING, UNKNOWN, FIRST_TERM = 0, 1, 2
_LENGTHS = (4, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)


class Vocabulary(Struct, frozen=True, dict=True):
    cleaner: Cleaner
    terms: list[str]
    length: int  # later terms are cut off
    fixed_length: bool = False
    bigrams: bool = False  # for a bag of terms, in which unknown ones have no place

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms, FIRST_TERM)}

    def __len__(self) -> int:
        return FIRST_TERM + len(self.terms)

    def encode(self, text: str) -> list[int]:
        return self.ids(self.cleaner(text))

    def ids(self, terms: list[str]) -> list[int]:
        """Padded by the review's own length, never its batch's, so that its neighbours cannot change its label."""
        if self.bigrams:
            terms = [term for term in with_bigrams(terms) if term in self._ids]
        ids = [self._ids.get(term, UNKNOWN) for term in terms[: self.length]]
        step = bisect_left(_LENGTHS, len(ids))
        length = self.length if self.fixed_length or step == len(_LENGTHS) else min(_LENGTHS[step], self.length)
        return ids + [PADDING] * (length - len(ids))


def with_bigrams(terms: list[str]) -> list[str]:
    return terms + [f"{first} {second}" for first, second in pairwise(terms)]
