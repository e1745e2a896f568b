"""reviewpulse rejected"""

import json
import re
from argparse import ArgumentParser, Namespace

from reviewpulse.cli.terminal import printable, say
from reviewpulse.infra.stack import opened_store
from reviewpulse.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def main(arguments: Namespace) -> None:
    with opened_store(Settings.from_environment()) as store:
        rejections = store.health.rejected()
    for each in sorted(rejections, key=lambda each: re.sub(r"\d+", lambda number: number[0].zfill(20), each.place)):
        if arguments.json:
            print(json.dumps({"place": each.place, "reason": each.reason}))
        else:
            print(printable(f"{each.place}: {each.reason}".replace("\n", " ")))
    if not rejections:
        say("Nothing has been rejected.")
