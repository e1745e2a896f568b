"""`reviewpulse evaluate`: a saved model's scores on a labelled file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewpulse.cli.file_options import read_options
from reviewpulse.cli.labelled_file import add_row_options, read_rows, selection_of
from reviewpulse.cli.training_options import add_report_option, publish


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model's folder, or shipped, hajj or vader")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="reviews with labels or stars")
    add_report_option(parser, "evaluate")
    add_row_options(parser)


def main(arguments: Namespace) -> None:
    rows = read_rows(arguments.files, selection_of(arguments), read_options(arguments))

    from reviewpulse.models.training.workbench import evaluate_model

    publish(evaluate_model(arguments.model, rows), arguments.out)
