"""From the models' probabilities to labels. Until the last step a label is a number, so a batch is a few arrays."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewpulse.labels import NEGATIVE, NEUTRAL, NO_ISSUE, POSITIVE, SENTIMENTS, UNKNOWN, Labels
from reviewpulse.models.hybrid.served import Outputs
from reviewpulse.models.language import LANGUAGES, NO_TEXT, OTHER, Detector
from reviewpulse.models.model import Model
from reviewpulse.models.text import Places, Words, fold

BY_STARS = (UNKNOWN, NEGATIVE, NEGATIVE, NEUTRAL, POSITIVE, POSITIVE)
STAND_ALONE = ("other", NO_ISSUE)  # never beside another class
REQUEST = "feature_request"
FURTHER_ISSUES = 2
MENTIONED = 0.5
SCORE_DIGITS = 4
LEAST_CHANCE = 1e-12


class Labeller:
    """The shipped model, with another in its place for either task."""

    def __init__(self, detector: Detector, shipped: Model, sentiment: Model, issue: Model) -> None:
        self._detector, self._shipped, self._sentiment, self._issue = detector, shipped, sentiment, issue
        classes = issue.metadata.classes["issue"]
        self._complaints_only = NO_ISSUE not in classes
        self.issues = (*classes, NO_ISSUE) if self._complaints_only else tuple(classes)
        self._alone = np.isin(self.issues, STAND_ALONE)
        self.models = list(dict.fromkeys((sentiment, issue)))
        self.name = "+".join(model.name for model in self.models)
        places = len(self.issues) + 1  # 0 is no class
        self._shape = (len(LANGUAGES), len(SENTIMENTS), *[places] * (1 + FURTHER_ISSUES), len(BY_STARS))
        self._decode = lru_cache(maxsize=1 << 14)(self._labels_of)

    def judge(self, texts: Sequence[str]) -> tuple[Places, NDArray[np.float64]]:
        """Each text's code and score, which is NaN without text. Add a review's stars to the code for `labels`."""
        words = Words(texts)
        languages = self._detector.detect(words)
        languages[[row for row in np.flatnonzero(words.counts == 0).tolist() if not fold(texts[row])]] = NO_TEXT
        running = dict.fromkeys([*self.models, self._shipped] if self._complaints_only else self.models)
        outputs = {model: model.outputs(texts, words) for model in running}
        chances = self._three_sentiments(outputs[self._sentiment]["sentiment"])
        main = outputs[self._issue]["issue"].argmax(axis=1)
        if self._complaints_only:
            main[~self._complains(outputs[self._shipped])] = self.issues.index(NO_ISSUE)
        further = self._further(main, outputs[self._issue].get("mentions"))
        codes = np.ravel_multi_index((languages, chances.argmax(axis=0), main + 1, *further, 0), self._shape)
        negative, _, positive = chances
        return codes, np.where(languages == NO_TEXT, np.nan, positive / (positive + negative)).round(SCORE_DIGITS)

    def labels(self, codes: Places) -> list[Labels]:
        distinct, places = np.unique(codes, return_inverse=True)
        labels: list[Labels] = np.fromiter(map(self._decode, distinct.tolist()), object).take(places).tolist()
        return labels

    def log_odds(self, texts: Sequence[str], issue: str) -> NDArray[np.float64]:
        """Of one issue class against the rest, or of positive against negative where `issue` is empty."""
        if issue:
            chances = self._issue.probabilities(texts, "issue").astype(float)
            wanted = np.equal(self._issue.metadata.classes["issue"], issue)
            inside, outside = (chances[:, side].sum(axis=1) + LEAST_CHANCE for side in (wanted, ~wanted))
            return np.asarray(np.log(inside / outside) * wanted.any())
        negative, _, positive = self._three_sentiments(self._sentiment.probabilities(texts, "sentiment"))
        return np.asarray(np.log(positive / negative))

    def _three_sentiments(self, probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
        """A row for each sentiment, although a model may know only two."""
        chances = np.full((len(SENTIMENTS), len(probabilities)), LEAST_CHANCE)
        chances[[SENTIMENTS.index(name) for name in self._sentiment.metadata.classes["sentiment"]]] += probabilities.T
        return chances

    def _complains(self, shipped: Outputs) -> NDArray[np.bool_]:
        """A friendly request is no complaint."""
        issues = np.array(self._shipped.metadata.classes["issue"])[shipped["issue"].argmax(axis=1)]
        negative = shipped["sentiment"].argmax(axis=1) == SENTIMENTS.index(NEGATIVE)
        return np.asarray((issues != NO_ISSUE) & ((issues != REQUEST) | negative))

    def _further(self, main: Places, mentions: NDArray[Any] | None) -> Places:
        further = np.zeros((FURTHER_ISSUES, len(main)), np.intp)
        if mentions is not None:
            rows = np.flatnonzero(~self._alone[main])
            chances = np.zeros((len(rows), len(self.issues)), np.float32)  # Added classes have no mentions.
            chances[:, : mentions.shape[1]] = mentions[rows]
            chances[:, self._alone] = 0
            each, best = np.arange(len(rows)), main[rows]
            for found in further:
                chances[each, best] = 0
                best = chances.argmax(axis=1)
                found[rows] = (best + 1) * (chances[each, best] > MENTIONED)
        return further

    def _labels_of(self, code: int) -> Labels:
        language, sentiment, *classes, stars = map(int, np.unravel_index(code, self._shape))
        if language in (OTHER, NO_TEXT):
            return Labels(LANGUAGES[language], BY_STARS[stars], UNKNOWN)
        issue, *also = (self.issues[place - 1] for place in classes if place)
        return Labels(LANGUAGES[language], SENTIMENTS[sentiment], issue, tuple(also))
