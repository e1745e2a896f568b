"""Answers that all browsers share, so that ten cost little more than one."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, Concatenate

from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import View

type Question[**More, Answer] = Callable[Concatenate[Site, View, More], Answer]

MOST_ANSWERS = 128
# While reviews pour in, an answer stands for ten times as long as it took, within these limits in seconds.
SHORTEST_REST, LONGEST_REST = 0.5, 5.0
LONGEST_LIFE = 60  # a poll that finds nothing can resolve an alert, and changes no revision


_rested = ContextVar("rested", default=0)  # how many answers this thread has taken without a look at the store


@dataclass
class _Kept:
    answer: Any = None
    basis: object = None
    rests_until: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def update(self, basis: object, ask: Callable[[], Any], shortest_rest: float) -> None:
        """An answer built on a resting one may be behind, so it is asked for again even if nothing changes."""
        began, rested = time.thread_time(), _rested.get()
        self.answer = ask()
        self.basis = basis if _rested.get() == rested else None
        rest = min(max(10 * (time.thread_time() - began), shortest_rest), LONGEST_REST)
        self.rests_until = time.monotonic() + rest


def shared[**More, Answer](
    question: Question[More, Answer], shortest_rest: float = SHORTEST_REST
) -> Question[More, Answer]:
    """Asks again only once the view's apps have changed. Callers must not change the answer."""

    @wraps(question)
    def answer(site: Site, view: View, /, *more: More.args, **named: More.kwargs) -> Answer:
        kept = _kept(question, site, view, *more, *named.items())
        with kept.lock:
            if time.monotonic() < kept.rests_until:
                _rested.set(_rested.get() + 1)
            elif (basis := (revisions(site, view), time.monotonic() // LONGEST_LIFE)) != kept.basis:
                kept.update(basis, lambda: question(site, view, *more, **named), shortest_rest)
            found: Answer = kept.answer
            return found

    return answer


def unhurried[**More, Answer](question: Question[More, Answer]) -> Question[More, Answer]:
    """Shared, for what reads much and changes little with each review."""
    return shared(question, LONGEST_REST)


def revisions(site: Site, view: View) -> list[str]:
    return [site.store.counts.revision(app) for app in view.apps]


def forget_answers() -> None:
    _kept.cache_clear()


@lru_cache(MOST_ANSWERS)
def _kept(*key: object) -> _Kept:
    return _Kept()
