"""Writes a trained network's folder, and loads any saved model for scoring."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from reviewpulse.errors import UserError
from reviewpulse.models.evaluation.comparison import MEASURES, measured
from reviewpulse.models.evaluation.outcome import Outcome
from reviewpulse.models.evaluation.report import REPORT
from reviewpulse.models.folder import CARD, METADATA, WEIGHT_FILES, Metadata, Task
from reviewpulse.models.model import load_model
from reviewpulse.models.networks.network import VOCABULARY
from reviewpulse.models.training.recipe import Recipe, recipe_named
from reviewpulse.models.training.splits import Split
from reviewpulse.models.training.trained import Trained

VADER = "vader"
SEEN = "seen.npy"  # hashes of the texts that it learnt from, which must not count in a test
_MODEL_FILES = (METADATA, CARD, VOCABULARY, SEEN, REPORT, *WEIGHT_FILES)


def load_trained(name: str, task: Task) -> Trained:
    """A folder, a built-in model or VADER."""
    if name == VADER:
        from reviewpulse.models.training.polarity import vader  # NLTK is slow to import

        if task != "sentiment":
            raise UserError("the file has issue labels, but VADER gives only sentiment")
        return vader()
    model = load_model(name)
    if task not in model.metadata.classes:
        raise UserError(f"the file has {task} labels, but {name} is a model for {', '.join(model.metadata.classes)}")
    size = sum(path.stat().st_size for pattern in (VOCABULARY, *WEIGHT_FILES) for path in model.folder.glob(pattern))
    seen = np.load(model.folder / SEEN).tolist() if (model.folder / SEEN).exists() else []
    return Trained(model.metadata.classes[task], partial(model.probabilities, task=task), size, seen=seen)


def version_of(name: str) -> str:
    return name if name == VADER else load_model(name).name


@contextmanager
def replacing(folder: Path, keep_model: bool = False) -> Iterator[Path]:
    """An empty folder to fill. Its files replace the model in `folder` only once all are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
        if METADATA in names and keep_model:
            raise UserError(f"{folder} holds a model, which a mere report should not replace: choose another folder")
        if METADATA in names:
            Metadata.read(folder)  # another tool's model.json must not pass for ours
        elif names - {REPORT}:
            raise UserError(f"{folder} holds files but no model: choose a new or empty folder")
        staging = tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None
    with staging as name:
        yield Path(name)
        new = {path.name: path for path in Path(name).iterdir()}
        for stale in [path for pattern in _MODEL_FILES for path in folder.glob(pattern) if path.name not in new]:
            stale.unlink()
        for path in new.values():
            path.replace(folder / path.name)


def save_network(folder: Path, recipe: Recipe, model: Trained, split: Split, outcome: Outcome, seed: int) -> None:
    for name, content in model.files.items():
        (folder / name).write_bytes(content)
    Metadata(kind="paper", name=recipe.name, classes={split.train.task: list(model.classes)}, seed=seed).write(folder)
    used = recipe.changed(model.trials[0].settings if model.trials else {})
    usual = recipe_named(recipe.name).settings
    settings = used.settings | {"vectors": Path(used.vectors).name}
    shown = ", ".join(
        f"`{name}={value}`" for name, value in settings.items() if name in used.parameters or value != usual[name]
    )
    describe(folder, f"{recipe.summary[0].upper()}{recipe.summary[1:]}.\n\nSettings: {shown}.", split, outcome)


def describe(folder: Path, summary: str, split: Split, outcome: Outcome) -> None:
    """Adds to a model's folder what it learnt from and how it scored."""
    metadata, scores = Metadata.read(folder), outcome.scores
    metadata.scores, metadata.data_hash = msgspec.to_builtins(scores), split.train.digest
    metadata.write(folder)
    np.save(
        folder / SEEN, np.sort(np.array([row.key for row in (*split.train.rows, *split.validation.rows)], np.uint64))
    )
    card = [
        f"# {metadata.name}\n\n{summary}\n",
        f"Its task is {split.train.task}. It learnt from {len(split.train):,} labelled texts",
        f"(hash `{metadata.data_hash}`, seed {metadata.seed}), and was scored on {scores.rows:,} others.",
        "Brackets hold 95% intervals; averages are macro.\n",
        f"| {' | '.join(MEASURES.values())} |\n|---|---|---|---|---|",
        f"| {' | '.join(measured([outcome], measure) for measure in MEASURES)} |\n",
        "| Class | Precision | Recall | F1 | Test rows |\n|---|---|---|---|---|",
        *(
            f"| {_literal(name)} | {own.precision:.3f} | {own.recall:.3f} | {own.f1:.3f} | {own.rows} |"
            for name, own in scores.classes.items()
        ),
    ]
    (folder / CARD).write_text("\n".join(card) + "\n", "utf-8")


def _literal(name: str) -> str:
    """A class name comes from the user's file, and must not become a link or a picture."""
    return "`" + name.replace("`", "'").replace("|", "/") + "`"
