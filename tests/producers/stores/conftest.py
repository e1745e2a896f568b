import json
import socket
from threading import Thread

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from reviewpulse.producers.stores import client
from tests.producers.stores.fake_stores import FakeStores


@pytest.fixture(autouse=True)
def local_only(monkeypatch):
    """No test may reach a real store, nor wait between retries."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(client, "RETRY", client.RETRY.new(backoff_factor=0))


@pytest.fixture(scope="session")
def private_keys():
    return ec.generate_private_key(ec.SECP256R1()), rsa.generate_private_key(65537, 2048)


@pytest.fixture
def stores(private_keys):
    with FakeStores(*private_keys) as server:
        Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def config(stores, private_keys, tmp_path):
    """Writes a configuration with the given kinds of table, all pointing at the local server, and their keys."""
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    apple, google = (key.private_bytes(*form).decode() for key in private_keys)
    account = {"client_email": "reader@example.com", "private_key": google, "token_uri": f"{stores.address}/token"}
    (tmp_path / "apple.p8").write_text(apple)
    (tmp_path / "google.json").write_text(json.dumps(account))
    tables = {
        "app_store": {"id": 42},
        "app_store_connect": {"id": 42, "key_file": "apple.p8", "key_id": "KEY1", "issuer_id": "issuer"},
        "google_play": {"package": "com.example.tune", "key_file": "google.json"},
    }

    def write(*kinds, **changed):
        lines = []
        for kind, changes in (dict.fromkeys(kinds, ()) | changed).items():
            table = tables[kind] | {"address": stores.address} | dict(changes)
            lines += [f"[[{kind}]]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
        (tmp_path / "watch.toml").write_text("\n".join(lines))
        return tmp_path / "watch.toml"

    return write
