"""`reviewpulse reproduce`: a paper's experiments, with its claims beside our results."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import asdict

from reviewpulse.cli.file_options import read_options
from reviewpulse.cli.labelled_file import add_row_options, read_rows, selection_of
from reviewpulse.cli.terminal import say
from reviewpulse.cli.training_options import add_report_option, publish, show_progress
from reviewpulse.errors import UserError
from reviewpulse.models.papers.paper import PAPERS, Data, Paper
from reviewpulse.models.training.recipe import recipes
from reviewpulse.models.training.rows import Rows
from reviewpulse.producers.files import ReadOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paper", metavar="PAPER", choices=PAPERS, help=", ".join(PAPERS))
    data = parser.add_mutually_exclusive_group()
    data.add_argument("--data", metavar="FILE", type=Path, help="run on this file, such as the paper's own set")
    data.add_argument(
        "--data-folder", metavar="DIR", type=Path, default=Path("../shared/data"), help="default: %(default)s"
    )
    parser.add_argument("--full", action="store_true", help="all rows and whole searches, not what fits on two cores")
    parser.add_argument("--models", metavar="NAME", nargs="+", help="only these models' rows")
    parser.add_argument("--without", metavar="NAME", nargs="+", default=[], help="leave out these models' rows")
    add_report_option(parser, "PAPER", default=False)
    add_row_options(parser)


def main(arguments: Namespace) -> None:
    show_progress()
    paper = Paper.named(arguments.paper)
    if arguments.full:
        paper = paper.in_full()
    if arguments.data:
        paper = paper.on(arguments.data.name, Data(file=str(arguments.data), **asdict(selection_of(arguments))))
    elif not arguments.data_folder.is_dir():
        raise UserError(f"there is no folder {arguments.data_folder}: give --data FILE or --data-folder DIR")
    known = dict.fromkeys(row.model for row in paper.experiments)
    if unknown := {*(arguments.models or ()), *arguments.without} - set(known):
        raise UserError(f"this paper has no model {', '.join(sorted(unknown))}. It has {', '.join(known)}")
    wanted = set(arguments.models or known) - set(arguments.without)
    transformers = {name for name in wanted if name in recipes() and recipes()[name].family == "transformer"}
    if transformers and not arguments.models and not find_spec("transformers"):
        say(f"Leaving out {', '.join(transformers)}, for want of the `transformers` extra")
        wanted -= transformers

    def read(data: Data) -> Rows:
        if arguments.data:
            return read_rows([arguments.data], data, read_options(arguments))
        return read_rows([arguments.data_folder / data.file], data, ReadOptions(columns=data.columns))

    from reviewpulse.models.papers.reproduction import Reproduction

    out = arguments.out or Path("reports", arguments.paper)
    publish(Reproduction(paper, read, out).report([row for row in paper.experiments if row.model in wanted]), out)
