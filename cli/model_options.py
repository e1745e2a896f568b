"""The flag of every command that classifies."""

from argparse import ArgumentParser, Namespace

from reviewpulse.settings import Settings


def add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        metavar="[APP=]DIR",
        help="a trained model's folder, or `hajj`, to use for its task in place of the shipped model (repeatable)",
    )


def chosen_models(arguments: Namespace) -> list[str]:
    return list(arguments.model or Settings.from_environment().model_choices)
