"""The real commands, as child processes around one topic and one store."""

import os
import subprocess
import sys
import time

from reviewpulse.labels import Labels, Predictions
from reviewpulse.review import Reviews
from reviewpulse.settings import Settings, variable
from reviewpulse.store.writer import Addition

PROGRAM = [sys.executable, "-P", "-m", "reviewpulse.cli"]


def reviewpulse(*arguments, env=None, check=True, **options):
    result = subprocess.run(
        [*PROGRAM, *map(str, arguments)], env=os.environ | (env or {}), capture_output=True, text=True, **options
    )
    assert not check or result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def put(store, reviews, labels=None, started=0, model="test"):
    """Stores reviews without a worker. `labels` is a function of a review; by default the stars decide."""
    labels = labels or (lambda r: Labels("en", *(("positive", "none") if r.stars > 3 else ("negative", "other"))))
    for batch in Reviews.of(reviews).by_app().values():
        predictions = Predictions([labels(review) for review in batch], [0.5] * len(batch), model)
        store.write.add(Addition.of(batch, predictions, started))


class Pipeline:
    def __init__(self, kafka, store, topic):
        self.store = store
        addresses = {"kafka": kafka, "redis": store.url, "topic": topic}
        self.env = {variable(name): value for name, value in addresses.items()}
        self.settings = Settings(**addresses)
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def run(self, *arguments, env=None, **options):
        return reviewpulse(*arguments, env=self.env | (env or {}), **options)

    def start(self, *arguments, env=None, **options):
        process = subprocess.Popen([*PROGRAM, *map(str, arguments)], env=os.environ | self.env | (env or {}), **options)
        self._processes.append(process)
        return process

    def start_worker(self, *arguments, **options):
        return self.start("worker", *arguments, **options)

    def total(self):
        return sum(sum(self.store.counts.totals(app).values()) for app in self.store.apps())

    def wait_for(self, total):
        eventually(lambda: self.total() == total)
