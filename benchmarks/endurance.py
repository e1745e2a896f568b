"""Memory over a long run, by default five million reviews in twenty minutes: python -m benchmarks.endurance"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.inputs import write_distinct
from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.stack import opened_store
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.producers.sender import Sender
from reviewpulse.settings import Settings
from tests.pipeline import Pipeline


def main(folder, millions, minutes):
    file = write_distinct(folder / "million.csv", 10**6)
    chunks = open_files([file], ReadOptions())[0].chunks()
    text_bytes = sum(len(text.encode()) for chunk in chunks for text in chunk.reviews.texts) / 10**6
    print(f"A review's text is {text_bytes:.0f} bytes on average.\n")
    print("| Minute | Reviews | Worker, MB | Redis, MB | Redis, bytes a review beyond the text |\n" + "|---" * 5 + "|")
    with (
        embedded_broker("reviews") as kafka,
        opened_store(Settings(home=str(folder))) as store,
        Pipeline(kafka, store, "reviews") as pipeline,
        Sender(pipeline.settings) as sender,
    ):
        worker, start = psutil.Process(pipeline.start_worker().pid), time.monotonic()
        for million in range(1, millions + 1):
            most = 0
            for chunk in open_files([file], ReadOptions(app=f"App {million}"))[0].chunks():
                sender.send(chunk.reviews)
                most = max(most, worker.memory_info().rss)
                time.sleep(max(0, start + 60 * minutes * (million - 1 + chunk.progress) / millions - time.monotonic()))
            pipeline.wait_for(total := million * 10**6)
            used = store.redis.info("memory")["used_memory"]
            cells = [(time.monotonic() - start) / 60, total, most / 1e6, used / 1e6, used / total - text_bytes]
            print("| " + " | ".join(f"{cell:,.0f}" for cell in cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=5)
    parser.add_argument("--minutes", type=float, default=20, help="0 for full speed")
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), **vars(parser.parse_args()))
