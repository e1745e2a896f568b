"""`reviewpulse distil`: makes the shipped model again."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from platformdirs import user_cache_path

from reviewpulse.cli.training_options import show_progress
from reviewpulse.errors import UserError

EPOCHS = 7


def add_arguments(parser: ArgumentParser) -> None:
    cache = user_cache_path("reviewpulse") / "distil"
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that holds training/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the model's folder")
    parser.add_argument("--epochs", type=int, default=EPOCHS, metavar="N", help=f"of the student (default: {EPOCHS})")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the student (default: 0)")
    parser.add_argument(
        "--cache",
        type=Path,
        default=cache,
        metavar="DIR",
        help="keeps the teachers' work, so that a stopped run resumes; name a new one to teach them afresh",
    )


def main(arguments: Namespace) -> None:
    if arguments.epochs < 1 or arguments.seed < 0:
        raise UserError("--epochs must be at least 1, and --seed at least 0")
    show_progress()
    from reviewpulse.models.distil.build import distil

    print(distil(arguments.data, arguments.out, arguments.cache, arguments.epochs, arguments.seed), end="")
