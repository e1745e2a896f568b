from argparse import ArgumentParser

import pytest

from reviewpulse.cli.source_options import add_sources, read_sources, watch_arguments
from reviewpulse.errors import UserError
from reviewpulse.producers.stores.config import load


def parsed(*flags):
    parser = ArgumentParser()
    add_sources(parser)
    return parser.parse_args(flags)


@pytest.mark.parametrize(
    ("flags", "app", "listings"),
    [
        (["42"], "App Store 42", ["42 (us)"]),
        (["Tune iOS=id42", "--country", "SA, gb,sa"], "Tune iOS", ["42 (sa)", "42 (gb)"]),
        (["https://apps.apple.com/sa/app/tune-2/id42?l=1"], "App Store 42", ["42 (sa)"]),
        (["Tune=https://apps.apple.com/app/id42"], "Tune", ["42 (us)"]),
    ],
)
def test_an_app_is_named_by_its_id_or_link(flags, app, listings):
    sources, _ = read_sources(parsed(*watch_arguments(parsed("--app-store", *flags))))
    assert [(source.app, source.listing) for source in sources] == [(app, listing) for listing in listings]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "nothing to watch"),
        (["--app-store", "com.example.tune"], "give the number"),
        (["--app-store", "42", "--country", "usa"], "--country is wrong"),
        (["--app-store", "Tune (simulated)=42"], "simulated"),
        (["--app-store", "Tune=42", "--app-store", "Tune=43"], "listed twice"),
        (["--config", "absent.toml"], "No such file"),
    ],
)
def test_wrong_flags_are_explained(flags, message):
    with pytest.raises(UserError, match=message):
        read_sources(parsed(*flags))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"app_store": {"country": "us"}}, "unknown field `country`"),
        ({"app_store": {}, "app_store_connect": {}}, "listed twice"),
        ({"app_store_connect": {"key_file": "google.json"}}, "not an App Store Connect private key"),
        ({"google_play": {"key_file": "apple.p8"}}, "not a Google service account"),
        ({"google_play": {"key_file": "-----BEGIN PRIVATE KEY-----\nSECRET"}}, "key_file cannot be read"),
        ({"google_play": {"address": "http://example.com"}}, "address"),
    ],
)
def test_a_wrong_table_is_explained_without_quoting_a_key(tables, message, config):
    with pytest.raises(UserError, match=message) as refusal:
        load(config(**tables), [])
    assert "PRIVATE KEY" not in str(refusal.value)
