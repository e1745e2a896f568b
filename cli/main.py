"""The `reviewpulse` command. Each command is a module with `add_arguments` and `main`, imported only when it is run."""

import argparse
import os
import sys
from importlib import import_module

from reviewpulse.errors import UserError

COMMANDS = {
    "run": "start the whole stack, and replay files or the demo",
    "replay": "send files of reviews to a running stack",
    "watch": "poll the app stores for new reviews",
    "worker": "classify and count the reviews in Kafka",
    "dashboard": "serve the dashboard",
    "classify": "label a file's reviews, with no services",
    "status": "show services, lag, totals and open alerts",
    "export": "write stored reviews or daily counts as CSV or JSON Lines",
    "rejected": "list the rows and records that could not be read",
    "test-alert": "send a test message to Slack and the webhook",
    "reclassify": "label the stored reviews again after a model change",
    "remove": "delete one app's data",
    "train": "train a model on a labelled file",
    "evaluate": "score a model on a labelled file",
    "compare": "train and score several models on one file",
    "reproduce": "run a paper's experiments",
    "distil": "build the shipped model from its teachers",
}
TRAINING_COMMANDS = ("train", "evaluate", "compare", "reproduce", "distil")


def main() -> int:
    try:
        arguments = _parser().parse_args()
        from reviewpulse.cli.terminal import start_logging

        start_logging()
        return int(arguments.main(arguments) or 0)
    except UserError as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if sys.argv[1] not in TRAINING_COMMANDS:
            raise
        if error.name == "gensim":
            return _fail(f"this needs gensim: run {sys.executable} -m reviewpulse.infra.gensim_build")
        extra = "transformers" if error.name in ("torch", "transformers") else "train"
        return _fail(f"this needs {error.name}, from the `{extra}` extra: in the checkout, pip install '.[{extra}]'")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="reviewpulse", description="Learn from app-store reviews what broke.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if sys.argv[1:2] == [name]:
            module = import_module(f"reviewpulse.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    return parser


def _fail(message: str) -> int:
    from reviewpulse.cli.terminal import say

    say(f"reviewpulse: {message}")
    return 1
