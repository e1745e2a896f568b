"""What has been told of each incident, and the messages that wait for each channel."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, get_args

import msgspec
from redis import Redis
from redis.exceptions import LockError

from reviewpulse.store import keys
from reviewpulse.store.keys import AppKeys

ChannelName = Literal["Slack", "webhook"]

LEASE_SECONDS = 40  # a worker that dies while it writes or sends a message holds the others up this long
REFUSAL_SECONDS = 900  # longer than any wait between two tries


class Told(msgspec.Struct, frozen=True, kw_only=True):
    """The last message about one incident. `id` stays as first sent, however the alert shifts."""

    id: str
    messages: int
    sent: int  # wall clock
    open: bool
    raised: int
    until: int
    count: int


class DeliveryLog:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Whether this worker, and no other, may now decide what to tell."""
        lock = self._redis.lock(keys.DELIVERY_LOCK, timeout=LEASE_SECONDS)
        try:
            yield lock.acquire(blocking=False)
        finally:
            with suppress(LockError):
                lock.release()

    def told(self, app: str, born: str) -> list[Told]:
        """`born` tells one pass of a simulation from the next."""
        return msgspec.json.decode(self._redis.hget(AppKeys(app).alerts, f"told:{born}") or "[]", type=list[Told])

    def note_told(self, app: str, born: str, told: Told) -> None:
        others = [other for other in self.told(app, born) if other.id != told.id]
        self._redis.hset(AppKeys(app).alerts, f"told:{born}", msgspec.json.encode([*others, told]))

    def failing_sources(self) -> dict[tuple[str, str], str]:
        """From the app and name of each source that was reported as failing to that report's id."""
        found = self._redis.hgetall(keys.SOURCES_TOLD)
        return {msgspec.json.decode(source, type=tuple[str, str]): id.decode() for source, id in found.items()}

    def note_failing(self, source: tuple[str, str], id: str) -> None:
        self._redis.hset(keys.SOURCES_TOLD, msgspec.json.encode(source), id)

    def note_recovered(self, source: tuple[str, str]) -> None:
        self._redis.hdel(keys.SOURCES_TOLD, msgspec.json.encode(source))

    def problems(self) -> list[str]:
        """For `status`: each channel that does not take its messages."""
        return [problem for name in get_args(ChannelName) if (problem := Outbox(self._redis, name).problem())]


class Outbox:
    """One channel's messages, oldest first. A message leaves only once it has been answered."""

    def __init__(self, redis: Redis, channel: ChannelName) -> None:
        self._redis = redis
        self._messages, self._pause, self._refusal = keys.outbox(channel), keys.pause(channel), keys.refusal(channel)

    def __len__(self) -> int:
        return int(self._redis.llen(self._messages))

    def add(self, message: bytes) -> None:
        self._redis.rpush(self._messages, message)

    def claim(self) -> bytes | None:
        """The next message, unless the channel is pausing or another worker is sending. Then call `done` or `retry`."""
        if not self or not self._redis.set(self._pause, "", nx=True, ex=LEASE_SECONDS):
            return None
        message: bytes | None = self._redis.lindex(self._messages, 0)
        if message is None:
            self._redis.delete(self._pause)
        return message

    def done(self, message: bytes, pause: float) -> None:
        self._redis.lrem(self._messages, 1, message)
        self._redis.delete(self._refusal)
        self._redis.pexpire(self._pause, round(1000 * pause))

    def retry(self, reason: str, pause: float) -> None:
        self._redis.set(self._refusal, reason, ex=REFUSAL_SECONDS)
        self._redis.pexpire(self._pause, round(1000 * pause))

    def problem(self) -> str | None:
        reason = self._redis.get(self._refusal)
        return reason and f"{reason.decode()}; messages waiting: {len(self)}. Try `reviewpulse test-alert`"
