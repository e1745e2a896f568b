"""The watched app stores: how far each source has been read, and whether it answers."""

import time

import msgspec
from msgspec.structs import replace
from redis import Redis

from reviewpulse.store import keys

REPORT_SECONDS = 30
SILENT_SECONDS = 300


class SourceState(msgspec.Struct, frozen=True, kw_only=True):
    name: str  # such as "App Store feed 324684580 (us)"
    app: str
    kind: str
    cursor: int = 0  # the newest review's time at the last poll that was counted to its end
    polled: int = 0  # when that poll began; 0 before the first
    heard: int = 0  # when `watch` last reported
    failing_since: int | None = None
    reason: str = ""  # why it fails, free of secrets
    stopped: bool = False  # `watch` was ended on purpose


class Sources:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def save(self, state: SourceState) -> None:
        self._redis.hset(keys.SOURCES, msgspec.json.encode([state.app, state.name]), msgspec.json.encode(state))

    def of_app(self, app: str) -> list[SourceState]:
        """Stopped sources too."""
        return [state for state in self._all() if state.app == app]

    def watched(self) -> list[SourceState]:
        """A source whose `watch` died without a word counts as failing."""
        late = time.time() - SILENT_SECONDS
        return [
            replace(state, failing_since=state.failing_since or state.heard, reason="`watch` is not running")
            if state.heard < late
            else state
            for state in self._all()
            if not state.stopped
        ]

    def failing(self) -> list[SourceState]:
        return [state for state in self.watched() if state.failing_since]

    def last_polls(self) -> dict[str, int]:
        """From each app that was ever watched to its last successful poll, which is how far its time has advanced."""
        return {state.app: state.polled for state in sorted(self._all(), key=lambda it: it.polled) if state.polled}

    def forget(self, app: str) -> None:
        for state in self.of_app(app):
            self._redis.hdel(keys.SOURCES, msgspec.json.encode([app, state.name]))

    def _all(self) -> list[SourceState]:
        states = (msgspec.json.decode(state, type=SourceState) for state in self._redis.hvals(keys.SOURCES))
        return sorted(states, key=lambda state: (state.app, state.name))
