"""`reviewpulse compare`: several models on the same rows."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewpulse.cli.file_options import read_options
from reviewpulse.cli.labelled_file import positive, read_rows, selection_of
from reviewpulse.cli.training_options import (
    add_report_option,
    add_training_options,
    given_test,
    publish,
    settings_of,
    show_progress,
)
from reviewpulse.errors import UserError
from reviewpulse.models.training.recipe import Recipe, recipe_named, recipes

DEFAULT_MODELS = ("logistic-regression", "cnn-bilstm", "sentinet", "fused-bilstm", "cobiat", "cnn", "lstm")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="reviews with labels or stars")
    parser.add_argument(
        "--models",
        metavar="NAME",
        nargs="+",
        action="extend",
        help=f"names (see train --help), model folders, shipped, hajj or vader (default: {' '.join(DEFAULT_MODELS)})",
    )
    runs = parser.add_mutually_exclusive_group()
    runs.add_argument("--repeats", metavar="N", type=positive, default=1, help="train each model with N seeds")
    runs.add_argument("--folds", metavar="N", type=positive, default=1, help="cross-validate over N folds")
    add_report_option(parser, "compare")
    add_training_options(parser)


def main(arguments: Namespace) -> None:
    show_progress()
    if arguments.test and arguments.folds > 1:
        raise UserError("--folds tests on every row in turn, so it takes no --test")
    models = _models([name for names in arguments.models or DEFAULT_MODELS for name in names.split(",")], arguments)
    rows = read_rows(arguments.files, selection_of(arguments), read_options(arguments))
    test = given_test(arguments, rows)

    from reviewpulse.models.training.splits import folds, split
    from reviewpulse.models.training.workbench import compare_models

    if arguments.folds > 1:
        splits = list(folds(rows, arguments.folds, arguments.seed))
    else:
        splits = [split(rows, arguments.seed, test_rows=test)] * arguments.repeats
    publish(compare_models(models, splits, arguments.seed, arguments.search), arguments.out)


def _models(names: list[str], arguments: Namespace) -> list[Recipe | str]:
    """A setting goes to each model that has it."""
    settings = settings_of(arguments)
    saved = {
        name
        for name in names
        if name not in recipes() and (name in ("shipped", "hajj", "vader") or Path(name).is_dir())
    }
    chosen = {name: recipe_named(name) for name in names if name not in saved}
    if unknown := set(settings).difference(*(recipe.settings for recipe in chosen.values())):
        raise UserError(f"none of these models has the setting {', '.join(sorted(unknown))}")
    for name, recipe in chosen.items():
        chosen[name] = recipe.changed({key: value for key, value in settings.items() if key in recipe.settings})
    return [chosen.get(name, name) for name in dict.fromkeys(names)]
