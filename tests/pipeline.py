"""The real commands, as child processes around one topic and one store."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from kafka import KafkaProducer
from redis import ConnectionError as RedisConnectionError

from reviewpulse.broker import Broker, client_options
from reviewpulse.labels import Labels, Predictions
from reviewpulse.review import Reviews, iso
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


def eventually(condition, seconds=60, pause=0.05):
    """The condition's first true result. Redis may be restarting meanwhile."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(RedisConnectionError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


@contextmanager
def broker_process():
    """The embedded broker in a process that a test can freeze or kill, and its address."""
    program = (
        "from reviewpulse.infra.embedded_broker import embedded_broker\n"
        "with embedded_broker('reviews') as address: input(address + '\\n')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-P", "-c", program], text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def write_reviews(path, count, app="App"):
    """A file of this many different reviews, a minute apart."""
    texts = [
        "I cannot log in",
        "Great app, I love it",
        "It crashes since the update",
        "التطبيق لا يعمل",
        "Too many ads",
    ]
    rows = (f'{app},{iso(1.7e9 + 60 * row)},{row % 5 + 1},"{texts[row % 5]} {row}"\n' for row in range(count))
    path.write_text("app,time,stars,text\n" + "".join(rows), encoding="utf-8")
    return path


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

    def produce(self, *records, partition=None):
        """Sends raw records, as another team's producer would."""
        producer = KafkaProducer(**client_options(self.settings, 20), max_request_size=10**7, enable_idempotence=False)
        for future in [producer.send(self.settings.topic, each, b"key", partition=partition) for each in records]:
            future.get(20)
        producer.close()

    def lag(self):
        with Broker(self.settings) as broker:
            return sum(each.lag for each in broker.progress(broker.partitions()).values())

    def total(self):
        return sum(sum(self.store.counts.totals(app).values()) for app in self.store.apps())

    def wait_for(self, total):
        eventually(lambda: self.total() == total)
