"""CSV, with commas, semicolons or tabs."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from reviewpulse.errors import UserError
from reviewpulse.producers.files.columns import header_score, no_text_column
from reviewpulse.producers.files.content import LONG_LINE, Content
from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.table import HEADER_ROWS, MAX_ROW, TOO_LONG, Batch, Fault, Table

_DELIMITERS = ",;\t"
_NO_DELIMITER = "\udc00"  # in a file of one column, a comma belongs to the review

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW))


def delimited_table(content: Content, head: str, options: ReadOptions) -> Table:
    lines = head.split("\n", HEADER_ROWS)
    if len(lines) > HEADER_ROWS or len(head) >= MAX_ROW:
        lines.pop()  # the rest of the head, or a line that it cuts off
    if not lines:
        raise UserError(f"line 1: {TOO_LONG}")
    candidates = [
        _Layout(content, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), delimiter, number)
        for number, line in enumerate(lines, 1)
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True)
        if line.strip()
    ]
    if not candidates:
        raise UserError("the file is empty")
    # Read under the wrong delimiter, "review,text" would pass for the one name "review text".
    named = [it for it in candidates if len(it.header) > 1 or not set(it.header[0]) & set(_DELIMITERS)]
    layout = max(named or candidates, key=lambda candidate: header_score(candidate.header, options))
    if not header_score(layout.header, options):
        raise no_text_column(candidates[0].header, options)
    if len(layout.header) == 1:
        layout.delimiter = _NO_DELIMITER
    return Table(content.name, "line", layout.header, layout.batches)


@dataclass
class _Layout:
    content: Content
    header: list[str]
    delimiter: str
    header_line: int

    def batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        first = self.header_line + 1
        unfinished: list[str] = []
        for block, progress in self.content.lines(first):
            rows = _Rows(self, unfinished + block, first, last=False)
            first, unfinished = first + rows.used, rows.lines[rows.used :]
            yield rows.batch(wanted, progress)
        if unfinished:
            yield _Rows(self, unfinished, first, last=True).batch(wanted, 1)


class _Rows:
    """The rows in some lines. A quoted cell that runs past the last line is left for the next block."""

    def __init__(self, layout: _Layout, lines: list[str], first: int, last: bool) -> None:
        self._layout, self.lines, self._first = layout, lines, first
        self._rows: list[list[str]] = []
        self._positions: list[int] = []
        self._faults: list[Fault] = []
        self.used = 0
        while self.used < len(lines):
            if self._parse() and self.used < len(lines) and not last:
                if sum(map(len, lines[self.used :])) < MAX_ROW:
                    break
                self._refuse_endless_cell()
            if self.used < len(lines):
                self._take_misquoted_line()

    def _parse(self) -> bool:
        """Reads up to the first row with faulty quotes, and says whether it looked at every line."""
        skipped = self.used
        position = start = self._first + skipped
        rest = islice(self.lines, skipped, None)
        reader = csv.reader(rest, delimiter=self._layout.delimiter, skipinitialspace=True, strict=True)
        rows, positions = self._rows, self._positions
        try:
            for row in reader:
                rows.append(row)
                positions.append(position)
                position = start + reader.line_num
        except csv.Error:
            pass
        self.used = position - self._first
        return skipped + reader.line_num == len(self.lines)

    def _refuse_endless_cell(self) -> None:
        """Unless a row follows, the quote was meant, and the lines of its cell would pass for reviews."""
        following = self.lines[self.used + 1 : self.used + 2]
        if not 0 < "".join(following).count(self._layout.delimiter) == len(self._layout.header) - 1:
            raise UserError(
                f"line {self._first + self.used} opens a quote that runs past the limit of {MAX_ROW:,} characters"
            )

    def _take_misquoted_line(self) -> None:
        """One stray quote must not swallow the rows after it. Paired quotes were typed by the reviewer."""
        line, position = self.lines[self.used], self._first + self.used
        cells = line.rstrip("\n").split(self._layout.delimiter)
        if len(cells) == len(self._layout.header) and not any(cell.count('"') % 2 for cell in cells):
            self._rows.append(cells)
            self._positions.append(position)
        else:
            self._faults.append(Fault.of(position, "a quote is misplaced or never closed", line))
        self.used += 1

    def batch(self, wanted: Sequence[int], progress: float) -> Batch:
        header, rows = self._layout.header, self._rows
        if set(map(len, rows)) == {len(header)} and header not in rows and [LONG_LINE] not in rows:
            columns = {column: [row[column] for row in rows] for column in wanted}
            return Batch(self._positions, columns, progress, self._faults)
        kept = dict(self._sifted(header))
        columns = {column: [row[column] if column < len(row) else "" for row in kept.values()] for column in wanted}
        return Batch(list(kept), columns, progress, self._faults)

    def _sifted(self, header: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Rejects overlong rows, and skips empty lines and the header where files were joined."""
        width = len(header)
        for position, row in zip(self._positions, self._rows, strict=True):
            if row == [LONG_LINE]:
                self._faults.append(Fault.of(position, TOO_LONG, ""))
            elif len(row) > width and "".join(row[width:]).strip():
                self._faults.append(Fault.of(position, f"it has {len(row)} cells, and the header {width}", row))
            elif row and (row != header or width == 1):
                yield position, row
