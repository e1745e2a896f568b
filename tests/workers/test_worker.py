import json
import subprocess

import pytest
import requests

from reviewpulse.infra.local_redis import free_port
from tests.conftest import OUTSIDE_KAFKA
from tests.pipeline import Pipeline, broker_process, eventually, write_reviews


def test_bad_records_cost_only_themselves_and_are_listed(pipeline):
    good = [json.dumps({"app": "A", "id": row, "text": "I cannot log in"}).encode() for row in range(600)]
    pipeline.produce(b"secret", None, *good[:300], b'{"format": 2}', b'{"app": "A", "text": "\\ud800"}', *good[300:])
    worker = pipeline.start_worker()
    pipeline.wait_for(600)
    listed = pipeline.run("rejected").stdout.splitlines()
    assert [line.split(": ")[1][:23] for line in listed] == [
        "the record is not JSON",
        "the record is empty",
        "the record has format 2",
        "invalid Unicode",
    ]
    worker.terminate()
    assert (worker.wait(30), pipeline.lag()) == (0, 0)
    assert pipeline.store.health.workers() == []


def test_with_redis_full_it_waits_says_why_commits_nothing_and_turns_unhealthy(pipeline, tmp_path):
    port, log = free_port(), tmp_path / "log"
    settings = {"REVIEWPULSE_METRICS_PORT": str(port), "REVIEWPULSE_STALL_SECONDS": "1"}
    with log.open("w") as file:
        pipeline.start_worker(env=settings, stderr=file)
    eventually(lambda: any(worker.partitions for worker in pipeline.store.health.workers()))

    def health():
        return requests.get(f"http://127.0.0.1:{port}/health").status_code

    eventually(lambda: health() == 204)
    assert log.read_text() == ""
    pipeline.store.redis.config_set("maxmemory", 1)
    try:
        pipeline.run("replay", write_reviews(tmp_path / "reviews.csv", 3000))
        waiting = pipeline.lag()
        eventually(lambda: health() == 503)
        assert "Redis is full" in log.read_text()
        assert "Redis is full" in pipeline.run("status").stdout
        assert pipeline.lag() == waiting > 0
    finally:
        pipeline.store.redis.config_set("maxmemory", 0)
    pipeline.wait_for(3000)
    eventually(lambda: health() == 204 and pipeline.lag() == 0)
    metrics = requests.get(f"http://127.0.0.1:{port}/metrics").text
    assert "reviewpulse_reviews_total 3000.0" in metrics
    assert all(f"reviewpulse_{name}" in metrics for name in ["lag", "batch_seconds", "rejected", "open_alerts"])


def test_sigterm_ends_it_even_with_the_broker_gone(store):
    with broker_process() as (broker, address), Pipeline(address, store, "reviews") as pipeline:
        worker = pipeline.start_worker(stderr=subprocess.DEVNULL)
        eventually(store.health.workers)
        broker.kill()
        worker.terminate()
        assert worker.wait(30) in (0, 1)


@pytest.mark.skipif(bool(OUTSIDE_KAFKA), reason="needs the embedded broker's 5 MB limit")
def test_records_that_the_broker_deleted_unread_are_reported(pipeline):
    padding = " " * 900_000
    records = [json.dumps({"app": "A", "id": row, "text": "Good"}).encode() + padding.encode() for row in range(8)]
    pipeline.produce(*records, partition=0)
    pipeline.start_worker(stderr=subprocess.DEVNULL)
    eventually(lambda: pipeline.lag() == 0)
    (loss,) = eventually(pipeline.store.health.rejected)
    assert f"deleted {8 - pipeline.total()} unread records" in loss.reason
