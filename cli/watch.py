"""reviewpulse watch"""

import signal
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import lru_cache

from reviewpulse.cli.source_options import add_sources, read_sources
from reviewpulse.cli.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser)


def main(arguments: Namespace) -> None:
    from reviewpulse.infra.stack import located
    from reviewpulse.producers.sender import Sender
    from reviewpulse.producers.stores.poller import Services
    from reviewpulse.producers.stores.watcher import Watcher
    from reviewpulse.settings import Settings
    from reviewpulse.store import Store, explained

    sources, interval = read_sources(arguments)
    settings, store_at = Settings.from_environment(), lru_cache(1)(Store)
    services = Services(
        store=lambda: store_at(located(settings, "kafka", "redis").redis),
        sender=lambda waiting: Sender(located(settings, "kafka", "redis"), waiting),
    )
    with explained():
        services.store().check_format()
        watcher = Watcher(sources, services, say)
    for source in sources:
        say(f"Watching {source.name} as {source.app!r}, every {interval} s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        watcher.run(interval)
