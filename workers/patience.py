"""Waiting out a Redis that is down or full."""

import logging
import threading
from collections.abc import Callable

from redis import RedisError

from reviewpulse.store import trouble

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.25


class Stopped(Exception):
    """The worker was told to stop while it waited."""


class Patience:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self.waiting_for = ""

    def until_done(self, call: Callable[..., object], *arguments: object) -> None:
        """The call must be safe to repeat. Says once why it waits, and once that it is over."""
        waited = False
        while True:
            try:
                call(*arguments)
                break
            except RedisError as error:
                waited, before, self.waiting_for = True, self.waiting_for, trouble(error)
                if not before:
                    log.warning("%s. Waiting: no review is lost.", self.waiting_for)
                if self._stop.wait(RETRY_SECONDS):
                    raise Stopped from None
        if waited and self.waiting_for:
            self.waiting_for = ""
            log.warning("Redis works again.")
