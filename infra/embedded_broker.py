"""librdkafka's in-process broker. It speaks Kafka's protocol on loopback, and keeps its records in memory."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def embedded_broker(topic: str) -> Iterator[str]:
    """Gives its address. It has no CreateTopics call: asking about a topic creates it, with four partitions."""
    from confluent_kafka import Producer

    cluster = Producer({"test.mock.num.brokers": 1, "log_level": 3})
    (node,) = cluster.list_topics(topic).brokers.values()
    try:
        yield f"{node.host}:{node.port}"
    finally:
        cluster.close()
