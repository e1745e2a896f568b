"""Connecting to Kafka, and asking how far the workers have got."""

import re
import ssl
from typing import Any, NamedTuple, Self

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec

from reviewpulse.errors import UserError
from reviewpulse.settings import Settings

# The newest protocol that the embedded broker speaks to kafka-python. Apache Kafka speaks it from 2.3 to 4.x.
PROTOCOL = (2, 3)
_SERVER = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?")


def connection(settings: Settings) -> dict[str, Any]:
    """Options that kafka-python and aiokafka both take."""
    servers = [server.strip() for server in settings.kafka.split(",")]
    if not all(map(_SERVER.fullmatch, servers)):
        raise UserError("REVIEWPULSE_KAFKA must be HOST:PORT, or several with commas between")
    options: dict[str, Any] = {
        "bootstrap_servers": servers,
        "client_id": "reviewpulse",
        "security_protocol": "SSL" if settings.kafka_tls else "PLAINTEXT",
    }
    if settings.kafka_tls:
        try:
            options["ssl_context"] = ssl.create_default_context(cafile=settings.kafka_ca_file or None)
        except OSError as error:
            raise UserError(f"cannot read REVIEWPULSE_KAFKA_CA_FILE: {error.strerror}") from None
    if settings.kafka_user:
        options["security_protocol"] = "SASL_" + options["security_protocol"]
        options["sasl_mechanism"] = settings.kafka_sasl
        options["sasl_plain_username"] = settings.kafka_user
        options["sasl_plain_password"] = settings.kafka_password
    return options


def client_options(settings: Settings, seconds: float) -> dict[str, Any]:
    """For kafka-python, which then gives up on a request after this many seconds."""
    waits = dict.fromkeys(["bootstrap_timeout_ms", "request_timeout_ms"], int(seconds * 1000))
    return connection(settings) | waits | {"api_version": PROTOCOL, "reconnect_backoff_max_ms": 1000}


def unreachable(settings: Settings, error: Exception) -> str:
    return f"Kafka at {settings.kafka} does not answer ({error}): start it, or check the REVIEWPULSE_KAFKA settings"


class Progress(NamedTuple):
    committed: int  # the first offset that the workers have not counted
    end: int

    @property
    def lag(self) -> int:
        return max(0, self.end - self.committed)


class Broker:
    """Its calls raise `kafka.errors.KafkaError` when Kafka does not answer in time."""

    def __init__(self, settings: Settings, seconds: float = 5) -> None:
        self._settings = settings
        self._admin = KafkaAdminClient(**client_options(settings, seconds))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._admin.close()

    def is_embedded(self) -> bool:
        return str(self._admin.describe_cluster()["cluster_id"]).startswith("mockCluster")

    def partitions(self) -> list[int]:
        (topic,) = self._admin.describe_topics([self._settings.topic])
        return sorted(partition["partition_index"] for partition in topic["partitions"])

    def progress(self, partitions: list[int]) -> dict[int, Progress]:
        group, named = self._settings.group, [TopicPartition(self._settings.topic, each) for each in partitions]
        committed = self._admin.list_group_offsets({group: named})[group]
        ends = self._admin.list_partition_offsets(dict.fromkeys(named, OffsetSpec.LATEST))
        offsets = dict.fromkeys(named, 0) | {each: max(0, found.offset) for each, found in committed.items()}
        return {each.partition: Progress(offsets[each], ends[each].offset) for each in named}
