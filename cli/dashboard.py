"""`reviewpulse dashboard`: serves the pages."""

import os
from argparse import ArgumentParser, Namespace

from reviewpulse.cli.model_options import add_model_option, chosen_models
from reviewpulse.cli.terminal import say
from reviewpulse.dashboard.address import check_address, url_of
from reviewpulse.infra.stack import located
from reviewpulse.settings import Settings
from reviewpulse.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        metavar="ADDRESS",
        help="in a container, bind this address (0.0.0.0) while the host publishes REVIEWPULSE_DASHBOARD_ADDRESS",
    )
    add_model_option(parser)
    parser.add_argument("--quiet", action="store_true", help="do not print the address")


def main(arguments: Namespace) -> None:
    settings = Settings.from_environment()
    check_address(settings)
    settings = located(settings, "redis")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin on the workers' cores

    from reviewpulse.dashboard.server import serve
    from reviewpulse.dashboard.site import Site

    if not arguments.quiet:
        say(f"The dashboard is at {url_of(settings)}")
    site = Site(settings, Store(settings.redis), chosen_models(arguments))
    serve(site, arguments.listen or settings.dashboard_address)
