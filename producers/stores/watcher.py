"""Polls each source in a thread of its own, so that a slow or failing one holds up no other."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event, Thread

from msgspec.structs import replace
from redis import RedisError

from reviewpulse.errors import UserError
from reviewpulse.producers.stores.poller import Poller, Services
from reviewpulse.producers.stores.source import Source, SourceError
from reviewpulse.review import HOUR
from reviewpulse.store.sources import REPORT_SECONDS

LONGEST_BACKOFF = HOUR // 2

log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, sources: Sequence[Source], services: Services, say: Callable[[str], None]) -> None:
        self._pollers = [Poller(source, services) for source in sources]
        self._services, self._say = services, say
        self._polled = Event()

    def run(self, interval: float) -> None:
        """Until interrupted. Only this thread saves the sources' states, so none is overwritten by an older one."""
        for poller in self._pollers:
            Thread(target=self._keep_polling, args=(poller, interval), daemon=True).start()
        try:
            while True:
                self._report(stopped=False)
                self._polled.wait(REPORT_SECONDS)
                self._polled.clear()
        except KeyboardInterrupt:
            self._report(stopped=True)
            raise

    def _keep_polling(self, poller: Poller, interval: float) -> None:
        pause = interval
        while True:
            succeeded = self._poll(poller)
            self._polled.set()
            time.sleep(interval if succeeded else pause)
            pause = interval if succeeded else max(interval, min(2 * pause, LONGEST_BACKOFF))

    def _poll(self, poller: Poller) -> bool:
        before = poller.state
        try:
            news = poller.poll()
        except Exception as error:  # whatever one store answers, the others go on
            reason = _reason(error)
            poller.state = replace(before, failing_since=before.failing_since or int(time.time()), reason=reason)
            log.warning("%s: %s", before.name, reason)
            return False
        if news or before.failing_since or not before.polled:
            found = f"{news:,} new or edited" if poller.state.cursor else "no reviews yet; is the listing right?"
            self._say(f"{before.app}, from {before.name}: {found}")
        return True

    def _report(self, stopped: bool) -> None:
        with suppress(RedisError, UserError):  # the polls fail too, and say so
            store = self._services.store()
            for poller in self._pollers:
                store.sources.save(replace(poller.state, heard=int(time.time()), stopped=stopped))


def _reason(error: Exception) -> str:
    """Other libraries' messages could quote a request, and with it a token."""
    if isinstance(error, SourceError | UserError):
        return str(error)
    if isinstance(error, RedisError):
        return "Redis does not answer"
    return f"the store's answer was not understood ({type(error).__name__})"
