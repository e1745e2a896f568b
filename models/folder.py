"""A saved model is a folder: `model.json`, `card.md` and its weights. Loading one runs no code from it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from xxhash import xxh3_64

from reviewpulse.errors import UserError

FORMAT = 1
METADATA, CARD = "model.json", "card.md"
SHIPPED = Path(__file__).with_name("shipped")
WEIGHT_FILES = ("*.onnx", "*.npz")

Task = Literal["sentiment", "issue"]
ClassName = Annotated[str, msgspec.Meta(min_length=1, pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z")]


class _Version(msgspec.Struct):
    format: int


class Metadata(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    kind: Literal["shipped", "paper"]  # which network reads the weights; an adapted model is of the shipped kind
    name: ClassName
    classes: dict[Task, list[ClassName]]  # of each task that the model serves, in the order of its outputs
    scores: dict[str, Any] = {}
    data_hash: str = ""
    seed: int = 0

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            content = (folder / METADATA).read_bytes()
            version = msgspec.json.decode(content, type=_Version).format
            if version != FORMAT:
                raise UserError(f"{folder} holds a model of format {version}; this reviewpulse reads format {FORMAT}")
            return msgspec.json.decode(content, type=cls)
        except OSError as error:
            raise UserError(f"{folder} is not a model folder ({METADATA}: {error.strerror})") from error
        except msgspec.DecodeError as error:
            raise UserError(f"{folder / METADATA} is damaged: {error}") from error

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / METADATA).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def fingerprint(folder: Path) -> str:
    """A few characters that change with the weights."""
    digest = xxh3_64()
    for path in sorted(path for pattern in WEIGHT_FILES for path in folder.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:6]
