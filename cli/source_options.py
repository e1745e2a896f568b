"""The flags that name the apps to watch, for `watch` and for `run`."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewpulse.errors import UserError

if TYPE_CHECKING:
    from reviewpulse.producers.stores.source import Source

_LISTING = re.compile(
    r"(?:(?P<name>.+?)=)??(?:https?://[a-z]+\.apple\.com/(?:(?P<country>[a-z]{2})/)?app/(?:[^/?]+/)?)?"
    r"(?:id)?(?P<id>[0-9]{1,15})/?(?:\?.*)?"
)


def add_sources(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("watching the app stores")
    group.add_argument(
        "--app-store",
        action="append",
        default=[],
        metavar="[NAME=]ID",
        help="an app's id or its App Store link, read from Apple's public feed; may be repeated",
    )
    group.add_argument("--country", metavar="us,gb,sa", help="the feeds to read (default: the link's country, else us)")
    group.add_argument(
        "--config", type=Path, metavar="FILE", help="a TOML file of apps, which may use the stores' APIs"
    )


def read_sources(arguments: Namespace) -> tuple[list[Source], int]:
    """The sources, and the seconds between polls."""
    from reviewpulse.producers.stores.config import load

    if arguments.country and not arguments.app_store:
        raise UserError("--country goes with --app-store; a --config file has `countries` for each app")
    return load(arguments.config, [_feed(listing, arguments.country) for listing in arguments.app_store])


def watch_arguments(arguments: Namespace) -> list[str]:
    """The same flags, checked, for a `watch` that runs as a child. Empty if there is nothing to watch."""
    flags = [f"--app-store={listing}" for listing in arguments.app_store]
    flags += [f"--{name}={value}" for name in ("country", "config") if (value := getattr(arguments, name))]
    if flags:
        read_sources(arguments)
    return flags


def _feed(listing: str, countries: str | None) -> dict[str, Any]:
    if not (found := _LISTING.fullmatch(listing.strip())):
        raise UserError(f"--app-store {listing}: give the number after 'id' in the app's App Store link, or the link")
    codes = (countries or found["country"] or "us").replace(",", " ").split()
    return {"id": int(found["id"]), "name": found["name"], "countries": codes}
