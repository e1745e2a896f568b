"""The fastest pipeline that a team would assemble instead: confluent-kafka batched by hand, fastText and Redis.

It has no de-duplication, no exact counts and no persistence.
"""

import csv
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import fasttext
import orjson
from confluent_kafka import Consumer, Producer
from platformdirs import user_cache_path
from redis import Redis

from benchmarks.inputs import DATA
from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.local_redis import free_port, redis_server
from tests.pipeline import eventually

MODELS = user_cache_path("reviewpulse") / "benchmarks"
TOKEN = re.compile(r"\w+|[^\w\s]")
AHEAD = 50_000  # reviews: the embedded broker drops what lies further back


def clean(text):
    return " ".join(TOKEN.findall(text.lower()))


def train():
    if (MODELS / "issue.bin").exists():
        return
    import pandas as pd

    def rows(name):
        return pd.read_csv(DATA / "training" / name, keep_default_na=False).query("split == 'train'")

    MODELS.mkdir(parents=True, exist_ok=True)
    reviews, issues = rows("app_reviews.csv.gz").query("stars != 3"), rows("issues.csv.gz")
    jobs = {"sentiment": (reviews.text, reviews.stars > 3, 5, 0.1), "issue": (issues.text, issues.issue, 15, 0.5)}
    for name, (texts, labels, epochs, rate) in jobs.items():
        lines = pd.Series([f"__label__{label} {clean(text)}\n" for text, label in zip(texts, labels, strict=True)])
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(lines.sample(frac=1, random_state=0))
            file.flush()
            shape = {"wordNgrams": 2, "dim": 32, "bucket": 500_000}
            model = fasttext.train_supervised(file.name, epoch=epochs, lr=rate, thread=1, verbose=0, **shape)
        model.save_model(str(MODELS / f"{name}.bin"))


def work(broker, port):
    store = Redis(port=int(port))
    models = [fasttext.load_model(str(MODELS / f"{name}.bin")) for name in ("sentiment", "issue")]
    options = {"group.id": "peer", "auto.offset.reset": "earliest", "fetch.wait.max.ms": 50}
    consumer = Consumer({"bootstrap.servers": broker} | options)
    consumer.subscribe(["reviews"])
    while True:
        if not (reviews := [orjson.loads(message.value()) for message in consumer.consume(2000, 0.05)]):
            continue
        texts = [clean(review["text"]) for review in reviews]
        sentiments, issues = (model.predict(texts)[0] for model in models)
        counts, pipeline = Counter(), store.pipeline(transaction=False)
        for review, (sentiment,), (issue,) in zip(reviews, sentiments, issues, strict=True):
            review.update(sentiment=sentiment, issue=issue)
            counts[f"{review['app']}|{review['time'][:13]}|{sentiment}|{issue}"] += 1
        pipeline.hset("reviews", mapping={review["id"]: orjson.dumps(review) for review in reviews})
        for field, count in counts.items():
            pipeline.hincrby("counts", field, count)
        pipeline.incrby("total", len(reviews)).execute()


def rate(path):
    """Reviews a second, from opening the file to the last count, with the worker already up."""
    train()
    with ExitStack() as exits:
        broker, port = exits.enter_context(embedded_broker("reviews")), str(free_port())
        folder = exits.enter_context(tempfile.TemporaryDirectory())
        redis = [redis_server(), "--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", ""]
        for command in (redis, [sys.executable, "-m", __spec__.name, broker, port]):
            exits.callback(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).kill)
        producer = Producer({"bootstrap.servers": broker, "linger.ms": 20, "log_level": 3})
        exits.callback(producer.close)
        store = Redis(port=int(port))

        def wait_for(total):
            eventually(lambda: int(store.get("total") or 0) >= total, pause=0.004)

        producer.produce("reviews", orjson.dumps({"id": "warm", "app": "a", "time": "t", "text": "ok"}))
        producer.flush()
        wait_for(1)
        start = time.perf_counter()
        with Path(path).open(newline="", encoding="utf-8") as file:
            for count, row in enumerate(csv.DictReader(file), 1):
                producer.produce("reviews", orjson.dumps({"id": str(count), **row}), key=str(count))
                if count % 5000 == 0 and count > AHEAD:
                    producer.poll(0)
                    wait_for(count - AHEAD)
        producer.flush()
        wait_for(count + 1)
        return count / (time.perf_counter() - start)


if __name__ == "__main__":
    work(*sys.argv[1:])
