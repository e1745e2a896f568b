"""The whole making of the shipped model. A second run finds the teachers' work in the cache."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from xxhash import xxh3_64_hexdigest

from reviewpulse.labels import ISSUES, SENTIMENTS
from reviewpulse.models.distil.corpus import REMIX, UNSEEN_APP, Opinions, load_corpus
from reviewpulse.models.distil.languages import build_detector
from reviewpulse.models.distil.lessons import prepare_lessons
from reviewpulse.models.distil.remixes import with_remixes
from reviewpulse.models.distil.student import Student
from reviewpulse.models.distil.teachers import RECIPES, opinions
from reviewpulse.models.distil.vocabulary import Vocabulary, skip_gram
from reviewpulse.models.evaluation.metrics import Estimate, proportion
from reviewpulse.models.folder import CARD, Metadata, Task
from reviewpulse.models.model import load_model
from reviewpulse.models.training.saved import replacing

log = logging.getLogger(__name__)

CLASSES: dict[Task, list[str]] = {"sentiment": list(SENTIMENTS), "issue": list(ISSUES)}
Teachers = Callable[[pd.DataFrame, str, Path], Sequence[Opinions]]


def distil(data: Path, out: Path, cache: Path, epochs: int, seed: int, teachers: Teachers = opinions) -> str:
    """Writes the model's folder, and gives its card."""
    corpus = load_corpus(data)
    corpus = corpus[corpus.app != UNSEEN_APP]
    with replacing(out) as staging:
        cache.mkdir(parents=True, exist_ok=True)
        log.info("teachers: %d texts; their work is kept in %s", len(corpus), cache)
        texts = with_remixes(corpus, np.random.default_rng(0))
        lessons = prepare_lessons(texts, {language: teachers(texts, language, cache) for language in RECIPES})

        log.info("word vectors and the language detector")
        rows = lessons.rows.sample(frac=1, random_state=seed)
        taught = ~rows.validation & (rows.app != REMIX)
        vocabulary = Vocabulary(rows.words[taught].tolist(), rows.words[~taught].tolist(), np.random.default_rng(seed))
        vectors = skip_gram(rows.words[taught].tolist(), vocabulary.known, cache / "skip-gram.bin")
        build_detector(corpus[~corpus.validation]).save(staging)

        student = Student(lessons, vocabulary, vectors, seed)
        student.learn(epochs)
        student.save(staging)
        data_hash = xxh3_64_hexdigest("".join(corpus.index).encode())
        metadata = Metadata(kind="shipped", name="shipped", classes=CLASSES, data_hash=data_hash, seed=seed)
        metadata.write(staging)
        metadata.scores = _validate(staging, corpus[corpus.validation])
        metadata.write(staging)
        lines = [f"- {measure}: {estimate}" for measure, estimate in metadata.scores.items()]
        card = "\n".join(["# A distilled CNN-BiLSTM\n", "Accuracy, with 95% intervals:\n", *lines, ""])
        (staging / CARD).write_text(card, encoding="utf-8")
    return card


def _validate(folder: Path, rows: pd.DataFrame) -> dict[str, Estimate]:
    model, scores = load_model(folder), {}
    for task, classes in CLASSES.items():
        for language, labelled in rows[rows[task] != ""].groupby("lang"):
            given = np.array(classes)[model.probabilities(labelled.text.tolist(), task).argmax(axis=1)]
            scores[f"{task}, {language}, validation rows"] = proportion(
                int((labelled[task] == given).sum()), len(given)
            )
    return scores
