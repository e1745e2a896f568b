"""Labels reviews with the shipped model, and with any that replace one of its tasks."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from reviewpulse.errors import UserError
from reviewpulse.labels import Predictions
from reviewpulse.models.folder import SHIPPED, Task
from reviewpulse.models.labeller import Labeller
from reviewpulse.models.language import Detector
from reviewpulse.models.model import Model, batches, load_model
from reviewpulse.review import SIMULATED

__all__ = ["Classifier", "Model", "load_model"]

EVERY_APP = ""
EXPLAINED_WORDS = 200


class Classifier:
    """Threads can share one. Each of `models` is a folder or a built-in name, alone or as `APP=FOLDER`."""

    def __init__(self, models: Iterable[str | Path] = ()) -> None:
        load = cache(load_model)
        shipped, detector = load("shipped"), Detector.load(SHIPPED)
        chosen: dict[str, dict[Task, Model]] = {EVERY_APP: {}}
        for app, name in map(_app_and_model, models):
            model, tasks = load(name), chosen.setdefault(app, {})
            for task in model.metadata.classes:
                if (other := tasks.setdefault(task, model)) is not model:
                    raise UserError(
                        f"{other.folder} and {model.folder} are both {task} models for {app or 'every app'}"
                    )
        defaults = {"sentiment": shipped, "issue": shipped, **chosen[EVERY_APP]}
        self._labellers = {app: Labeller(detector, shipped, **{**defaults, **tasks}) for app, tasks in chosen.items()}

    def classify(self, texts: Sequence[str], stars: Sequence[int], app: str = EVERY_APP) -> Predictions:
        """Stars, 0 for none, count only where there is no text in English or Arabic."""
        labeller = self._labeller(app)
        distinct: dict[str, int] = {}
        places = np.array([distinct.setdefault(text, len(distinct)) for text in texts], np.intp)
        judged = zip(*map(labeller.judge, batches(list(distinct))), strict=True)
        codes, scores = (np.concatenate(parts).take(places) for parts in judged)
        labels = labeller.labels(codes + np.array(stars, np.intp))
        return Predictions(labels, np.where(np.isnan(scores), np.array(None), scores).tolist(), labeller.name)

    def explain(self, text: str, app: str = EVERY_APP, issue: str = "") -> list[tuple[str, float]]:
        """Each word, and how far leaving it out lowers the log-odds of this issue class, or else of positive."""
        words = text.split()
        read = words[:EXPLAINED_WORDS]
        texts = [" ".join(read), *(" ".join(read[:place] + read[place + 1 :]) for place in range(len(read)))]
        odds = self._labeller(app).log_odds(texts, issue)
        return list(zip_longest(words, (odds[0] - odds[1:]).tolist(), fillvalue=0.0))  # type: ignore[arg-type]

    def model_name(self, app: str = EVERY_APP) -> str:
        return self._labeller(app).name

    def issues(self, app: str = EVERY_APP) -> tuple[str, ...]:
        return self._labeller(app).issues

    def cards(self, app: str = EVERY_APP) -> dict[str, str]:
        """Markdown, by the name of each model that labels the app."""
        return {model.name: model.card() for model in self._labeller(app).models}

    def _labeller(self, app: str) -> Labeller:
        labellers = self._labellers
        return labellers.get(app) or labellers.get(app.removesuffix(SIMULATED)) or labellers[EVERY_APP]


def _app_and_model(entry: str | Path) -> tuple[str, str | Path]:
    """A folder's own name may hold an equals sign, as in `runs/rate=0.1`."""
    if isinstance(entry, Path) or "=" not in entry or Path(entry).is_dir():
        return EVERY_APP, entry
    app, _, name = entry.partition("=")
    return app.strip(), name
