"""Files in, chunks of valid reviews out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reviewpulse.errors import UserError
from reviewpulse.producers.files.cells import app_of_file, id_of, one_line, stars_of
from reviewpulse.producers.files.checks import faulty_rows
from reviewpulse.producers.files.columns import column_named
from reviewpulse.producers.files.content import Content
from reviewpulse.producers.files.delimited import delimited_table
from reviewpulse.producers.files.layout import Layout
from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.records import is_json, json_table
from reviewpulse.producers.files.table import Batch, Fault, Table
from reviewpulse.producers.files.workbook import workbook_tables
from reviewpulse.review import MAX_APP, Identities, Rejection, Reviews, tidy

_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")


@dataclass(frozen=True)
class Chunk:
    reviews: Reviews
    rejections: list[Rejection]
    extra: dict[str, list[str]] = field(default_factory=dict)  # the columns asked for, one cell a review
    progress: float = 1.0  # the share of the file read so far


class ReviewFile:
    """A table whose layout is settled. `app` is None where a column names it; times are 0 unless `dated`."""

    def __init__(self, table: Table, options: ReadOptions, default_app: str) -> None:
        self._table = table
        self._layout = Layout(table, options)
        self._default_app = one_line(options.app or default_app)
        if not 0 < len(self._default_app) <= MAX_APP:
            raise UserError(f"an app's name must have 1 to {MAX_APP} characters; give one with --app")
        self.name = table.name
        self.header = [name.strip() for name in table.header]
        self.dated = "time" in self._layout.roles
        self.starred = "stars" in self._layout.roles
        self.app = None if "app" in self._layout.roles else self._default_app

    def chunks(self, extra: Sequence[str] = ()) -> Iterator[Chunk]:
        """Starts from the top at each call. `extra` names further columns to read, such as labels."""
        identities = Identities()
        with _naming(self.name):
            columns = {name: column_named(name, self.header) for name in extra}
            for batch in self._table.batches([*self._layout.columns, *columns.values()]):
                if batch.positions or batch.faults:
                    yield self._chunk(batch, columns, identities)

    def _chunk(self, batch: Batch, extra: dict[str, int], identities: Identities) -> Chunk:
        reviews = self._unchecked(batch)
        kept: Sequence[int] = range(len(reviews))
        faults = list(batch.faults)
        if reasons := faulty_rows(reviews, self.dated):
            for row, reason in reasons.items():
                cells = [batch.columns[column][row] for column in self._layout.columns]
                if "".join(cells).strip():  # an empty row is no review
                    faults.append(Fault.of(batch.positions[row], reason, cells))
            kept = [row for row in kept if row not in reasons]
            reviews = reviews.take(kept)
        _identify(reviews, identities)
        place = f"{self.name} {self._table.unit}"
        rejections = [Rejection(f"{place} {at}", reason, digest) for at, reason, digest in sorted(faults)]
        extras = {name: [batch.columns[column][row].strip() for row in kept] for name, column in extra.items()}
        return Chunk(reviews, rejections, extras, batch.progress)

    def _unchecked(self, batch: Batch) -> Reviews:
        layout = self._layout
        texts = list(map(tidy, layout.cells(batch, "text")))
        if "title" in layout.roles:
            titles = map(tidy, layout.cells(batch, "title"))
            texts = [
                f"{title}\n{text}" if title and text else title or text
                for title, text in zip(titles, texts, strict=True)
            ]
        ids = layout.cells(batch, "id")
        return Reviews(
            apps=_names(layout.cells(batch, "app"), self._default_app),
            ids=list(map(id_of, ids) if "id" in layout.roles else ids),
            times=layout.dates.seconds(layout.cells(batch, "time")) if self.dated else [0] * len(texts),
            stars=list(map(stars_of, layout.cells(batch, "stars"))),
            versions=_names(layout.cells(batch, "version"), ""),
            texts=texts,
        )


def _names(cells: Sequence[str], default: str) -> list[str]:
    names = {cell: one_line(cell) or default for cell in set(cells)}
    return [*names.values()] * len(cells) if len(names) == 1 else list(map(names.__getitem__, cells))


def _identify(reviews: Reviews, identities: Identities) -> None:
    if not any(reviews.ids):
        reviews.ids = identities.assign(reviews.apps, reviews.times, reviews.stars, reviews.texts)
    elif not all(reviews.ids):
        lacking = reviews.take([row for row, known in enumerate(reviews.ids) if not known])
        made = iter(identities.assign(lacking.apps, lacking.times, lacking.stars, lacking.texts))
        reviews.ids = [known or next(made) for known in reviews.ids]


def open_files(paths: Iterable[str | Path], options: ReadOptions) -> list[ReviewFile]:
    """Takes files, folders and `-` for standard input. Refuses all if one cannot be read."""
    files = []
    for path in [file for given in paths for file in _expanded(Path(given))]:
        with _naming(str(path)):
            content = Content(path, options.encoding)
            files += [ReviewFile(table, options, app_of_file(content.name)) for table in _tables(content, options)]
    return files


def _expanded(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        and file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)  # hidden, or Excel's lock
    ]
    if not files:
        raise UserError(f"{path}: the folder holds no CSV, TSV, JSON or xlsx file")
    return files


def _tables(content: Content, options: ReadOptions) -> list[Table]:
    if content.start(4) == b"PK\x03\x04":
        return workbook_tables(content, options)
    if content.start(4) == b"\xd0\xcf\x11\xe0":
        raise UserError("it is an old or password-protected Excel workbook; save it as xlsx or CSV")
    head = content.head()
    return [(json_table if is_json(content, head) else delimited_table)(content, head, options)]


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (UserError, UnicodeError) as error:
        raise UserError(f"{name}: {error}") from None
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}") from None
