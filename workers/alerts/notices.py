"""What a message says. A notice is also the generic webhook's JSON body."""

import time
import uuid
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from xxhash import xxh3_64_hexdigest

from reviewpulse.review import iso
from reviewpulse.settings import Settings
from reviewpulse.store.sources import SourceState
from reviewpulse.trends.alert import Alert
from reviewpulse.workers.alerts.changes import Change
from reviewpulse.workers.alerts.excerpts import Excerpts

LONGEST_QUOTE = 300
_PREFIXES = {"opened": "", "updated": "Still growing. ", "resolved": "Resolved. "}


class Notice(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # the same in every message about one incident
    sequence: int = 1  # which of them this is; with `id`, it tells a repeated delivery
    event: str
    created: str = msgspec.field(default_factory=lambda: iso(time.time()))
    app: str | None = None
    title: str
    details: list[str]
    url: str
    phrases: list[str] = []
    quotes: list[str] = []
    alert: dict[str, Any] | None = None


def alert_notice(app: str, change: Change, excerpts: Excerpts, settings: Settings) -> Notice:
    event, alert, told = change
    if alert:
        title, details = f"{app}: {_PREFIXES[event]}{alert.headline}", _details(alert)
        url = f"{_dashboard(settings)}/reviews?{urlencode(alert.query(), quote_via=quote)}"
    else:
        title, url = f"{app}: Alert withdrawn", _dashboard(settings)
        details = [f"With later reviews and corrections, the hour before {_clock(told.raised)} is no longer a surge."]
    return Notice(
        id=told.id,
        sequence=told.messages,
        event=event,
        app=app,
        title=title,
        details=details,
        url=url,
        phrases=[_shortened(phrase) for phrase in excerpts.phrases],
        quotes=[_shortened(text) for text in excerpts.quotes],
        alert=alert.summary() | {"id": told.id} if alert else None,
    )


def failing_notice(source: SourceState, since: int, settings: Settings) -> Notice:
    return Notice(
        id=xxh3_64_hexdigest(f"{source.app}\n{source.name}\n{since}".encode()),
        event="source_failing",
        app=source.app,
        title=f"{source.app}: No reviews from {source.name}",
        details=[f"It has failed since {_clock(since)}: {source.reason}", "Until it answers, a surge can go unseen."],
        url=_dashboard(settings),
    )


def recovered_notice(app: str, name: str, id: str, settings: Settings) -> Notice:
    title = f"{app}: {name} answers again"
    return Notice(
        id=id, sequence=2, event="source_recovered", app=app, title=title, details=[], url=_dashboard(settings)
    )


def trial_notice(settings: Settings) -> Notice:
    title, details = "A test message from reviewpulse", ["Alerts will arrive here. Nothing is wrong."]
    return Notice(id=uuid.uuid4().hex[:16], event="test", title=title, details=details, url=_dashboard(settings))


def _details(alert: Alert) -> list[str]:
    span = f"From {_clock(alert.since)} to {_clock(alert.until)}" if alert.resolved else f"Since {_clock(alert.since)}"
    suspect = [f"Version {alert.version} has more than its share of the complaints."] if alert.version else []
    return [f"{span}: {alert.size}.", *suspect]


def _dashboard(settings: Settings) -> str:
    return settings.dashboard_url.rstrip("/") or f"http://127.0.0.1:{settings.dashboard_port}"


def _clock(second: int) -> str:
    return time.strftime("%d %b %Y %H:%M UTC", time.gmtime(second))


def _shortened(text: str) -> str:
    line = " / ".join(" ".join(part.split()) for part in text.splitlines() if part.strip())  # a title is a line
    return line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 1] + "…"
