"""A saved model of either kind, ready to run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reviewpulse.errors import UserError
from reviewpulse.labels import SENTIMENTS
from reviewpulse.models.folder import CARD, SHIPPED, Metadata, Task, fingerprint
from reviewpulse.models.hybrid.served import Hybrid, Outputs
from reviewpulse.models.networks import HAJJ
from reviewpulse.models.networks.network import Network
from reviewpulse.models.text import Words

BUILT_IN = {"shipped": SHIPPED, "hajj": HAJJ}
BATCH_CHARACTERS = 400_000
CHARACTERS_A_TEXT = 50  # what even the shortest text costs in memory, as characters


class Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.metadata = Metadata.read(folder)
        try:
            self._network = Hybrid(folder) if self.metadata.kind == "shipped" else Network.load(folder)
            self._check_classes()
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise UserError(f"the model in {folder} is damaged: {error}") from error
        self.name = f"{self.metadata.name}-{fingerprint(folder)}"

    def _check_classes(self) -> None:
        classes, outputs = self.metadata.classes, self.outputs([""], Words([""]))
        if any(outputs[task].shape[1] != len(set(names)) for task, names in classes.items()):
            raise ValueError("its classes do not match its network")
        if not set(classes.get("sentiment", ())) <= set(SENTIMENTS):
            raise ValueError(f"a sentiment is one of {', '.join(SENTIMENTS)}")

    def outputs(self, texts: Sequence[str], words: Words) -> Outputs:
        """Probabilities by task, for one batch and its words."""
        if isinstance(self._network, Hybrid):
            return self._network.predict(words)
        return dict.fromkeys(self.metadata.classes, self._network.probabilities(texts))

    def probabilities(self, texts: Sequence[str], task: Task) -> NDArray[np.float32]:
        """A row for each text, and a column for each of the task's classes."""
        return np.concatenate([self.outputs(batch, Words(batch))[task] for batch in batches(texts)])

    def card(self) -> str:
        path = self.folder / CARD
        return path.read_text(encoding="utf-8") if path.exists() else "This model has no card."


def load_model(name: str | Path) -> Model:
    """A built-in model by its name, or a folder."""
    return Model(BUILT_IN.get(name, Path(name).expanduser()) if isinstance(name, str) else name)


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """At least one, and each small enough that memory does not grow with the input."""
    sizes = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + CHARACTERS_A_TEXT)
    cuts = (np.flatnonzero(np.diff(sizes // BATCH_CHARACTERS)) + 1).tolist()
    return (texts[start:end] for start, end in zip([0, *cuts], [*cuts, len(texts)], strict=True))
