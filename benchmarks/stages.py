"""What each stage costs alone, in µs of one core a review: python -m benchmarks.stages"""

import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager

import cramjam
from kafka.codec import zstd_encode

from benchmarks.inputs import STREAMS
from reviewpulse.infra.stack import opened_store
from reviewpulse.models.folder import SHIPPED
from reviewpulse.models.language import Detector
from reviewpulse.models.serving import Classifier, load_model
from reviewpulse.models.text import Words
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.record import pack, unpack
from reviewpulse.review import Identities
from reviewpulse.settings import Settings
from reviewpulse.store.writer import Addition

ROUNDS = 3


def stages(path, store):
    seconds = defaultdict(float)

    @contextmanager
    def timed(stage, clock=time.process_time):
        start = clock()
        yield
        seconds[stage] += clock() - start

    def redis_clock():
        return sum(store.redis.info("cpu")[name] for name in ("used_cpu_user", "used_cpu_sys"))

    classifier, model, detector = Classifier(), load_model("shipped"), Detector.load(SHIPPED)
    store.redis.flushall()
    with timed("Read and identify"):
        chunks = [chunk.reviews for chunk in open_files([path], ReadOptions())[0].chunks()]
    for reviews in chunks:
        with timed("- identify"):
            Identities().assign(reviews.apps, reviews.times, reviews.stars, reviews.texts)
        with timed("Pack and compress"):
            records = [zstd_encode(record) for record, _ in pack(reviews)]
        with timed("Decompress and unpack"):
            parcels = [unpack(bytes(cramjam.zstd.decompress(record)), "", 0) for record in records]
        with timed("Classify"):
            predictions = classifier.classify(reviews.texts, reviews.stars)
        texts = list(dict.fromkeys(reviews.texts))
        with timed("- clean and tokenise"):
            words = Words(texts)
        with timed("- detect the language"):
            detector.detect(words)
        with timed("- network"):
            model.outputs(texts, words)
        with timed("Redis: Lua and the append-only file", redis_clock), timed("Encode for Redis"):
            store.write.add(*(Addition.of(each.reviews, predictions[: len(each.reviews)]) for each in parcels))
    return {stage: 1e6 * total / sum(map(len, chunks)) for stage, total in seconds.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, opened_store(Settings(home=home)) as store:
        runs = {name: [stages(path, store) for _ in range(ROUNDS)] for name, path in STREAMS.items()}
    print("| Stage | " + " | ".join(runs) + " |\n" + "|---" * (1 + len(runs)) + "|")
    for stage in runs["short"][0]:
        print(f"| {stage} | " + " | ".join(f"{min(run[stage] for run in each):.1f}" for each in runs.values()) + " |")
