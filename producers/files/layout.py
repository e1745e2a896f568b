"""What a table's columns mean. It is decided once, from the head of the file."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from reviewpulse.errors import UserError
from reviewpulse.producers.files.cells import BAD_STARS, MISSING, are_store_ids, stars_of
from reviewpulse.producers.files.columns import column_named, find_columns, plain
from reviewpulse.producers.files.dates import Dates
from reviewpulse.producers.files.options import NO_COLUMN, ReadOptions
from reviewpulse.producers.files.table import Batch, Table
from reviewpulse.review import plausible_times

_HEAD_BATCHES = 2
_CLOCK = re.compile(r"\s*(\d\d?:\d\d.{0,16})?")


class Layout:
    def __init__(self, table: Table, options: ReadOptions) -> None:
        for name in set(options.columns.values()) - {NO_COLUMN}:
            column_named(name, table.header)
        self._table = table
        self.roles = find_columns(table.header, options)
        self.dates = Dates(options)
        self._clock: int | None = None
        if options.app:
            self.roles.pop("app", None)
        self._head = list(islice(table.batches(self.columns), _HEAD_BATCHES))
        if "id" in self.roles and "id" not in options.columns:
            self._check_ids()
        self._check_stars()
        if "time" in self.roles:
            self._find_clock()
            self.dates.settle_order(self._dates_by_batch())
            self._check_dates()

    @property
    def columns(self) -> list[int]:
        clock = [] if self._clock is None else [self._clock]
        return [column for columns in self.roles.values() for column in columns] + clock

    def cells(self, batch: Batch, role: str) -> Sequence[str]:
        """Each row's value from the best column that has one."""
        if role not in self.roles:
            return [""] * len(batch.positions)
        cells, *others = (batch.columns[column] for column in self.roles[role])
        for other in others:
            if not MISSING.isdisjoint(map(str.strip, cells)):
                cells = [b if a.strip() in MISSING else a for a, b in zip(cells, other, strict=True)]
        if role == "time" and self._clock is not None:
            days = (cell.removesuffix(" 00:00:00").strip() for cell in cells)
            return [f"{day} {clock}".strip() for day, clock in zip(days, batch.columns[self._clock], strict=True)]
        return cells

    def _filled(self, batch: Batch, role: str) -> list[str]:
        return [cell for cell in self.cells(batch, role) if cell.strip() not in MISSING]

    def _head_of(self, role: str) -> list[str]:
        return [cell for batch in self._head for cell in self._filled(batch, role)]

    def _check_ids(self) -> None:
        if not are_store_ids(plain(self._table.header[self.roles["id"][0]]), self._head_of("id")):
            del self.roles["id"]

    def _check_stars(self) -> None:
        stars = list(map(stars_of, self._head_of("stars")))
        if stars.count(BAD_STARS) > max(4, len(stars) / 3):
            raise UserError(
                f"the column {self._name('stars')} does not hold 1 to 5 stars. "
                f"Name another with --stars-column, or pass --stars-column {NO_COLUMN}"
            )

    def _find_clock(self) -> None:
        """Some files give the time of day a column of its own."""
        for column in self.roles["time"][1:]:
            cells = [cell for batch in self._head for cell in batch.columns[column]]
            if any(cells) and all(map(_CLOCK.fullmatch, cells)):
                self.roles["time"].remove(column)
                self._clock = column
                return

    def _dates_by_batch(self) -> Iterator[list[str]]:
        """Goes on past the head, and reads the file again, only if the head has not settled the matter."""
        for batch in chain(self._head, islice(self._table.batches(self.columns), len(self._head), None)):
            if cells := self._filled(batch, "time"):
                yield cells

    def _check_dates(self) -> None:
        cells = self._head_of("time") or next(self._dates_by_batch(), [])
        if not cells:
            del self.roles["time"]
        elif not any(self.dates.seconds([cell])[0] in plausible_times() for cell in cells):
            raise UserError(
                f"no date in the column {self._name('time')} can be read as a plausible time. Give the form of "
                f"{cells[0][:40]!r} with --date-format or its zone with --timezone, or pass --time-column {NO_COLUMN}"
            )

    def _name(self, role: str) -> str:
        return repr(self._table.header[self.roles[role][0]].strip())
