"""Excel workbooks: each sheet of reviews is a table."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from reviewpulse.errors import UserError
from reviewpulse.producers.files.columns import header_score, no_text_column
from reviewpulse.producers.files.content import MAX_UNPACKED, Content
from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.table import HEADER_ROWS, Batch, Table, batch_sizes


def workbook_tables(content: Content, options: ReadOptions) -> list[Table]:
    """The sheets whose headers name the most, which leaves out a sheet of notes or totals."""
    try:
        sheets = _visible_sheets(content)
    except (BadZipFile, CalamineError) as error:
        raise UserError(f"it cannot be read as an xlsx workbook: {error}") from None
    heads = [[list(map(_cell, row)) for row in islice(sheet.iter_rows(), HEADER_ROWS)] for sheet in sheets]
    score = partial(header_score, options=options)
    headers = [max(head, key=score) for head in heads]
    if not (best := max(map(score, headers), default=0)):
        raise no_text_column(next((row for head in heads for row in head if any(row)), []), options)
    return [
        Table(
            content.name if len(sheets) == 1 else f"{content.name} sheet {sheet.name}",
            "row",
            header,
            partial(_batches, sheet, head.index(header) + 2),
        )
        for sheet, head, header in zip(sheets, heads, headers, strict=True)
        if score(header) == best
    ]


def _visible_sheets(content: Content) -> list[CalamineSheet]:
    with content.binary() as file:
        if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_UNPACKED:
            raise UserError(f"it unpacks to over the limit of {MAX_UNPACKED >> 20:,} MB; save it as CSV")
    with content.binary() as file, CalamineWorkbook.from_filelike(file, load_tables=False) as book:
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    return [sheet for sheet in sheets if sheet.height]


def _batches(sheet: CalamineSheet, first: int, wanted: Sequence[int]) -> Iterator[Batch]:
    values: Iterator[Sequence[object]] = islice(sheet.iter_rows(preserve_errors=True), first - 1, None)
    sizes = batch_sizes(128, 2048)
    while rows := list(islice(values, next(sizes))):
        columns = {column: [_cell(row[column]) for row in rows] for column in wanted}
        yield Batch(range(first, first + len(rows)), columns, min(1, (first + len(rows)) / (sheet.total_height + 1)))
        first += len(rows)


def _cell(value: object) -> str:
    match value:
        case str():
            return value
        case datetime():  # a fraction of a day is seldom a whole second
            return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case CellError():
            return value.value
    return str(value).removesuffix(".0")
