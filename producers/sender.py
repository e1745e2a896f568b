"""Reviews into Kafka, never faster than the broker can keep them."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, Self

from kafka import KafkaProducer
from kafka.errors import KafkaError, KafkaTimeoutError

from reviewpulse.broker import Broker, Progress, client_options, unreachable
from reviewpulse.errors import UserError
from reviewpulse.record import MOST_BYTES, pack, pack_rejections
from reviewpulse.review import Rejection, Reviews
from reviewpulse.settings import Settings

log = logging.getLogger(__name__)

EMBEDDED_ROOM = 3_000_000  # bytes a partition: the embedded broker silently drops what lies over 5 MB back
MOST_UNANSWERED = 32  # records


@dataclass
class _Backlog:
    """One partition's records that no worker has counted, as far as is known."""

    end: int = 0  # the offset after our last record
    ours: deque[tuple[int, int]] = field(default_factory=deque)  # offset and size, kept on the embedded broker only
    size: int = 0

    def update(self, progress: Progress) -> None:
        while self.ours and self.ours[0][0] < progress.committed:
            self.ours.popleft()
        self.size = sum(size for _, size in self.ours) + max(0, progress.lag - len(self.ours)) * MOST_BYTES


class Sender:
    """Raises a UserError, which says how far it got, once Kafka has not answered for `kafka_patience` seconds.

    `waiting` is called now and then while it waits for the workers, and may raise.
    """

    def __init__(self, settings: Settings, waiting: Callable[[], None] = lambda: None) -> None:
        self._settings, self._waiting = settings, waiting
        self._unanswered: deque[tuple[Any, int, int]] = deque()  # future, bytes, reviews
        self.accepted = 0  # reviews that the broker has confirmed

    def __enter__(self) -> Self:
        patience = self._settings.kafka_patience
        with self._explained(), ExitStack() as exits:
            self._producer = KafkaProducer(
                **client_options(self._settings, patience / 2),
                compression_type="zstd",
                enable_idempotence=False,  # the store takes repeats
                delivery_timeout_ms=patience * 1000,
                max_block_ms=patience * 1000,
                metrics_enabled=False,
            )
            exits.callback(self._close_producer)
            self._backlogs = {each: _Backlog() for each in sorted(self._producer.partitions_for(self._settings.topic))}
            self._broker = exits.enter_context(Broker(self._settings, patience / 2))
            self._embedded = self._retried(self._broker.is_embedded)
            if self._embedded:
                self._update_backlogs()
            self._partitions = cycle(self._backlogs)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._exits:
            if error_type is None:
                self.flush()

    def send(self, reviews: Reviews, started: int = 0) -> None:
        for record, count in pack(reviews, started):
            self._send(record, count)
        if self._embedded:  # it answers at once, and waiting lets kafka-python's thread have the interpreter
            self.flush()

    def reject(self, rejections: Sequence[Rejection]) -> None:
        for record in pack_rejections(rejections):
            self._send(record, 0)

    def flush(self) -> None:
        """Returns once the broker has everything."""
        with self._explained():
            self._collect_answers(0)

    def wait_until_counted(self) -> None:
        """Returns once the workers have stored everything sent."""

        def counted() -> bool:
            pairs = [(progress, self._backlogs[partition].end) for partition, progress in self._progress().items()]
            if any(progress.end < end for progress, end in pairs):
                raise UserError("Kafka has lost records that it had accepted: send the reviews again")
            return all(progress.committed >= end for progress, end in pairs)

        self.flush()
        with self._explained():
            self._wait(counted)

    def _close_producer(self) -> None:
        """Records are still unanswered only after an error, which kafka-python's timeout must not hide."""
        with suppress(KafkaTimeoutError):
            self._producer.close(timeout=3)

    def _send(self, record: bytes, reviews: int) -> None:
        partition = next(self._partitions)
        backlog = self._backlogs[partition]

        def has_room() -> bool:
            self._update_backlogs()
            return backlog.size + len(record) <= EMBEDDED_ROOM

        with self._explained():
            if self._embedded and backlog.size + len(record) > EMBEDDED_ROOM:
                self._wait(has_room)
            backlog.size += len(record)
            future = self._producer.send(self._settings.topic, record, partition=partition)
            self._unanswered.append((future, len(record), reviews))
            self._collect_answers(MOST_UNANSWERED)

    def _collect_answers(self, leave: int) -> None:
        while self._unanswered and (len(self._unanswered) > leave or self._unanswered[0][0].is_done):
            future, size, reviews = self._unanswered.popleft()
            answer = future.get(timeout=self._settings.kafka_patience)
            self.accepted += reviews
            backlog = self._backlogs[answer.partition]
            backlog.end = max(backlog.end, answer.offset + 1)
            if self._embedded:
                backlog.ours.append((answer.offset, size))

    def _update_backlogs(self) -> None:
        self._collect_answers(0)
        for partition, progress in self._progress().items():
            self._backlogs[partition].update(progress)

    def _progress(self) -> dict[int, Progress]:
        return self._retried(lambda: self._broker.progress(list(self._backlogs)))

    def _wait(self, done: Callable[[], bool]) -> None:
        start, told = time.monotonic(), False
        while not done():
            self._waiting()
            waited = time.monotonic() - start
            if waited > 30 and not told:
                log.warning("Waiting for the workers. `reviewpulse status` shows what they are doing.")
                told = True
            time.sleep(min(0.2, 0.004 + waited / 50))

    def _retried[T](self, call: Callable[[], T]) -> T:
        deadline = time.monotonic() + self._settings.kafka_patience
        while True:
            try:
                return call()
            except KafkaError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            raise UserError(
                f"{unreachable(self._settings, error)}. It had accepted the first {self.accepted:,} reviews. "
                "Sending them all again is safe: each counts once."
            ) from None
