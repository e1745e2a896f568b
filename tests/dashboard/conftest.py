import subprocess

import pytest
from playwright.sync_api import expect

from reviewpulse.infra.local_redis import free_port, redis_server
from reviewpulse.store import Store
from tests.dashboard import sample
from tests.dashboard.serving import CHROMIUM, chromium, dashboard
from tests.pipeline import eventually

expect.set_options(timeout=30_000)


class OwnRedis:
    """One that a test may stop and start again."""

    def __init__(self, folder):
        port = str(free_port())
        self._command = [redis_server(), "--bind", "127.0.0.1", "--port", port, "--dir", str(folder)]
        self.store = Store(f"redis://127.0.0.1:{port}")
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        eventually(self.store.redis.ping)

    def stop(self):
        self._process.terminate()
        self._process.wait()


@pytest.fixture(scope="session")
def own_redis(tmp_path_factory):
    redis = OwnRedis(tmp_path_factory.mktemp("dashboard"))
    yield redis
    redis.stop()


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "dashboard.log"


@pytest.fixture(scope="session")
def url(own_redis, server_log):
    with server_log.open("w") as log, dashboard(own_redis.store.url, stderr=log) as (url, _):
        yield url


@pytest.fixture
def served(own_redis):
    """The store behind `url`, holding the sample."""
    own_redis.store.redis.flushall()
    return sample.fill(own_redis.store)


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules' tests must not inherit
def tab():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 1366, "height": 900})


@pytest.fixture
def page(tab, served, url, server_log):
    """`page.open(path)` shows the dashboard. The test fails if the server logs a traceback or the page calls out."""
    logged, asked = len(server_log.read_text()), []

    def note(request):
        asked.append(request.url)

    tab.on("request", note)
    tab.open = lambda path="/": tab.goto(url + path)
    yield tab
    tab.remove_listener("request", note)
    tab.goto("about:blank")
    assert "Traceback" not in server_log.read_text()[logged:]
    assert not [address for address in asked if address.startswith("http") and not address.startswith("http://127.")]
    assert not [address for address in asked if "picture.png" in address.partition("?")[0]]
