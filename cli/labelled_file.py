"""Reads a labelled file for the model workbench, and declares the flags that its commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reviewpulse.cli.file_options import add_file_options
from reviewpulse.cli.terminal import say
from reviewpulse.errors import UserError
from reviewpulse.models.folder import Task
from reviewpulse.models.training.rows import Row, Rows
from reviewpulse.models.training.selection import Selection
from reviewpulse.producers.files import Chunk, ReadOptions, ReviewFile, open_files
from reviewpulse.producers.files.columns import listed, plain
from reviewpulse.producers.files.options import NO_COLUMN
from reviewpulse.review import NO_STARS

ISSUE_COLUMNS = ("issue", "issues", "issuetype", "issueclass", "category")
SENTIMENT_COLUMNS = ("sentiment", "sentimentlabel", "airlinesentiment", "polarity")
SHOWN_REJECTIONS = 5


def add_row_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("choosing rows")
    group.add_argument(
        "--label-column", metavar="NAME", help="default: label, class, issue or the like, else the stars"
    )
    group.add_argument("--task", choices=["sentiment", "issue"], help="what the labels are (default: as they read)")
    group.add_argument("--domain-column", metavar="NAME", help="what SentiNet adapts across (default: the app)")
    group.add_argument(
        "--where", metavar="COLUMN=A,B", type=assignment, action="append", default=[], help="keep only these rows"
    )
    group.add_argument("--binary", action="store_true", help="leave out neutral and three-star rows")
    group.add_argument("--min-words", metavar="N", type=positive, default=1, help="leave out shorter reviews")
    group.add_argument("--sample", metavar="N", type=positive, help="use only this many rows, drawn at random")
    add_file_options(parser)


def selection_of(arguments: Namespace) -> Selection:
    return Selection(
        label=arguments.label_column,
        task=arguments.task,
        domain=arguments.domain_column,
        where={column: values.split(",") for column, values in arguments.where},
        binary=arguments.binary,
        min_words=arguments.min_words,
        sample=arguments.sample,
    )


def read_rows(paths: Sequence[Path], selection: Selection, options: ReadOptions) -> Rows:
    options = replace(options, columns={"time": NO_COLUMN, **options.columns})  # a bad date must not cost a row
    names = ", ".join(path.name for path in paths)
    found = [row for file in open_files(paths, options) for row in _rows(file, selection)]
    if not any(row.label for row in found):
        cause = "no row matches --where" if selection.where and not found else "no row has a label or stars"
        raise UserError(f"{names}: {cause}")
    try:
        labelled = Rows.of(found, selection.task)
        rows = selection.narrowed(labelled)
    except UserError as error:
        raise UserError(f"{names}: {error}") from None
    lacking = f" ({len(found) - len(labelled):,} lack a text or a label)" if len(found) > len(labelled) else ""
    say(f"{names}: {len(rows):,} different texts from {len(found):,} rows{lacking}")
    return rows


def _rows(file: ReviewFile, selection: Selection) -> Iterator[Row]:
    label, part = selection.label or _label_column(file, selection.task), _column(file, ["split"])
    if not (label or file.starred):
        raise UserError(f"{file.name}: no labels or stars among {listed(file.header)}. Name them with --label-column")
    say(f"{file.name}: labels from {repr(label) if label else 'the stars'}")
    rejected = 0
    for chunk in file.chunks([name for name in (label, part, selection.domain, *selection.where) if name]):
        reviews = chunk.reviews
        labels = chunk.extra[label] if label else ["" if stars == NO_STARS else str(stars) for stars in reviews.stars]
        domains = chunk.extra[selection.domain] if selection.domain else reviews.apps
        for row in _matching(chunk, selection):
            yield Row(reviews.texts[row], labels[row], domains[row], chunk.extra[part][row].casefold() if part else "")
        for rejection in chunk.rejections[: max(0, SHOWN_REJECTIONS - rejected)]:
            say(f"{rejection.place}: {rejection.reason}")
        rejected += len(chunk.rejections)
    if rejected:
        say(f"{file.name}: {rejected:,} rows could not be read")


def _matching(chunk: Chunk, selection: Selection) -> Sequence[int]:
    rows: Sequence[int] = range(len(chunk.reviews))
    for column, values in selection.where.items():
        wanted = {value.strip().casefold() for value in values}
        rows = [row for row in rows if chunk.extra[column][row].casefold() in wanted]
    return rows


def _label_column(file: ReviewFile, task: Task | None) -> str | None:
    """A file with both issues and sentiments gives the issues, unless `task` says otherwise."""
    usual = SENTIMENT_COLUMNS if task == "sentiment" else ISSUE_COLUMNS + SENTIMENT_COLUMNS
    return _column(file, ("label", "labels", "class", "target", *usual))


def _column(file: ReviewFile, usual_names: Sequence[str]) -> str | None:
    return next((name for usual in usual_names for name in file.header if plain(name) == usual), None)


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def natural(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise ArgumentTypeError("it must be from 0 to 2,147,483,647")
    return int(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("it must be 1 or more")
    return int(text)
