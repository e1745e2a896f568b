"""The flags that `train` and `compare` share, and how the workbench prints a report."""

import logging
import tomllib
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reviewpulse.cli.file_options import read_options
from reviewpulse.cli.labelled_file import add_row_options, assignment, natural, positive, read_rows, selection_of
from reviewpulse.cli.terminal import printable, say
from reviewpulse.errors import UserError
from reviewpulse.models.networks.cleaning import CLEANINGS
from reviewpulse.models.training.rows import Rows

if TYPE_CHECKING:
    from reviewpulse.models.evaluation.report import Report

_SHORTHANDS = ("cleaning", "vectors", "balance", "epochs")


def add_training_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("training")
    group.add_argument("--test", metavar="FILE", type=Path, help="test on this file (default: a fifth of the rows)")
    group.add_argument("--search", action="store_true", help="try the model's grid of settings, and keep the best")
    group.add_argument("--cleaning", choices=CLEANINGS, help="a paper's text steps (default: keep negations and emoji)")
    group.add_argument("--vectors", metavar="FILE", help="Word2Vec or GloVe; or skip-gram (default), fasttext, learned")
    group.add_argument("--balance", choices=("none", "weights", "over", "under"), help="for classes of unequal size")
    group.add_argument("--epochs", metavar="N", type=positive, help="at most; training stops when it stops gaining")
    group.add_argument("--set", metavar="NAME=VALUE", type=assignment, action="append", default=[], help="any setting")
    group.add_argument("--seed", metavar="N", type=natural, default=0, help="of the split and the weights (default: 0)")
    add_row_options(parser)


def settings_of(arguments: Namespace) -> dict[str, Any]:
    settings = {name: value for name in _SHORTHANDS if (value := getattr(arguments, name))}
    for name, value in arguments.set:
        settings[name] = value
        with suppress(tomllib.TOMLDecodeError):  # a bare word stays a string
            settings[name] = tomllib.loads(f"value = {value}")["value"]
    return settings


def given_test(arguments: Namespace, rows: Rows) -> Rows | None:
    if not arguments.test:
        return None
    test = read_rows(
        [arguments.test], replace(selection_of(arguments), sample=None), read_options(arguments)
    ).for_test()
    if test.task != rows.task:
        raise UserError(f"{arguments.test} has {test.task} labels, but the training rows have {rows.task} labels")
    return test


def add_report_option(parser: ArgumentParser, name: str, default: bool = True) -> None:
    folder = Path("reports", name)
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        default=folder if default else None,
        help=f"for the report (default: {folder})",
    )


def show_progress() -> None:
    logging.getLogger("reviewpulse.models").setLevel(logging.INFO)


def publish(report: Report, folder: Path) -> None:
    show(report, report.write(folder))


def show(report: Report, path: Path) -> None:
    print(printable(str(report)))
    say(f"Report: {path}")
