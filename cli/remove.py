"""reviewpulse remove"""

import sys
from argparse import ArgumentParser, Namespace

from reviewpulse.cli.terminal import say
from reviewpulse.errors import UserError
from reviewpulse.infra.stack import opened_store
from reviewpulse.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("app", metavar="APP", help="its name, as `reviewpulse status` shows it")
    parser.add_argument("--yes", action="store_true", help="do not ask")


def main(arguments: Namespace) -> None:
    app = arguments.app
    with opened_store(Settings.from_environment()) as store:
        store.require_app(app)
        count = store.reviews.count(app)
        if not arguments.yes:
            say(f'Delete the {count:,} reviews of "{app}", with their counts, corrections and alerts? [y/N]')
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise UserError("nothing was deleted (--yes deletes without asking)")
        store.write.remove(app)
        store.sources.forget(app)
    say(f'Deleted the {count:,} reviews of "{app}".')
