"""Replays reviews through random faults, and demands the store of an undisturbed run.

`make fault-test` runs twenty seeds; `make test` runs one short one.
"""

import argparse
import csv
import logging
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from reviewpulse.broker import Broker
from reviewpulse.infra.children import Children
from reviewpulse.infra.home import Home
from reviewpulse.infra.local_redis import start_redis
from reviewpulse.infra.stack import opened_store
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.producers.replay import DEMO
from reviewpulse.review import HOUR, iso
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.alerts import current_alerts
from tests.pipeline import Pipeline, broker_process, eventually, reviewpulse

REAL_REVIEWS = Path(__file__).parents[2] / "shared/data/streams/tawakkalna_play.csv"
log = logging.getLogger(__name__)

ROWS_A_FILE = 6000
SESSION_SECONDS = 6


class Disturbed:
    """A stack of separate processes, and what can happen to each."""

    def __init__(self, pipeline, broker, redis, chance):
        self.pipeline, self.broker, self.redis, self.chance = pipeline, broker, redis, chance
        self.workers, self.producer = [], None
        self.add_worker()

    def add_worker(self):
        self.workers.append(self.pipeline.start_worker())

    def remove_worker(self):
        worker = self.workers.pop(self.chance.randrange(len(self.workers)))
        worker.terminate()
        assert worker.wait(40) in (0, -signal.SIGTERM)  # the second if it was still starting
        if not self.workers:
            self.add_worker()

    def kill_worker(self):
        self.workers.pop(self.chance.randrange(len(self.workers))).kill()
        self.add_worker()

    def freeze_worker(self):
        with frozen(self.chance.choice(self.workers)):
            time.sleep(SESSION_SECONDS + self.chance.uniform(1, 3))

    def kill_redis(self):
        self.redis.process.kill()  # it is started again

    def freeze_broker(self):
        with frozen(self.broker):
            time.sleep(self.chance.uniform(1, SESSION_SECONDS + 1))

    def kill_producer(self):
        self.producer.kill()
        self.producer = self.pipeline.start(*self.producer.args[4:], stderr=subprocess.DEVNULL)

    FAULTS = (add_worker, remove_worker, kill_worker, freeze_worker, kill_redis, freeze_broker, kill_producer)

    def replay(self, file, fault):
        """The fault strikes as soon as the workers are seen to be storing reviews."""
        before = self._revisions()
        self.producer = self.pipeline.start("replay", file, stderr=subprocess.DEVNULL)
        eventually(lambda: self._revisions() != before, seconds=120, pause=0.005)
        log.info("%s with %d workers", fault.__name__, len(self.workers))
        fault(self)
        assert self.producer.wait(120) == 0

    def finish(self):
        with Broker(self.pipeline.settings, 30) as broker:
            eventually(lambda: not any(each.lag for each in broker.progress(broker.partitions()).values()), seconds=120)
        assert [worker.poll() for worker in self.workers] == [None] * len(self.workers), "a worker crashed"

    def _revisions(self):
        store = self.pipeline.store
        return eventually(lambda: [[store.counts.revision(app) for app in sorted(store.apps())]])


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def write_files(folder, count, chance):
    """Each holds new reviews, repeats of earlier ones, and edits, some with the same time as the original."""
    (source,) = open_files([REAL_REVIEWS if REAL_REVIEWS.exists() else DEMO], ReadOptions())
    reviews = [review for chunk in source.chunks() for review in chunk.reviews]
    rows = []
    for number in range(count):
        for _ in range(ROWS_A_FILE):
            review, kind = chance.choice(reviews), chance.random()
            row = [chance.choice(["One", "Two"]), f"r{len(rows)}", review.time, review.stars, review.text]
            if rows and kind < 0.1:
                row = chance.choice(rows)
            elif rows and kind < 0.25:
                row[:3] = chance.choice(rows)[:3]
                row[2] += chance.choice([0, 1, -HOUR, 30 * HOUR])
            rows.append(row)
        with (folder / f"{number}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["app", "review_id", "time", "stars", "text"])
            writer.writerows([app, id, iso(second), *rest] for app, id, second, *rest in rows[-ROWS_A_FILE:])
    return [folder / f"{number}.csv" for number in range(count)], len({(app, id) for app, id, *_ in rows})


def contents(store):
    found = {"alerts": current_alerts(store, Settings()), "rejected": store.health.rejected()}
    for app in store.apps():
        found[f"reviews of {app}"] = store.reviews.newest(app, 10**9)
        found[f"hourly counts of {app}"] = store.counts.hourly(app)
        found[f"daily counts of {app}"] = store.counts.daily(app)
        found[f"totals of {app}"] = store.counts.totals(app)
    return found


def trial(seed, more_faults=0):
    """Every kind of fault once, and more at random. Returns a line about the run, or raises."""
    chance = random.Random(seed)
    faults = [*Disturbed.FAULTS, *chance.choices(Disturbed.FAULTS, k=more_faults)]
    chance.shuffle(faults)
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
        files, distinct = write_files(folder, len(faults), chance)
        reviewpulse("run", "--headless", *files, env={"REVIEWPULSE_HOME": str(folder / "calm")})
        with opened_store(Settings(home=str(folder / "calm"))) as store:
            expected = contents(store)

        home, children = Home(folder / "disturbed"), exits.enter_context(Children())
        store = Store(start_redis(children, home.private, home.data_lock()))
        broker, address = exits.enter_context(broker_process())
        pipeline = exits.enter_context(Pipeline(address, store, "reviews"))
        stack = Disturbed(pipeline, broker, children.all[0], chance)
        for file, fault in zip(files, faults, strict=True):
            stack.replay(file, fault)
        stack.finish()

        found = eventually(lambda: contents(store))
        differing = [name for name in expected | found if found.get(name) != expected.get(name)]
        assert not differing, f"seed {seed} differs in: {', '.join(differing)}"
        assert pipeline.total() == distinct
    return f"seed {seed}: {len(faults)} faults, {distinct:,} reviews and {len(found['alerts'])} alerts, all equal"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 21))
    parser.add_argument("--at-once", type=int, default=4, help="a trial mostly waits")
    parser.add_argument("--verbose", action="store_true", help="name each fault as it strikes")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(process)d %(message)s", level=logging.ERROR)
    log.setLevel(logging.INFO if arguments.verbose else logging.ERROR)
    with ProcessPoolExecutor(arguments.at_once) as pool:
        trials = {seed: pool.submit(trial, seed, more_faults=5) for seed in arguments.seeds}
        for seed, each in trials.items():
            print(f"seed {seed} FAILED: {each.exception()!r}" if each.exception() else each.result(), flush=True)
    sys.exit(any(each.exception() for each in trials.values()))
