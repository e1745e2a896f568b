"""Finding the services that a command needs, and starting local ones."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from reviewpulse.errors import UserError
from reviewpulse.infra.children import Children
from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.home import Home
from reviewpulse.infra.local_redis import start_redis
from reviewpulse.settings import Settings, variable
from reviewpulse.store import Store, explained

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stack:
    settings: Settings
    children: Children

    def start(self, command: str, *arguments: str) -> None:
        """Runs a reviewpulse command as a service. Addresses go by environment, which other users cannot read."""
        addresses = {variable("kafka"): self.settings.kafka, variable("redis"): self.settings.redis}
        program = [sys.executable, "-P", "-m", "reviewpulse.cli", command, *arguments]
        self.children.start(command, program, os.environ | addresses)


@contextmanager
def local_stack(settings: Settings) -> Iterator[Stack]:
    """Starts a broker and a Redis, unless the settings name outside ones."""
    home = Home(settings.home_folder)
    with home.claim(), ExitStack() as exits:
        kafka = settings.kafka or exits.enter_context(embedded_broker(settings.topic))
        children = exits.enter_context(Children())
        redis = settings.redis or _when_free(lambda: _start_redis_if_free(home, children))
        home.publish({"kafka": kafka, "redis": redis})
        yield Stack(replace(settings, kafka=kafka, redis=redis), children)


def located(settings: Settings, *needed: str) -> Settings:
    """Fills `kafka` and `redis` in from the running local stack, and insists on the needed ones."""
    if not all(getattr(settings, name) for name in needed or ("kafka", "redis")) and settings.home_folder.exists():
        local = Home(settings.home_folder).addresses()
        settings = replace(settings, **{name: getattr(settings, name) or value for name, value in local.items()})
    if missing := [variable(name) for name in needed if not getattr(settings, name)]:
        raise UserError(f"no stack is running: start one with `reviewpulse run`, or set {' and '.join(missing)}")
    return settings


@contextmanager
def opened_store(settings: Settings) -> Iterator[Store]:
    """The running stack's store. With none up, Redis is started on the home's data for as long as it is needed."""
    with ExitStack() as exits:
        url = settings.redis or located(settings).redis
        if not url:
            home, children = Home(settings.home_folder), exits.enter_context(Children())
            url = _when_free(lambda: _start_redis_if_free(home, children) or located(settings).redis)
        store = Store(url)
        exits.enter_context(store.redis)
        with explained():
            store.check_format()
            yield store


def _when_free(redis_url: Callable[[], str]) -> str:
    tries = count()
    while not (url := redis_url()):
        if next(tries) == 40:
            log.warning("Waiting for another reviewpulse command to finish with this home's data.")
        time.sleep(0.05)
    return url


def _start_redis_if_free(home: Home, children: Children) -> str:
    lock = home.data_lock()
    return start_redis(children, home.private, lock) if lock else ""
