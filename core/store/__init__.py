"""The Redis store. Its calls raise `redis.RedisError` while Redis is down or full."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import AuthenticationError, BusyLoadingError, OutOfMemoryError, Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewpulse.errors import UserError
from reviewpulse.store import keys
from reviewpulse.store.counts import CountReader
from reviewpulse.store.health import Health
from reviewpulse.store.reviews import ReviewReader
from reviewpulse.store.sources import Sources
from reviewpulse.store.writer import Writer

FORMAT = 1
DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


class Store:
    """Connects on first use. Safe to share between threads. `keep_counts` spends memory to read counts faster."""

    def __init__(self, url: str, keep_counts: bool = True) -> None:
        try:
            self.redis = Redis.from_url(
                url, protocol=2, socket_connect_timeout=3, socket_timeout=30, retry=Retry(NoBackoff(), 1)
            )
            pool = self.redis.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # checks the URL's options without connecting
        except TypeError, ValueError:
            raise UserError(
                "REVIEWPULSE_REDIS must be a URL such as redis://:password@host:6379/0, or rediss://... for TLS, "
                "with any special characters of the password percent-encoded"
            ) from None
        self.url = url
        self.write = Writer(self.redis)
        self.reviews = ReviewReader(self.redis)
        self.counts = CountReader(self.redis, keep_counts)
        self.health = Health(self.redis)
        self.sources = Sources(self.redis)

    def check_format(self) -> None:
        """Marks a new store with its format, and refuses one that a later release wrote."""
        found = self.redis.get(keys.FORMAT)
        if found is None:
            self.redis.set(keys.FORMAT, FORMAT, nx=True)
        elif int(found) > FORMAT:
            raise UserError(f"the store has format {int(found)}, and this release reads {FORMAT}: upgrade reviewpulse")

    def apps(self) -> list[str]:
        """The app whose replay started last comes first."""
        found = self.redis.zrange(keys.APPS, 0, -1, withscores=True)
        return [app.decode() for app, _ in sorted(found, key=lambda pair: (-pair[1], pair[0]))]

    def require_app(self, app: str) -> str:
        if app not in (apps := self.apps()):
            raise UserError(f'no app is called "{app}". The store has: {", ".join(apps) or "none"}')
        return app

    def risks(self) -> list[str]:
        """The settings under which this Redis could lose reviews that it has confirmed."""
        info = self.redis.info()
        found = {"appendonly": "yes" if info.get("aof_enabled") else "no"}
        found["maxmemory-policy"] = info.get("maxmemory_policy", "unknown")
        with suppress(ResponseError):  # managed services hide CONFIG
            found |= self.redis.config_get("appendfsync")
        return [
            f"Redis has {name} {found.get(name, 'unknown')}, so it can lose counted reviews: set it to {safe}"
            for name, safe in DURABLE.items()
            if found.get(name) != safe
        ]


def trouble(error: RedisError) -> str:
    """What is wrong with Redis and what to do, in words that hold no password."""
    match error:
        case AuthenticationError():
            return "Redis refuses the user or password in REVIEWPULSE_REDIS"
        case BusyLoadingError():
            return "Redis is still loading its data"
        case OutOfMemoryError():
            return "Redis is full: raise its maxmemory, or free some with `reviewpulse remove APP`"
        case ResponseError():
            return f"Redis refuses the command ({error})"
    return f"Redis does not answer ({str(error).rstrip('.')}): start it, or check REVIEWPULSE_REDIS"


@contextmanager
def explained() -> Iterator[None]:
    """For commands, which stop rather than wait."""
    try:
        yield
    except RedisError as error:
        raise UserError(trouble(error)) from None
