"""What a model says of a review, and the shipped issue classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

NEGATIVE, NEUTRAL, POSITIVE = SENTIMENTS = ("negative", "neutral", "positive")
UNKNOWN = "unknown"
NO_ISSUE = "none"
OTHER_LANGUAGE = "other"

HAJJ_ISSUES = ("login", "registration", "update", "not_working", "interface")
ISSUES = (*HAJJ_ISSUES, "performance", "ads", "payment", "feature_request", "other", NO_ISSUE)


@dataclass(frozen=True)
class Labels:
    """Reviews with the same labels can share one object. No name holds a control character."""

    language: str  # en, ar, other, or unknown without text
    sentiment: str
    issue: str
    also: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return "\t".join((self.language, self.sentiment, self.issue, *self.also))

    @classmethod
    def from_key(cls, key: str) -> Labels:
        language, sentiment, issue, *also = key.split("\t")
        return cls(language, sentiment, issue, tuple(also))


@dataclass(frozen=True)
class Predictions:
    """One entry a review, in the reviews' order."""

    labels: Sequence[Labels]
    scores: Sequence[float | None]  # P(positive) / (P(positive) + P(negative)); None without text
    model: str  # a short name that changes with the weights

    def __getitem__(self, rows: slice) -> Predictions:
        return Predictions(self.labels[rows], self.scores[rows], self.model)
