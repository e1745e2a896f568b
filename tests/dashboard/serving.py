"""A real dashboard process and a real browser."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import requests
from playwright.sync_api import sync_playwright

from reviewpulse.infra.local_redis import free_port
from reviewpulse.settings import variable
from tests.pipeline import PROGRAM, eventually

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def dashboard(redis_url, *arguments, host="127.0.0.1", stderr=None, **settings):
    """Gives its address and its process."""
    port = free_port()
    settings = {"redis": redis_url, "dashboard_port": str(port), **settings}
    environment = os.environ | {variable(name): value for name, value in settings.items()}
    url = f"http://{host}:{port}"

    def answers():
        assert process.poll() is None, "the dashboard stopped"
        with suppress(requests.ConnectionError):
            return requests.get(f"{url}/_stcore/health").ok

    with subprocess.Popen([*PROGRAM, "dashboard", "--quiet", *arguments], env=environment, stderr=stderr) as process:
        try:
            eventually(answers)
            yield url, process
        finally:
            process.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser
