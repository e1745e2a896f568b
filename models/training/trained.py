"""A model that can be scored, of any family."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows


class Trial(Struct, frozen=True):
    settings: dict[str, Any]
    f1: float  # macro, on validation rows or over the folds

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.settings.items())


@dataclass(frozen=True)
class Trained:
    classes: Sequence[str]
    probabilities: Callable[[Sequence[str]], NDArray[Any]]  # a row for each text, a column for each class
    size: int  # bytes
    parameters: int | None = None
    history: dict[str, list[float]] = field(default_factory=dict)
    importances: dict[str, float] = field(default_factory=dict)  # of its leading features
    trials: list[Trial] = field(default_factory=list)  # of its search, best first
    seen: Sequence[int] = ()  # the keys of the rows that a saved model learnt from
    files: dict[str, bytes] = field(default_factory=dict)  # what serving needs; only a network has them


def train(recipe: Recipe, rows: Rows, validation: Rows, seed: int) -> Trained:
    trained: Trained = family_of(recipe).train(recipe, rows, validation, seed)
    return trained


def family_of(recipe: Recipe) -> ModuleType:
    """Imported on use: TensorFlow and PyTorch are slow to load, and may be absent."""
    return import_module(f"{__package__}.{recipe.family}")
