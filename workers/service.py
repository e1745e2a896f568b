"""The Faust app, from start to SIGTERM."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

import faust
from faust.tables import TableManager
from kafka.errors import KafkaError
from mode import CrashingSupervisor
from redis import RedisError

from reviewpulse.broker import Broker, connection, unreachable
from reviewpulse.errors import UserError
from reviewpulse.models.serving import Classifier
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.workers.agent import Agent
from reviewpulse.workers.alerts import watch_alerts
from reviewpulse.workers.consumer import ConfirmingConsumer
from reviewpulse.workers.heap import keep_heap, touch_heap
from reviewpulse.workers.monitor import Monitor
from reviewpulse.workers.patience import Patience

log = logging.getLogger(__name__)

DRAIN_SECONDS = 3  # for each of the three steps of stopping
LAST_ALERTS_SECONDS = 15

CONSUMER = {
    "max_poll_records": 500,
    "max_partition_fetch_bytes": 256 * 1024,
    "consumer_timeout_ms": 20,  # aiokafka can miss its wake-up after a seek, and sleeps this long
    "max_poll_interval_ms": 2**31 - 1,  # a worker that left its group while it waited for Redis would never rejoin
    "metadata_max_age_ms": 5000,  # Apache Kafka creates a topic a moment after it is first asked for
}
# The embedded broker sits out a fetch's whole wait even when records arrive, and a session's timeout at each rejoin.
EMBEDDED = {"fetch_max_wait_ms": 8, "session_timeout_ms": 6000, "heartbeat_interval_ms": 1000}
APACHE = {"fetch_max_wait_ms": 500, "session_timeout_ms": 15000, "heartbeat_interval_ms": 2000}


class _NoTables(TableManager):  # type: ignore[misc]
    async def sleep(self, *_: object) -> None:
        """Faust would wait a second at the start for tables to be declared."""


class _App(faust.App):  # type: ignore[misc]
    logger = logging.getLogger("faust.app")

    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        enable_kafka_producer = False

    def __init__(self, settings: Settings, options: dict[str, Any], agent: Agent) -> None:
        super().__init__(
            settings.group,
            key_serializer="raw",
            value_serializer="raw",
            web_enabled=False,
            TableManager=_NoTables,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_buffer_maxsize=16,
            stream_wait_empty=False,
            stream_recovery_delay=0,
            broker_commit_interval=1,
        )
        self._options, self._agent = options, agent
        topic = self.topic(settings.topic, allow_empty=True)
        self.agent(topic, name="count", supervisor_strategy=CrashingSupervisor)(agent.consume)

    def _new_consumer(self) -> ConfirmingConsumer:
        return ConfirmingConsumer(
            self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=self._on_partitions_revoked,
            on_partitions_assigned=self._on_partitions_assigned,
            beacon=self.beacon,
            options=self._options,
            on_loss=self._agent.report_loss,
        )

    def _create_directories(self) -> None:
        """There are no tables to keep."""


def _consumer_options(settings: Settings) -> dict[str, Any]:
    try:
        with Broker(settings, settings.kafka_patience) as broker:
            waits = EMBEDDED if broker.is_embedded() else APACHE
    except KafkaError as error:
        raise UserError(unreachable(settings, error)) from None
    return connection(settings) | CONSUMER | waits | {"group_id": settings.group}


def work(settings: Settings, models: list[str]) -> NoReturn:
    """Runs until SIGTERM or SIGINT, and ends the process."""
    keep_heap()
    classifier, store, stop = Classifier(models), Store(settings.redis, keep_counts=False), threading.Event()
    classifier.classify(["warm up", "تجربة"], [0, 0])
    patience = Patience(stop)
    patience.until_done(store.check_format)
    with suppress(RedisError):
        for risk in store.risks():
            log.warning("%s", risk)
    options = _consumer_options(settings)
    monitor = Monitor(store, settings, models, classifier.model_name(""))
    if settings.metrics_port:
        monitor.serve(settings.metrics_address, settings.metrics_port)
    alerter = threading.Thread(target=watch_alerts, args=(store, settings, stop), daemon=True)
    alerter.start()
    sys.setswitchinterval(0.001)  # the threads that talk to Kafka and Redis need the interpreter often and briefly
    gc.freeze()
    touch_heap()
    loop = asyncio.new_event_loop()  # asyncio.run would wait on Faust's tasks, which can hang without a broker
    agent, told = Agent(classifier, store, patience, monitor), False
    try:
        told = loop.run_until_complete(_serve(settings, options, agent, monitor, stop))
        alerter.join(LAST_ALERTS_SECONDS)
    except Exception:
        log.exception("The worker crashed.")
    os._exit(0 if told else 1)  # Faust's threads would keep the process alive


async def _serve(
    settings: Settings, options: dict[str, Any], agent: Agent, monitor: Monitor, stop: threading.Event
) -> bool:
    app = _App(settings, options, agent)
    told = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, told.set)
    app.finalize()
    watcher = threading.Thread(target=monitor.watch, args=(app.consumer, stop), daemon=True)
    watcher.start()
    running = asyncio.create_task(_run(app))
    await asyncio.wait([running, asyncio.create_task(told.wait())], return_when=asyncio.FIRST_COMPLETED)
    if not told.is_set():
        log.error("The worker crashed.", exc_info=running.exception() or app.crash_reason)
    stop.set()
    app.consumer.stop_flow()
    for step in (agent.drain, app.consumer.commit, app.consumer.leave):
        await asyncio.wait([asyncio.create_task(step())], timeout=DRAIN_SECONDS)  # each may hang or fail
    watcher.join(0.5)
    return told.is_set()


async def _run(app: _App) -> None:
    await app.start()
    await app.wait_until_stopped()
