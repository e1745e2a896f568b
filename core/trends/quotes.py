"""The few reviews that best stand for many."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from reviewpulse.trends.words import BREAK, filler_words, stems

QUOTABLE = range(20, 281)  # characters
ALIKE = 0.7  # of two reviews' words together, the part that makes one a repeat of the other


def typical_quotes(texts: Sequence[str], limit: int = 3) -> list[int]:
    """The rows of the reviews that share most words with the others, of a length to quote, and not repeats."""
    distinct = {text: row for row, text in enumerate(texts) if text}  # a pasted review has one vote
    terms = {row: set(stems(text)) - filler_words() - {BREAK} for text, row in distinct.items()}
    reviews_with = Counter(chain.from_iterable(terms.values()))

    def merit(row: int) -> tuple[bool, float, str]:
        shared = sum(reviews_with[term] - 1 for term in terms[row])
        return len(texts[row]) in QUOTABLE, shared / (len(terms[row]) + 4) ** 0.5, texts[row]

    chosen: list[int] = []
    for row in sorted(terms, key=merit, reverse=True):
        if len(chosen) < limit and not any(_alike(terms[row], terms[other]) for other in chosen):
            chosen.append(row)
    return chosen


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) > ALIKE * len(one | other)
