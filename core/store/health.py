"""What the pipeline says of itself: its rate, its workers, and what it could not read."""

import time
from collections.abc import Sequence

import msgspec
from redis import Redis

from reviewpulse.review import Rejection
from reviewpulse.store import keys

SILENT_SECONDS = 10  # a worker that has not reported for this long is gone


class WorkerReport(msgspec.Struct, frozen=True):
    name: str
    time: float
    partitions: int
    rate: float  # reviews a second
    lag: int  # Kafka records that wait in its partitions
    stalled: bool
    models: list[str]  # its `--model` choices; empty for the shipped model alone
    model: str


class Health:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def reject(self, rejections: Sequence[Rejection]) -> None:
        """Seeing the same row or record again adds nothing."""
        if rejections:
            reasons = {msgspec.json.encode([each.place, each.digest]): each.reason for each in rejections}
            self._redis.hset(keys.REJECTED, mapping=reasons)

    def rejected_count(self) -> int:
        return int(self._redis.hlen(keys.REJECTED))

    def rejected(self) -> list[Rejection]:
        found = dict(self._redis.hscan_iter(keys.REJECTED, count=1000))
        places = map(msgspec.json.decode, found)
        pairs = zip(places, found.values(), strict=True)
        return [Rejection(place, reason.decode(), digest) for (place, digest), reason in pairs]

    def rate(self) -> float:
        """Reviews a second, as the workers last reported it."""
        return sum(worker.rate for worker in self.workers())

    def report(self, report: WorkerReport) -> None:
        self._redis.hset(keys.WORKERS, report.name, msgspec.json.encode(report))
        for other in self._reports():
            if other.time < report.time - SILENT_SECONDS:
                self.leave(other.name)

    def leave(self, worker: str) -> None:
        self._redis.hdel(keys.WORKERS, worker)

    def workers(self) -> list[WorkerReport]:
        return [report for report in self._reports() if report.time > time.time() - SILENT_SECONDS]

    def _reports(self) -> list[WorkerReport]:
        return [msgspec.json.decode(report, type=WorkerReport) for report in self._redis.hvals(keys.WORKERS)]
