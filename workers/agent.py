"""The pipeline: decode, classify, store, acknowledge."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from time import perf_counter

from faust import StreamT
from faust.types import TP, Message

from reviewpulse.models.serving import Classifier
from reviewpulse.record import Parcel, unpack
from reviewpulse.review import Rejection
from reviewpulse.store import Store
from reviewpulse.store.writer import Addition
from reviewpulse.workers.consumer import ConfirmingConsumer
from reviewpulse.workers.monitor import Monitor
from reviewpulse.workers.patience import Patience

BATCH_BYTES = 200_000  # a batch is what has arrived, up to about this much
BATCHES_AT_ONCE = 3  # the network and Redis both work outside the interpreter's lock


class Agent:
    def __init__(self, classifier: Classifier, store: Store, patience: Patience, monitor: Monitor) -> None:
        self._classifier, self._store, self._patience, self._monitor = classifier, store, patience, monitor
        self._threads = ThreadPoolExecutor(BATCHES_AT_ONCE)
        self._room = asyncio.Semaphore(BATCHES_AT_ONCE)
        self._last: asyncio.Task[None] | None = None

    async def consume(self, stream: StreamT) -> None:
        consumer = stream.app.consumer
        async for messages in self._batches(stream, consumer):
            counted = asyncio.get_running_loop().run_in_executor(self._threads, self._count, messages)
            counted.add_done_callback(lambda _: self._room.release())
            self._last = asyncio.create_task(self._acknowledge(consumer, messages, counted, after=self._last))

    def _count(self, messages: list[Message]) -> None:
        """Safe to repeat, and in any order."""
        start = perf_counter()
        parcels, rejections = _decode(messages)
        additions = list(self._classify(parcels))
        self._patience.until_done(self._store.write.add, *additions)
        self._patience.until_done(self._store.health.reject, rejections)
        self._monitor.counted(sum(len(each.ids) for each in additions), rejections, perf_counter() - start)

    def _classify(self, parcels: list[Parcel]) -> Iterator[Addition]:
        """Apps with the same model share a call, because a call has a fixed cost."""
        by_model = defaultdict[str, list[Parcel]](list)
        for parcel in parcels:
            by_model[self._classifier.model_name(parcel.app)].append(parcel)
        for group in by_model.values():
            texts = list(chain.from_iterable(parcel.reviews.texts for parcel in group))
            stars = list(chain.from_iterable(parcel.reviews.stars for parcel in group))
            predictions, end = self._classifier.classify(texts, stars, group[0].app), 0
            for parcel in group:
                start, end = end, end + len(parcel.reviews)
                yield Addition.of(parcel.reviews, predictions[start:end], parcel.started)

    async def _acknowledge(
        self,
        consumer: ConfirmingConsumer,
        messages: list[Message],
        counted: asyncio.Future[None],
        after: asyncio.Task[None] | None,
    ) -> None:
        try:
            await asyncio.gather(counted, *filter(None, [after]))
        except Exception as error:  # nothing from here on is committed, so the next start reads it again
            await consumer.app.crash(error)
        else:
            consumer.confirm(messages)

    async def _batches(self, stream: StreamT, consumer: ConfirmingConsumer) -> AsyncIterator[list[Message]]:
        batch, size = [], 0
        async for event in stream.noack().events():
            batch.append(message := event.message)
            size += len(message.value or b"")
            if size >= BATCH_BYTES or consumer.is_newest(message):
                await self._room.acquire()
                yield batch
                batch, size = [], 0

    async def drain(self) -> None:
        """Waits for the batches that have begun."""
        if self._last:
            await asyncio.shield(self._last)

    def report_loss(self, partition: TP, offsets: range) -> None:
        place = f"Kafka {partition.topic}/{partition.partition} offsets {offsets[0]}-{offsets[-1]}"
        loss = [Rejection(place, f"the broker deleted {len(offsets):,} unread records: send their reviews again")]
        self._threads.submit(self._patience.until_done, self._store.health.reject, loss)
        self._monitor.counted(0, loss, 0)


def _decode(messages: Iterable[Message]) -> tuple[list[Parcel], list[Rejection]]:
    """One parcel for each app and replay, and what could not be read."""
    parcels: dict[tuple[str, int], Parcel] = {}
    rejections = []
    for message in messages:
        place = f"Kafka {message.topic}/{message.partition} offset {message.offset}"
        parcel = unpack(message.value, place, message.timestamp)
        rejections += parcel.rejections
        if parcel.reviews and (first := parcels.setdefault((parcel.app, parcel.started), parcel)) is not parcel:
            first.reviews.extend(parcel.reviews)
    return list(parcels.values()), rejections
