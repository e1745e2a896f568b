"""reviewpulse replay"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from math import inf
from threading import RLock

from tqdm import tqdm

from reviewpulse.cli.file_options import add_file_options, read_options
from reviewpulse.cli.terminal import printable, say
from reviewpulse.errors import UserError
from reviewpulse.infra.stack import located
from reviewpulse.producers.files import open_files
from reviewpulse.producers.replay import DEMO, DEMO_SPEED, Pace, Replay, Step
from reviewpulse.producers.sender import Sender
from reviewpulse.review import SIMULATED
from reviewpulse.settings import Settings

MOST_REJECTIONS_SHOWN = 20

tqdm.set_lock(RLock())  # its own would import multiprocessing


def add_arguments(parser: ArgumentParser) -> None:
    add_replay_options(parser)
    parser.add_argument("--demo", action="store_true", help="loop the demo, in place of files")


def add_replay_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file of reviews, a folder, or - for standard input")
    group = parser.add_argument_group("simulating", f"These send to the app 'NAME{SIMULATED}', never to real counts.")
    pace = group.add_mutually_exclusive_group()
    pace.add_argument("--rate", type=_positive, metavar="N", help="reviews a second")
    pace.add_argument("--speed", type=_positive, metavar="X", help="times real time, in time order")
    group.add_argument("--loop", action="store_true", help="start again at the end")
    add_file_options(parser)


def _positive(text: str) -> float:
    try:
        if 0 < (number := float(text)) < inf:
            return number
    except ValueError:
        pass
    raise ArgumentTypeError("must be a number above 0")


def main(arguments: Namespace) -> None:
    if bool(arguments.files) == arguments.demo:
        raise UserError("give files to replay, or --demo")
    replay, given = planned(arguments), Settings.from_environment()
    with Sender(located(given, "kafka")) as sender:
        announce(replay)
        sent, rejected = follow(replay.steps(sender))
        if not given.kafka:  # the local broker keeps nothing when `run` stops
            sender.wait_until_counted()
    say(f"Sent {sent:,} reviews; rejected {rejected:,}.")


def planned(arguments: Namespace, looped_demo: bool = True) -> Replay:
    """The files, or else the demo."""
    pace = Pace(arguments.rate, arguments.speed, arguments.loop, simulation=not arguments.files)
    if not arguments.files and looped_demo:
        pace = Pace(arguments.rate, arguments.speed or (None if arguments.rate else DEMO_SPEED), loop=True)
    return Replay(open_files(arguments.files or [DEMO], read_options(arguments)), pace)


def announce(replay: Replay) -> None:
    for file in replay.files:
        if replay.pace.simulates(file):
            app = f'"{file.app}{SIMULATED}"' if file.app else f'its apps\' names with "{SIMULATED.strip()}" added'
            why = "" if file.dated else " It has no dates, so it gets the replay's clock."
            say(f"Simulating {file.name} under {app}, starting from empty. Real counts are not touched.{why}")
        else:
            say(f"Importing {file.name}" + (f' as the app "{file.app}".' if file.app else "."))


def follow(steps: Iterable[Step]) -> tuple[int, int]:
    """Shows progress and bad rows. Returns the numbers sent and rejected."""
    sent = rejected = 0
    with tqdm(total=1, bar_format="{percentage:3.0f}%|{bar}| {desc}", disable=None, leave=False) as bar:
        for step in steps:
            for rejection in step.rejections[: max(0, MOST_REJECTIONS_SHOWN - rejected)]:
                bar.write(printable(f"Rejected {rejection.place}: {rejection.reason}"), sys.stderr)
            sent, rejected = sent + step.sent, rejected + len(step.rejections)
            bar.set_description_str(f"{sent:,} reviews", refresh=False)
            bar.update(step.progress - bar.n)
    if rejected > MOST_REJECTIONS_SHOWN:
        say(f"...and {rejected - MOST_REJECTIONS_SHOWN:,} more: `reviewpulse rejected` lists them.")
    return sent, rejected
