"""`reviewpulse export`: the reviews that the dashboard's filters would choose, or their daily counts."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from reviewpulse.cli.terminal import printable
from reviewpulse.dashboard.view import ALL_TIME, RANGES, View
from reviewpulse.dashboard.window import select
from reviewpulse.errors import UserError
from reviewpulse.export import as_csv, as_json_lines, daily_table, review_table
from reviewpulse.infra.stack import opened_store
from reviewpulse.labels import SENTIMENTS, UNKNOWN
from reviewpulse.review import is_simulated
from reviewpulse.settings import Settings

FORMATS = {"csv": as_csv, "jsonl": as_json_lines}
_FILTERS = ("app", "range", "from", "to", "version", "language", "sentiment", "issue", "stars", "disagree", "search")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--daily", action="store_true", help="counts for each app and UTC day, instead of reviews")
    parser.add_argument(
        "--format", choices=FORMATS, help="default: jsonl for an --out that ends in .json or .jsonl, else csv"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    add = parser.add_argument_group(
        "filters", "Repeat --app, --version, --language or --stars for several."
    ).add_argument
    add(
        "--app", action="append", metavar="NAME", help="default: all real apps, or the simulated ones if there are none"
    )
    add("--range", choices=[*RANGES, ALL_TIME], default=ALL_TIME, help="back from the newest review (default: all)")
    add("--from", metavar="TIME", help="2025-04-16 or 2025-04-16T13:00:00Z; UTC unless it says otherwise")
    add("--to", metavar="TIME", help="a date takes that day in; a time is the first moment left out")
    add("--version", action="append", help="a release, a build, or `none`")
    add("--language", action="append", choices=("en", "ar", "other", UNKNOWN))
    add("--sentiment", choices=(*SENTIMENTS, UNKNOWN))
    add("--issue", metavar="CLASS", help="as the main class or a further one")
    add("--stars", action="append", choices="012345", help="0 for none")
    add("--disagree", action="store_const", const="true", help="the stars say the opposite of the text")
    add("--search", metavar="TEXT", help="blind to case and to Arabic letter variants")


def main(arguments: Namespace) -> None:
    view = View.of(_query(arguments))
    form = arguments.format or ("jsonl" if arguments.out and arguments.out.suffix in (".json", ".jsonl") else "csv")
    with opened_store(Settings.from_environment()) as store:
        apps = store.apps()
        chosen = list(map(store.require_app, view.apps)) or [app for app in apps if not is_simulated(app)] or apps
        view = view.but(apps=tuple(chosen)).among(apps)
        table = (daily_table if arguments.daily else review_table)(store, select(store, view))
        _write(FORMATS[form](table), arguments.out)


def _query(arguments: Namespace) -> Iterator[tuple[str, str]]:
    for name in _FILTERS:
        given = getattr(arguments, name) or []
        yield from ((name, value) for value in (given if isinstance(given, list) else [given]))


def _write(pieces: Iterator[str], path: Path | None) -> None:
    if path is None:
        if sys.stdout.isatty():  # a review must not drive the terminal
            pieces = (printable(piece.replace("\r\n", "\n")) for piece in pieces)
        sys.stdout.buffer.writelines(map(str.encode, pieces))
        return
    try:
        with path.open("wb") as file:
            file.writelines(map(str.encode, pieces))
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
