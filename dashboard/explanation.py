"""The words that drove a text's labels."""

from typing import TYPE_CHECKING, NamedTuple

from reviewpulse.labels import NEGATIVE, NO_ISSUE, POSITIVE, UNKNOWN, Labels

if TYPE_CHECKING:
    from reviewpulse.models.serving import Classifier

FAINTEST = 0.2  # of the strongest word's effect


class Word(NamedTuple):
    text: str
    towards: str  # negative, positive or issue; empty for a word that did little
    strength: float


class Reason(NamedTuple):
    issue: str  # empty for the sentiment
    words: list[Word]


def explain(classifier: Classifier, text: str, labels: Labels, app: str) -> list[Reason]:
    if labels.issue == UNKNOWN:  # the stars decided
        return []
    reasons = [Reason("", _marked(classifier.explain(text, app), POSITIVE, NEGATIVE))]
    if labels.issue != NO_ISSUE:
        reasons.append(Reason(labels.issue, _marked(classifier.explain(text, app, labels.issue), "issue", "")))
    return reasons


def _marked(effects: list[tuple[str, float]], raising: str, lowering: str) -> list[Word]:
    words = [Word(text, raising if effect > 0 else lowering, abs(effect)) for text, effect in effects]
    strongest = max((word.strength for word in words if word.towards), default=0) or 1
    return [
        Word(text, towards if strength >= FAINTEST * strongest else "", strength / strongest)
        for text, towards, strength in words
    ]
