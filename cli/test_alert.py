"""`reviewpulse test-alert`"""

import sys
from argparse import ArgumentParser, Namespace

from reviewpulse.errors import UserError
from reviewpulse.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The addresses are REVIEWPULSE_SLACK_WEBHOOK and REVIEWPULSE_WEBHOOK. No service need be running."


def main(_: Namespace) -> int:
    from reviewpulse.workers.alerts.channels import Refusal, channels_of
    from reviewpulse.workers.alerts.notices import trial_notice

    settings = Settings.from_environment()
    channels, notice, failed = channels_of(settings), trial_notice(settings), False
    if not channels:
        raise UserError("there is nowhere to send it: set REVIEWPULSE_SLACK_WEBHOOK or REVIEWPULSE_WEBHOOK")
    for channel in channels:
        try:
            channel.post(notice)
            print(f"Sent a test message to the {channel.name} address.")
        except Refusal as refusal:
            print(f"reviewpulse: {refusal.reason}", file=sys.stderr)
            failed = True
    return int(failed)
