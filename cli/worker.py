"""reviewpulse worker"""

from argparse import ArgumentParser, Namespace

from reviewpulse.cli.model_options import add_model_option, chosen_models
from reviewpulse.infra.stack import located
from reviewpulse.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model_option(parser)


def main(arguments: Namespace) -> None:
    from reviewpulse.workers.service import work

    work(located(Settings.from_environment(), "kafka", "redis"), chosen_models(arguments))
