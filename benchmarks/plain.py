"""Our own stack used plainly: a Kafka record a review, Keras on each batch, and a Redis command a count."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from kafka import KafkaProducer
from redis import Redis

from reviewpulse.broker import PROTOCOL
from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.stack import opened_store
from reviewpulse.settings import Settings
from tests.pipeline import eventually

MOST_REVIEWS = 3000  # the head of the file is enough at this rate
BATCH = 100
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(islice(csv.DictReader(file), MOST_REVIEWS))


def keras_classifier(path):
    """The shipped network. It is handed the file's vocabulary, which only spares it work."""
    import keras

    from reviewpulse.models.folder import SHIPPED, Metadata
    from reviewpulse.models.hybrid import saving, shape
    from reviewpulse.models.text import split_words

    classes = Metadata.read(SHIPPED).classes
    spellings = list(dict.fromkeys(chain(*split_words([row["text"] for row in rows_of(path)]))))
    ids = {word: place for place, word in enumerate(spellings, 1)}
    network = saving.load(SHIPPED, spellings, {task: list(range(len(names))) for task, names in classes.items()}, 0)

    def classify(texts):
        numbered = [[ids[word] for word in words] for words in split_words(texts)]
        padded = keras.utils.pad_sequences(numbered, shape.MAX_WORDS, padding="post", truncating="post")
        outputs = network.predict(padded, batch_size=BATCH, verbose=0)
        labels = [[classes[task][best] for best in outputs[task].argmax(axis=1)] for task in ("sentiment", "issue")]
        return zip(*labels, strict=True)

    return classify


def work(broker, path, url):
    import faust

    classify, store = keras_classifier(path), Redis.from_url(url)
    limits = {"topic_allow_declare": False, "topic_disable_leader": True, "web_enabled": False}
    app = faust.App("plain", broker=f"kafka://{broker}", **limits)

    @app.agent(app.topic("reviews"), name="count")
    async def count(stream):
        async for reviews in stream.take(BATCH, within=0.05):
            for review, (sentiment, issue) in zip(reviews, classify([each["text"] for each in reviews]), strict=True):
                store.hset("reviews", review["id"], json.dumps(review | {"sentiment": sentiment, "issue": issue}))
                store.hincrby("counts", f"{review['app']}|{review['time'][:13]}|{sentiment}|{issue}")
                store.incr("total")

    faust.Worker(app, loglevel="error").execute_from_commandline()


def rate(path):
    """Reviews a second, from opening the file to the last count, with the worker already up."""
    with ExitStack() as exits:
        folder = exits.enter_context(tempfile.TemporaryDirectory())
        broker = exits.enter_context(embedded_broker("reviews"))
        store = exits.enter_context(opened_store(Settings(home=folder)))
        command = [sys.executable, "-m", __spec__.name, broker, str(path)]
        environment = os.environ | {"PLAIN_REDIS": store.url, "APP_DATADIR": folder}
        exits.callback(subprocess.Popen(command, env=environment, **SILENT).kill)
        producer = KafkaProducer(bootstrap_servers=broker, api_version=PROTOCOL, enable_idempotence=False)
        exits.callback(producer.close)

        def send(rows, total):
            for number, row in enumerate(rows):
                producer.send("reviews", json.dumps({"id": str(number), **row}).encode())
            producer.flush()
            eventually(lambda: int(store.redis.get("total") or 0) >= total, seconds=300, pause=0.02)

        warm = rows_of(path)[: 3 * BATCH]
        send(warm, len(warm))
        start = time.perf_counter()
        send(rows := rows_of(path), len(warm) + len(rows))
        return len(rows) / (time.perf_counter() - start)


if __name__ == "__main__":
    work(*sys.argv[1:], os.environ["PLAIN_REDIS"])
