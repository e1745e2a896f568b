"""Faust's consumer, made to commit only what the agent has confirmed.

Faust's own bookkeeping acknowledges records that it skips during a rebalance, can drop a fetch that straddles one, and
never retries a failed commit. Here each rebalance goes back to the committed offsets, and Faust's acks are ignored.
"""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from aiokafka import AIOKafkaConsumer
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import GroupAuthorizationFailedError, KafkaError, TopicAuthorizationFailedError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message
from mode import Service

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.2
REFUSED_SECONDS = 10


class _Thread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    logger = driver.logger

    def _create_worker_consumer(self, transport: object) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            partition_assignment_strategy=[RoundRobinPartitionAssignor],
            **self.consumer.options,
        )


class ConfirmingConsumer(driver.Consumer):  # type: ignore[misc]
    def __init__(
        self, *arguments: Any, options: dict[str, Any], on_loss: Callable[[TP, range], None], **faust_options: Any
    ) -> None:
        self.options, self._on_loss = options, on_loss
        self._unconfirmed: deque[Message] = deque()
        self._resumed_at: tuple[int, int] | None = None  # the rebalance after which the offsets below were set
        # The offset after the last record of each partition that was fetched, confirmed and committed.
        self._fetched: dict[TP, int] = {}
        self._confirmed: dict[TP, int] = {}
        self._committed: dict[TP, int] = {}
        self._due = asyncio.Event()
        super().__init__(*arguments, **faust_options)

    @property
    def partitions(self) -> int:
        return len(self._confirmed) if self._settled() else 0

    @property
    def joining(self) -> bool:
        return bool(self.app.rebalancing or not self.app.rebalancing_count)

    def lag(self) -> int:
        """Records that wait in this worker's partitions."""
        try:
            return sum(max(0, (self.highwater(tp) or 0) - offset) for tp, offset in list(self._confirmed.items()))
        except AssertionError, KafkaError:  # the partition has just gone to another worker
            return 0

    def is_newest(self, message: Message) -> bool:
        """True if no further record is on its way to the agent."""
        return not self._unconfirmed or self._unconfirmed[-1] is message

    def confirm(self, messages: Iterable[Message]) -> None:
        """Call in the order of arrival, once the records are safely stored."""
        for message in messages:
            if self._unconfirmed and self._unconfirmed[0] is message:  # else it predates a rebalance, and comes again
                self._confirmed[message.tp] = self._unconfirmed.popleft().offset + 1
        self._due.set()

    async def commit(self, *_: object, **__: object) -> bool:
        offsets = {tp: offset for tp, offset in self._confirmed.items() if offset != self._committed[tp]}
        if not offsets or not self._settled():
            return False
        committed = self._committed
        try:
            await self._kafka_call("commit", offsets)
        except KafkaError as error:  # Faust's commit timer tries again
            log.info("Could not commit: %r", error)
            return False
        committed.update(offsets)
        return True

    async def leave(self) -> None:
        """Lets the other workers take the partitions over at once."""
        if self._thread._consumer:
            await self._kafka_call("stop")

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, Message]]:
        try:
            messages = await self._fetch(timeout)
        except (AssertionError, KafkaError) as error:  # aiokafka asserts that a partition is still assigned
            refused = isinstance(error, TopicAuthorizationFailedError | GroupAuthorizationFailedError)
            log.log(logging.WARNING if refused else logging.INFO, "Could not fetch: %r", error)
            self._resumed_at, messages = None, []
            await self.sleep(REFUSED_SECONDS if refused else RETRY_SECONDS)
        self._read_offset.clear()  # Faust drops records below these
        for message in messages:
            if self._settled():
                yield message.tp, message

    async def _fetch(self, timeout: float) -> list[Message]:
        if self.app.rebalancing or not self.flow_active or not self.assignment():
            await self.sleep(0.02)
            return []
        if not self._settled():
            await self._resume()
        messages = []
        records = await self._getmany(None, timeout)
        for tp, its_records in records.items() if self._settled() else ():
            await self._check_for_loss(tp, its_records[0].offset)
            self._fetched[tp] = its_records[-1].offset + 1
            messages += [self._to_message(tp, record) for record in its_records]
        self._unconfirmed += messages
        if not records and self._settled():
            await self._pass_markers()
        return messages

    def _settled(self) -> bool:
        return self._resumed_at == self._rebalance()

    def _rebalance(self) -> tuple[int, int]:
        """Changes at the start of each rebalance, and again at its end."""
        return self.app.rebalancing_count, self.app.consumer_generation_id

    async def _resume(self) -> None:
        rebalance = self._rebalance()
        offsets = {tp: offset or 0 for tp, offset in (await self.seek_to_committed()).items()}
        if untouched := [tp for tp, offset in offsets.items() if not offset]:
            await self._kafka_call("seek_to_beginning", *untouched)
        self._fetched, self._confirmed, self._committed = dict(offsets), dict(offsets), offsets
        self._unconfirmed.clear()
        self._resumed_at = rebalance

    async def _check_for_loss(self, tp: TP, offset: int) -> None:
        """A gap is harmless if transactions or compaction made it, and a loss if the broker deleted its records."""
        if offset > (expected := self._fetched[tp]):
            oldest = (await self._kafka_call("beginning_offsets", [tp]))[tp]
            if oldest > expected:
                self._on_loss(tp, range(expected, min(oldest, offset)))

    async def _pass_markers(self) -> None:
        """A transaction's marker takes an offset, but is never delivered."""
        for tp, offset in self._fetched.items():
            if self._confirmed[tp] == offset < (self.highwater(tp) or 0):
                await self._check_for_loss(tp, position := await self.position(tp))
                self._fetched[tp] = self._confirmed[tp] = position

    async def _kafka_call(self, method: str, *arguments: object) -> Any:
        return await self._thread.call_thread(getattr(self._thread._ensure_consumer(), method), *arguments)

    @Service.task  # type: ignore[untyped-decorator]
    async def _commit_promptly(self) -> None:
        """Producers wait on the committed offsets."""
        while not await self.wait_for_stopped(self._due):
            self._due.clear()
            await self.commit()

    @Service.task  # type: ignore[untyped-decorator]
    async def _report_group_errors(self) -> None:
        """After a refusal, aiokafka tries to join again only once the error has been collected."""
        told = ""
        while not self.should_stop:
            await self.sleep(1)
            try:
                if coordinator := self._thread._consumer and self._thread._consumer._coordinator:
                    await self._thread.call_thread(coordinator.check_errors)
            except KafkaError as error:
                if told != repr(error):
                    log.warning("Kafka refuses this worker: %s. Trying again.", told := repr(error))

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def ack(self, message: Message) -> bool:
        return False

    async def perform_seek(self) -> None:
        """`_resume` does this, between fetches."""

    def on_buffer_full(self, tp: TP) -> None:
        """A full buffer holds up `getmany`, which is enough."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """The monitor judges progress."""
