import os
import uuid
from pathlib import Path

import pytest

from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.stack import opened_store
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from tests.pipeline import Pipeline

SHARED = Path(__file__).parents[2] / "shared"
OUTSIDE_KAFKA = os.environ.get("REVIEWPULSE_KAFKA")

# Tests never touch the stack, the store or the alert channels of whoever runs them.
for name in [name for name in os.environ if name.startswith("REVIEWPULSE_")]:
    if not name.startswith("REVIEWPULSE_KAFKA_"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWPULSE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public review data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with opened_store(Settings(home=str(tmp_path_factory.mktemp("redis")))) as store:
        yield store.url


@pytest.fixture
def store(redis_url):
    """An empty store on a real Redis."""
    store = Store(redis_url)
    store.redis.flushall()
    with store.redis:
        yield store


@pytest.fixture(scope="session")
def kafka():
    if OUTSIDE_KAFKA:
        yield OUTSIDE_KAFKA
    else:
        with embedded_broker("reviews") as address:
            yield address


@pytest.fixture
def pipeline(kafka, store, home):
    """A topic and a store of this test's own. `pipeline.start_worker()` adds a real worker."""
    with Pipeline(kafka, store, f"test-{uuid.uuid4().hex}") as pipeline:
        yield pipeline
