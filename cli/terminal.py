"""Progress, logs and errors, on standard error."""

import logging
import re
import sys

from reviewpulse.settings import Settings

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LIBRARY_LEVELS = {
    "kafka": logging.CRITICAL,
    "aiokafka": logging.ERROR,
    "aiokafka.consumer.group_coordinator": logging.CRITICAL,  # it calls each commit that meets a rebalance an error
    "faust": logging.ERROR,
    "mode": logging.ERROR,
}


def printable(text: str) -> str:
    """A name from a file or a record cannot steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def start_logging() -> None:
    level = Settings.from_environment().log_level.upper()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
    logging.getLogger("reviewpulse").setLevel(level)
    for library, quiet in _LIBRARY_LEVELS.items():  # their own debug logs can hold passwords
        logging.getLogger(library).setLevel(logging.WARNING if level == "DEBUG" else quiet)
