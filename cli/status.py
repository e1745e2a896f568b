"""reviewpulse status"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from kafka.errors import KafkaError
from msgspec import to_builtins

from reviewpulse.broker import Broker, unreachable
from reviewpulse.cli.terminal import printable
from reviewpulse.infra.stack import located, opened_store
from reviewpulse.review import iso
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.deliveries import DeliveryLog
from reviewpulse.store.summary import summarise

KAFKA_SECONDS = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(arguments: Namespace) -> None:
    settings = located(Settings.from_environment())
    with opened_store(settings) as store:
        status = summarise(store, settings) | _services(store, settings)
    print(json.dumps(status) if arguments.json else printable("\n".join(_lines(status))))


def _services(store: Store, settings: Settings) -> dict[str, Any]:
    workers, problems, lag = store.health.workers() if settings.redis else [], store.risks(), None
    kafka = "not set" if settings.redis else "stopped"
    if settings.kafka:
        try:
            with Broker(settings, KAFKA_SECONDS) as broker:
                kafka, lag = "up", sum(each.lag for each in broker.progress(broker.partitions()).values())
        except KafkaError as error:
            kafka = "down"
            problems.append(unreachable(settings, error))
    if not workers:
        start = "reviewpulse worker" if settings.redis else "reviewpulse run"
        problems.append(f"No worker is running, so nothing new is counted: start `{start}`")
    elif not any(each.partitions for each in workers):
        problems.append(
            f"No worker has a partition yet. If that lasts, check their logs and the topic {settings.topic}"
        )
    problems += [f"Worker {each.name} has work and makes no progress: see its log" for each in workers if each.stalled]
    if (memory := store.redis.info("memory")).get("maxmemory", 0) and memory["used_memory"] > 0.9 * memory["maxmemory"]:
        problems.append("Redis is full or nearly so: raise its maxmemory, or free some with `reviewpulse remove APP`")
    problems += DeliveryLog(store.redis).problems()
    sources = store.sources.watched()
    problems += [
        f"{each.name} ({each.app}) has failed since {iso(each.failing_since)}: {each.reason}"
        for each in sources
        if each.failing_since
    ]
    return {
        "services": {"kafka": kafka, "redis": "up" if settings.redis else "stopped"},
        "lag": lag,
        "workers": to_builtins(workers),
        "sources": [
            {"name": each.name, "app": each.app, "polled": iso(each.polled) if each.polled else None}
            for each in sources
        ],
        "problems": problems,
    }


def _lines(status: dict[str, Any]) -> Iterator[str]:
    workers, lag = status["workers"], status["lag"]
    yield f"Kafka      {status['services']['kafka']}" + ("" if lag is None else f", {lag:,} records waiting")
    yield f"Redis      {status['services']['redis']}"
    yield f"Workers    {len(workers)}" + (
        f", {sum(w['rate'] for w in workers):,.0f} reviews a second" if workers else ""
    )
    for source in status["sources"]:
        yield f"Watching   {source['name']} ({source['app']}), last polled {source['polled'] or 'never'}"
    yield f"\nReviews    {status['total']:,}"
    for key in ("apps", "sentiment", "issues", "languages") if status["total"] else ():
        yield f"{key.title():<11}" + ", ".join(f"{name} {count:,}" for name, count in status[key].items())
    if status["rejected_total"]:
        yield f"Rejected   {status['rejected_total']:,}: `reviewpulse rejected` lists them"
    open_alerts = [alert for alert in status["alerts"] if not alert["resolved"]]
    yield f"\nAlerts     {len(open_alerts)} open, {len(status['alerts']) - len(open_alerts)} resolved"
    for alert in open_alerts:
        yield f"  {alert['app']}, raised {alert['raised']}: {alert['headline']}"
    for problem in status["problems"]:
        yield f"\n! {problem}."
