"""The flags of every command that reads reviews from files."""

from argparse import ArgumentParser, Namespace

from reviewpulse.producers.files.options import NO_COLUMN, ROLES, ReadOptions


def add_file_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading files", f"Columns are found by their usual names. Name a column '{NO_COLUMN}' to go without it."
    )
    group.add_argument(
        "--app", metavar="NAME", help="the app of every review (default: a column, else the file's name)"
    )
    for role in ROLES:
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the column with the review's {role}")
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252 or cp1256 (default: UTF-8 or UTF-16)")
    group.add_argument("--date-format", metavar="FORMAT", help="such as '%%d/%%m/%%Y %%H:%%M'")
    group.add_argument("--timezone", metavar="ZONE", help="of dates that name none, such as Asia/Riyadh (default: UTC)")


def read_options(arguments: Namespace) -> ReadOptions:
    columns = {role: name for role in ROLES if (name := getattr(arguments, f"{role}_column"))}
    return ReadOptions(arguments.app, columns, arguments.encoding, arguments.date_format, arguments.timezone)
