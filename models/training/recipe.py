"""A model by name: its design and every setting, read from recipes.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from reviewpulse.errors import UserError
from reviewpulse.models.networks.cleaning import CLEANINGS

Count = Annotated[int, Meta(ge=1)]


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    summary: str
    family: Literal["network", "classical", "transformer"]
    design: str  # an architecture, an estimator or a pretrained model
    parameters: dict[str, Any] = {}  # the design's own
    cleaning: str = "plain"
    features: Literal["words", "tf-idf", "polarity"] = "words"
    vocabulary: Count = 20_000
    length: Annotated[int, Meta(ge=4)] = 100
    vectors: str = "skip-gram"  # or "fasttext", "learned", or a file
    dimensions: Count = 100
    frozen: bool | Literal["file"] = False  # the vectors, in training; "file" freezes only those from a file
    topics: Annotated[int, Meta(ge=0)] = 0
    joint_loss: Annotated[float, Meta(ge=0)] = 0  # the weight of the topic-sentiment loss
    domain_loss: Annotated[float, Meta(ge=0)] = 0  # and of the domain adversary's
    balance: Literal["none", "weights", "over", "under"] = "none"
    epochs: Count = 10
    batch_size: Count = 64
    learning_rate: Annotated[float, Meta(gt=0)] = 1e-3
    patience: Count = 2
    search: dict[str, list[Any]] = {}
    trials: Annotated[int, Meta(ge=0)] = 0  # of a random search; 0 tries the whole grid

    def __post_init__(self) -> None:
        if self.cleaning not in CLEANINGS:
            raise ValueError(f"the cleanings are {', '.join(CLEANINGS)}")

    @property
    def settings(self) -> dict[str, Any]:
        fixed = ("name", "summary", "family", "parameters")
        return {
            name: value for name, value in msgspec.structs.asdict(self).items() if name not in fixed
        } | self.parameters

    def changed(self, settings: Mapping[str, Any]) -> Self:
        fields = msgspec.to_builtins(self)
        for name, value in settings.items():
            if name not in self.settings:
                raise UserError(f"{self.name} has no setting {name!r}. It has {', '.join(self.settings)}")
            try:
                if name in self.parameters:
                    fields["parameters"][name] = msgspec.convert(value, type(self.parameters[name]))
                else:
                    fields[name] = value
                msgspec.convert(fields, type(self))
            except msgspec.ValidationError as error:
                raise UserError(f"{name} cannot be {value!r}: {error}") from None
        return msgspec.convert(fields, type(self))


@cache
def recipes() -> dict[str, Recipe]:
    tables = tomllib.loads((files(__package__) / "recipes.toml").read_text("utf-8"))
    return {name: msgspec.convert({"name": name, **table}, Recipe) for name, table in tables.items()}


def recipe_named(name: str) -> Recipe:
    if name not in recipes():
        raise UserError(f"no model is named {name!r}. The models are {', '.join(recipes())}")
    return recipes()[name]
