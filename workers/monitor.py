"""A worker's account of itself: Prometheus metrics, a health check, and a report in the store."""

import logging
import os
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from http.server import ThreadingHTTPServer

from prometheus_client import Counter, Gauge, Histogram, MetricsHandler
from redis import RedisError

from reviewpulse.errors import UserError
from reviewpulse.review import Rejection
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.health import WorkerReport
from reviewpulse.workers.consumer import ConfirmingConsumer

log = logging.getLogger(__name__)

REPORT_SECONDS = 1

REVIEWS = Counter("reviewpulse_reviews", "Reviews classified and stored, repeats included")
REJECTED = Counter("reviewpulse_rejected", "Rows and records that could not be read, repeats included")
BATCH_SECONDS = Histogram("reviewpulse_batch_seconds", "Time to decode, classify and store a batch")
LAG = Gauge("reviewpulse_lag_records", "Kafka records that wait in this worker's partitions")
STALLED = Gauge("reviewpulse_stalled", "1 while there is work and no progress")


class Monitor:
    def __init__(self, store: Store, settings: Settings, models: list[str], model: str) -> None:
        self._store, self._settings, self._models, self._model = store, settings, models, model
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._progress_at = time.monotonic()
        self._handled: list[int] = []  # since the last report
        self.stalled = False

    def counted(self, reviews: int, rejections: Sequence[Rejection], seconds: float) -> None:
        self._progress_at = time.monotonic()
        self._handled.append(reviews)
        REVIEWS.inc(reviews)
        REJECTED.inc(len(rejections))
        BATCH_SECONDS.observe(seconds)
        if from_kafka := [each for each in rejections if each.place.startswith("Kafka ")]:
            place, reason = from_kafka[0].place, from_kafka[0].reason
            log.warning("Rejected %r: %r. `reviewpulse rejected` lists all.", place, reason)

    def watch(self, consumer: ConfirmingConsumer, stop: threading.Event) -> None:
        """Runs in a thread of its own, so that it still speaks when the agent hangs."""
        reported_at, partitions = 0.0, 0
        while not stop.wait(0.05):
            if (seconds := time.monotonic() - reported_at) > REPORT_SECONDS or consumer.partitions != partitions:
                reported_at, partitions = time.monotonic(), consumer.partitions
                with suppress(RedisError):  # the agent says why
                    self._report(consumer, max(seconds, REPORT_SECONDS))
        with suppress(RedisError):
            self._store.health.leave(self._name)

    def _report(self, consumer: ConfirmingConsumer, seconds: float) -> None:
        lag = consumer.lag()
        if not lag and not consumer.joining:
            self._progress_at = time.monotonic()
        self.stalled = time.monotonic() > self._progress_at + self._settings.stall_seconds
        LAG.set(lag)
        STALLED.set(self.stalled)
        handled, self._handled = self._handled, []
        self._store.health.report(
            WorkerReport(
                name=self._name,
                time=time.time(),
                partitions=consumer.partitions,
                rate=sum(handled) / seconds,
                lag=lag,
                stalled=self.stalled,
                models=self._models,
                model=self._model,
            )
        )

    def serve(self, address: str, port: int) -> None:
        """Answers /health, and any other path with the metrics."""
        monitor = self

        class Handler(MetricsHandler):
            def do_GET(self) -> None:
                if self.path != "/health":
                    super().do_GET()
                elif monitor.stalled:
                    self.send_error(503, "There is work and no progress")
                else:
                    self.send_response(204)
                    self.end_headers()

        try:
            server = ThreadingHTTPServer((address, port), Handler)
        except OSError as error:
            raise UserError(f"cannot serve metrics on {address}:{port}: {error.strerror}") from None
        threading.Thread(target=server.serve_forever, daemon=True).start()
