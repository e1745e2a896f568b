"""What every file format comes down to: a header, and batches of cells as text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

MAX_ROW = 1_000_000  # characters
TOO_LONG = f"it is over the limit of {MAX_ROW:,} characters a row"
HEADER_ROWS = 50  # how far down the header may stand


class Fault(NamedTuple):
    position: int
    reason: str
    digest: str

    @classmethod
    def of(cls, position: int, reason: str, content: object) -> Fault:
        return cls(position, reason, xxh3_64_hexdigest(ascii(content).encode()))


@dataclass
class Batch:
    positions: Sequence[int]  # each row's first line, or its number
    columns: Mapping[int, Sequence[str]]
    progress: float
    faults: list[Fault] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    name: str
    unit: str  # what a position counts: line, row or record
    header: Sequence[str]
    batches: Callable[[Sequence[int]], Iterator[Batch]]  # reads the given columns, from the top each time


def batch_sizes(first: int, largest: int) -> Iterator[int]:
    """Small at first, so that the worker has something to do at once."""
    while True:
        yield first
        first = min(2 * first, largest)
