"""Which columns of a file are the labels, and which of its rows count."""

import re

from msgspec import Struct

from reviewpulse.errors import UserError
from reviewpulse.labels import NEUTRAL
from reviewpulse.models.folder import Task
from reviewpulse.models.training.rows import Rows


class Selection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    label: str | None = None  # by default a column with a usual name, else the stars
    task: Task | None = None  # by default the labels say
    domain: str | None = None  # by default the app
    where: dict[str, list[str]] = {}  # from a column to the values to keep
    binary: bool = False  # leaves neutral rows out
    min_words: int = 1
    sample: int | None = None

    def narrowed(self, rows: Rows) -> Rows:
        """Duplicates go here, before any split."""
        kept = [
            row
            for row in rows.rows
            if not (self.binary and row.label == NEUTRAL)
            and (self.min_words <= 1 or len(re.findall(r"\w+", row.text)) >= self.min_words)
        ]
        if not kept:
            raise UserError("no row is left after --binary and --min-words")
        spare = self.sample and 2 * self.sample  # finding duplicates is slow, so look only among enough rows
        return rows.having(kept).sample(spare).distinct().sample(self.sample)
