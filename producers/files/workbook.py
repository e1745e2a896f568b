"""Excel workbooks: each sheet of reviews is a table."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from reviewpulse.errors import UserError
from reviewpulse.producers.files.columns import header_score, no_text_column
from reviewpulse.producers.files.content import MAX_UNPACKED, Content
from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.table import HEADER_ROWS, Batch, Table, batch_sizes


def workbook_tables(content: Content, options: ReadOptions) -> list[Table]:
    """The sheets whose headers name the most, which leaves out a sheet of notes or totals."""
    with _reading():
        book = _load(content)
        sizes = {sheet.title: sheet.max_row or 1 for sheet in book.worksheets if sheet.sheet_state == "visible"}
        heads = {title: _head(book[title]) for title in sizes}
    score = partial(header_score, options=options)
    headers = {title: max(head, key=score, default=[]) for title, head in heads.items()}
    best = max(map(score, headers.values()), default=0)
    if not best:
        raise no_text_column(next((row for head in heads.values() for row in head if any(row)), []), options)
    return [
        Table(
            content.name if len(heads) == 1 else f"{content.name} sheet {title}",
            "row",
            header,
            partial(_batches, book[title], sizes[title], heads[title].index(header) + 2),
        )
        for title, header in headers.items()
        if score(header) == best
    ]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
        raise UserError("it is damaged, or a zip archive that is no xlsx workbook") from None


def _load(content: Content) -> Any:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    with content.binary() as file:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED:
            raise UserError(f"it unpacks to over the limit of {MAX_UNPACKED >> 20:,} MB; save it as CSV")
    packed = BytesIO(content.start(content.size))
    return openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)


def _head(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some writers state a wrong size
    return [list(map(_cell, row)) for row in islice(sheet.values, HEADER_ROWS)]


def _batches(sheet: Any, stated_rows: int, first: int, wanted: Sequence[int]) -> Iterator[Batch]:
    with _reading():
        values, sizes = sheet.iter_rows(first, max_col=max(wanted) + 1, values_only=True), batch_sizes(128, 2048)
        while rows := list(islice(values, next(sizes))):
            positions = range(first, first := first + len(rows))
            columns = {column: [_cell(row[column]) for row in rows] for column in wanted}
            yield Batch(positions, columns, min(1, first / stated_rows))


def _cell(value: object) -> str:
    if isinstance(value, datetime):  # a fraction of a day is seldom a whole second
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
    return "" if value is None else str(unescape(str(value)))
