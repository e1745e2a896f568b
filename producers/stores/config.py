"""Which apps to watch: a TOML file with one table for each listing."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import msgspec

from reviewpulse.errors import UserError
from reviewpulse.producers.stores.app_store_connect import AppStoreConnect
from reviewpulse.producers.stores.apple_feed import AppleFeed
from reviewpulse.producers.stores.google_play import GooglePlay
from reviewpulse.producers.stores.source import Source
from reviewpulse.review import MAX_APP, SIMULATED, is_simulated


class Config(msgspec.Struct, forbid_unknown_fields=True):
    interval: Annotated[int, msgspec.Meta(ge=60, le=86400)] = 300  # seconds between polls of one source
    app_store: list[AppleFeed] = []
    app_store_connect: list[AppStoreConnect] = []
    google_play: list[GooglePlay] = []


def load(path: Path | None, feeds: list[dict[str, Any]]) -> tuple[list[Source], int]:
    """The file's sources and those of further `app_store` tables, and the interval. Contacts no store."""
    config = _read(path) if path else Config()
    try:
        config.app_store += msgspec.convert(feeds, list[AppleFeed])
    except msgspec.ValidationError as error:
        raise UserError(f"--app-store or --country is wrong: {error}") from None
    listings = [feed.sources() for feed in config.app_store]
    keyed: list[AppStoreConnect | GooglePlay] = [*config.app_store_connect, *config.google_play]
    listings += [[_with_key(table, path.parent)] for table in keyed if path]
    _check_names([sources[0].app for sources in listings])
    return [source for sources in listings for source in sources], config.interval


def _read(path: Path) -> Config:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Config)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path}: {error}".replace("$.", "")) from None


def _with_key(table: AppStoreConnect | GooglePlay, folder: Path) -> Source:
    """No message repeats `key_file`, in case the key itself was pasted there."""
    listing = table.package if isinstance(table, GooglePlay) else table.id
    try:
        return table.source((folder / Path(table.key_file).expanduser()).read_bytes())
    except OSError as error:
        raise UserError(f"{listing}: key_file cannot be read, starting from {folder}/: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"{listing}: {error}") from None


def _check_names(apps: list[str]) -> None:
    if not apps:
        raise UserError("nothing to watch: pass --app-store ID, or --config with a file that lists an app")
    for app, listings in Counter(apps).items():
        if listings > 1:
            raise UserError(f"{app!r} is listed twice. An app is one store's listing, read from one kind of source")
        if is_simulated(app) or len(app) > MAX_APP or app != app.strip():
            raise UserError(
                f"{app!r}: a name has up to {MAX_APP} characters, no outer space, and no{SIMULATED} at its end"
            )
