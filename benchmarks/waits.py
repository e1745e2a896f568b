"""Everything else that users wait for: python -m benchmarks.waits"""

import os
import subprocess
import tempfile
import time
from bisect import bisect_right
from math import inf
from pathlib import Path
from statistics import median, quantiles
from threading import Thread

from benchmarks.inputs import STREAMS, write_distinct
from reviewpulse.infra.home import Home
from reviewpulse.infra.local_redis import free_port
from reviewpulse.infra.stack import opened_store
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.producers.replay import TICK_SECONDS
from reviewpulse.producers.sender import Sender
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from tests.pipeline import PROGRAM, eventually, reviewpulse

RATE, SECONDS = 1000, 10


def show(name, *arguments, rounds=3, **options):
    def once():
        start = time.perf_counter()
        reviewpulse(*arguments, **options)
        return time.perf_counter() - start

    print(f"| {name} | {median(once() for _ in range(rounds)):.2f} s |", flush=True)


def delays(settings):
    """From the moment at which each review is due to be sent until its count can be read."""
    store, seen = Store(settings.redis), []
    (file,) = open_files([STREAMS["short"]], ReadOptions(app="Delay"))
    reviews, *more = (chunk.reviews for chunk in file.chunks())
    for each in more:
        reviews.extend(each)
    total = RATE * SECONDS

    def look():
        while not seen or seen[-1][0] < total:
            seen.append((store.reviews.count("Delay"), time.perf_counter()))
            time.sleep(0.001)

    with Sender(settings) as sender:
        (looking := Thread(target=look, daemon=True)).start()
        start, sent = time.perf_counter(), 0
        while sent < total:
            time.sleep(TICK_SECONDS)
            due = min(total, int((time.perf_counter() - start) * RATE))
            sender.send(reviews[sent:due])
            sent = due
        looking.join()
    return [seen[bisect_right(seen, (row, inf))][1] - start - (row + 1) / RATE for row in range(total)]


def live(folder):
    env = os.environ | {"REVIEWPULSE_HOME": str(folder / "live"), "REVIEWPULSE_DASHBOARD_PORT": str(free_port())}
    start, quiet = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*PROGRAM, "run", folder / "10.csv"], env=env, **quiet) as run:
        try:
            settings = Settings(**eventually(Home(folder / "live").addresses))
            store = Store(settings.redis)
            eventually(lambda: store.reviews.count("Many"))
            print(f"| `run`, with its dashboard, to the first count | {time.perf_counter() - start:.1f} s |")
            time.sleep(5)  # the dashboard is still importing
            cuts = quantiles(delays(settings), n=100)
            print(f"| Send to count, median and p99 | {cuts[49] * 1e3:.0f} ms, {cuts[98] * 1e3:.0f} ms |")
        finally:
            run.terminate()


def main(folder):
    files = {count: write_distinct(folder / f"{count}.csv", count) for count in (10, 10**4, 10**6)}
    print("| Wait | Time |\n|---|---|")
    show("`--help`", "--help")
    show("`classify`, 10 reviews", "classify", files[10])
    show("`classify`, 1,000,000 reviews", "classify", files[10**6], rounds=1)
    live(folder)
    for count in (10**4, 10**6):
        env = {"REVIEWPULSE_HOME": str(folder / f"home{count}")}
        reviewpulse("run", files[count], "--headless", env=env)
        show(f"`status`, {count:,} stored, starting Redis", "status", env=env, rounds=1)
        with opened_store(Settings(home=env["REVIEWPULSE_HOME"])) as store:
            env = {"REVIEWPULSE_REDIS": store.url}
            show(f"`status`, {count:,} stored", "status", env=env)
            show(f"`export`, {count:,} stored", "export", env=env, rounds=1)
            show(f"`reclassify --model hajj`, {count:,} stored", "reclassify", "--model", "hajj", env=env, rounds=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
