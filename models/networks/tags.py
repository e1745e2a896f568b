"""The Amazon paper's negation and sarcasm tags. It gives examples but no word lists, so these are ours."""

from collections.abc import Sequence
from itertools import pairwise

from reviewpulse.models.networks.words import squeeze


def _words(listed: str) -> frozenset[str]:
    return frozenset(squeeze(listed).split())


NEGATION_WINDOW = 4
SARCASM_WINDOW = 8
_NEGATIONS = _words("no nor not never nothing none without")
_CONTRASTS = _words("but though although however yet")
_CLAUSE_ENDS = _words(". , ; : ! ?") | _CONTRASTS
_PRAISE = _words("amazing awesome brilliant fantastic great lovely perfect wonderful")
_FAILURES = _words("broke broken crashed crashes died expired failed fails froze leaked melted spoiled stale stopped")
_CUES = {tuple(squeeze(cue).split()) for cue in ("yeah right", "as if", "oh wow", "oh great", "just great")}


def tagged(words: Sequence[str], terms: Sequence[str]) -> list[str]:
    """The terms, one a word and "" where it was dropped, with `_NEG` in a negation's scope and `_SARC` on irony."""
    words = [squeeze(word) for word in words]
    result, negated_until = [], -1
    for place, (word, term) in enumerate(zip(words, terms, strict=True)):
        if word in _CLAUSE_ENDS:
            negated_until = -1
        if word in _CONTRASTS:
            result.append("_BUT")
        elif word in _PRAISE and _FAILURES.intersection(words[max(0, place - SARCASM_WINDOW) : place + SARCASM_WINDOW]):
            result.append(term + "_SARC")
        elif term:
            result.append(term + "_NEG" if place <= negated_until else term)
        if word in _NEGATIONS:
            negated_until = place + NEGATION_WINDOW
    return result + ["_SARC"] * bool(_CUES.intersection(pairwise(words)))
