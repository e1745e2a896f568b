"""Every Redis key. docs/storage.md describes what each one holds."""

from xxhash import xxh3_64_hexdigest

FORMAT = "rp:format"
APPS = "rp:apps"
REJECTED = "rp:rejected"
WORKERS = "rp:workers"
SOURCES = "rp:sources"
SENSITIVITY = "rp:sensitivity"
SOURCES_TOLD = "rp:sources-told"
DELIVERY_LOCK = "rp:delivery-lock"


def outbox(channel: str) -> str:
    return f"rp:outbox:{channel}"


def refusal(channel: str) -> str:
    return f"rp:refusal:{channel}"


def pause(channel: str) -> str:
    return f"rp:pause:{channel}"


class AppKeys:
    """One app's keys. They share a hash tag, and hold a hash of its name, so that no name can reach other keys."""

    def __init__(self, app: str) -> None:
        self.prefix = prefix = f"rp:{{{xxh3_64_hexdigest(app.encode())}}}:"
        self.state = prefix + "state"
        self.changes = prefix + "changes"
        self.reviews = prefix + "reviews"
        self.times = prefix + "times"
        self.totals = prefix + "totals"
        self.corrected = prefix + "corrected"
        self.alerts = prefix + "alerts"

    @property
    def fixed(self) -> list[str]:
        """In the order that the scripts expect. The buckets of counts are listed in `changes`."""
        return [self.state, self.changes, self.reviews, self.times, self.totals, self.corrected, self.alerts]
