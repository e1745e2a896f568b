"""Reviews counted by period and by everything that a chart can filter on."""

from functools import lru_cache
from typing import NamedTuple

from reviewpulse.labels import Labels


class Cell(NamedTuple):
    version: str
    stars: int
    labels: Labels

    @property
    def key(self) -> str:
        return f"{self.version}\t{self.stars}\t{self.labels.key}"


Counts = dict[int, dict[Cell, int]]
"""From the UTC second at which an hour or a day starts to its reviews. Empty periods and cells are left out."""


@lru_cache(maxsize=1 << 16)
def cell_of(key: str) -> Cell:
    version, stars, labels = key.split("\t", 2)
    return Cell(version, int(stars), Labels.from_key(labels))
