"""The phrases that reviews say more often than they did."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct

from reviewpulse.trends.evidence import share_rise
from reviewpulse.trends.words import BREAK, NOT, filler_words, stem, stems, words

Stems = tuple[str, ...]

LEAST_REVIEWS = 3
LEAST_SHARE = 0.01
LEAST_EVIDENCE = 3.0  # standard deviations
LONGER_COVERS = 0.3  # of a phrase's reviews, for a longer phrase to be shown in its place


class Phrase(Struct, frozen=True):
    text: str  # as it is most often written
    count: int  # the reviews that say it
    before: int
    stems: Stems


def rising_phrases(texts: Sequence[str], before: Sequence[str], limit: int = 10) -> list[Phrase]:
    """Phrases of up to three words, the clearest rise first. With nothing before, the commonest first."""
    written = list(map(words, texts))
    said = [set(_runs(list(map(stem, review)))) for review in written]
    least = max(LEAST_REVIEWS, LEAST_SHARE * len(texts))
    counts = {run: n for run, n in Counter(chain.from_iterable(said)).items() if n >= least and _is_phrase(run)}
    candidates = set(counts)
    earlier = Counter(chain.from_iterable(candidates.intersection(_runs(stems(text))) for text in before))
    ranked = _rank(counts, len(texts), earlier, len(before))
    phrases = []
    for run in _distinct(ranked, counts, limit):
        spelling = _spelling(run, [review for review, runs in zip(written, said, strict=True) if run in runs])
        phrases.append(Phrase(spelling, counts[run], earlier[run], run))
    return phrases


def mentions(text: str, phrase: str) -> bool:
    """Whether the text says the phrase, in any form of its words."""
    return tuple(stems(phrase)) in _runs(stems(text))


def _runs(review: list[str]) -> Iterator[Stems]:
    """None starts just after a negation: a review that says "not working" is no mention of "working"."""
    firsts = [BREAK if last == NOT else word for last, word in pairwise([BREAK, *review])] if NOT in review else review
    seconds, thirds = review[1:], review[2:]
    return chain(zip(firsts), zip(firsts, seconds, strict=False), zip(firsts, seconds, thirds, strict=False))


def _is_phrase(run: Stems) -> bool:
    first, last, filler = run[0], run[-1], filler_words()
    return not (BREAK in run or first in filler or last in filler or last == NOT or len("".join(run)) < 2)


def _rank(counts: dict[Stems, int], total: int, earlier: Counter[Stems], total_before: int) -> list[Stems]:
    runs = sorted(counts, key=lambda run: (-counts[run], run))
    if not total_before:
        return runs
    now, before = (np.array([side[run] for run in runs], np.float64) for side in (counts, earlier))
    evidence = share_rise(now, total, before, total_before)
    return [runs[row] for row in np.argsort(-evidence, kind="stable") if evidence[row] >= LEAST_EVIDENCE]


def _distinct(ranked: list[Stems], counts: dict[Stems, int], limit: int) -> list[Stems]:
    """One phrase for each thing said: "dark mode", and not "dark" and "mode" beside it."""
    chosen: list[Stems] = []
    taken: set[str] = set()
    for run in ranked:
        if len(chosen) == limit:
            break
        if taken.isdisjoint(run):
            fuller = (other for other in ranked if counts[other] >= LONGER_COVERS * counts[run])
            chosen.append(
                max((other for other in fuller if set(run) <= set(other) and taken.isdisjoint(other)), key=len)
            )
            taken |= set(chosen[-1]) - filler_words() - {NOT}
    return chosen


def _spelling(run: Stems, reviews: list[list[str]]) -> str:
    spellings = Counter(
        " ".join(review[start : start + len(run)])
        for review in reviews[:100]
        for start, word in enumerate(review)
        if stem(word) == run[0] and tuple(map(stem, review[start : start + len(run)])) == run
    )
    return max(sorted(spellings), key=spellings.__getitem__)
