"""Posting notices to Slack and the webhook. Their addresses are secrets, so no error or log line holds one."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus

import msgspec
from prometheus_client import Counter

from reviewpulse.review import DAY
from reviewpulse.settings import Settings
from reviewpulse.store.deliveries import ChannelName, Outbox
from reviewpulse.workers.alerts.notices import Notice
from reviewpulse.workers.alerts.slack import slack_message

FRESH = 2 * DAY  # an older change is history: it is not sent, nor tried any longer
TIMEOUT_SECONDS = 10
PACE_SECONDS = 1  # Slack takes one message a second
LONGEST_PAUSE = 300
_NEVER_ACCEPTED = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)

MESSAGES = Counter("reviewpulse_alert_messages", "Tries to send a message", ["channel", "outcome"])

log = logging.getLogger(__name__)
logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # it logs the paths that it requests


@dataclass
class Refusal(Exception):
    reason: str
    final: bool = False  # the fault is in this message, so trying again would only hold up the next
    retry_after: int = 0


@dataclass(frozen=True)
class Channel:
    name: ChannelName
    url: str = field(repr=False)
    body: Callable[[Notice], object]

    def post(self, notice: Notice) -> None:
        import requests  # a worker that never sends does without its memory

        data = msgspec.json.encode(self.body(notice))
        headers = {"Content-Type": "application/json", "Idempotency-Key": f"{notice.id}-{notice.sequence}"}
        try:  # a redirect would turn the POST into a GET, and lose the message
            reply = requests.post(
                self.url, data, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
            )
        except (OSError, ValueError) as error:
            raise Refusal(f"the {self.name} address cannot be reached ({type(error).__name__})") from None
        reply.close()
        if not 200 <= reply.status_code < 300:
            wait = reply.headers.get("Retry-After", "")
            reason = f"the {self.name} address answered with HTTP {reply.status_code}"
            raise Refusal(reason, reply.status_code in _NEVER_ACCEPTED, int(wait) if wait.isdecimal() else 0)

    def send_next(self, outbox: Outbox) -> None:
        """After a failure the channel pauses for half the message's age, so the waits grow, across restarts too."""
        message = outbox.claim()
        if message is None:
            return
        notice = msgspec.json.decode(message, type=Notice)
        age = time.time() - datetime.fromisoformat(notice.created).timestamp()
        try:
            if age > FRESH:
                raise Refusal(f"the {self.name} address did not take it in two days", final=True)
            self.post(notice)
            MESSAGES.labels(self.name, "sent").inc()
        except Refusal as refusal:
            MESSAGES.labels(self.name, "dropped" if refusal.final else "failed").inc()
            if not refusal.final:
                pause = min(max(PACE_SECONDS, age / 2, refusal.retry_after), LONGEST_PAUSE)
                log.warning("alert %s will be tried again in %.0f s: %s", notice.id, pause, refusal.reason)
                outbox.retry(refusal.reason, pause)
                return
            log.error("alert %s was not delivered: %s", notice.id, refusal.reason)
        outbox.done(message, PACE_SECONDS)


def channels_of(settings: Settings) -> list[Channel]:
    known = (
        Channel("Slack", settings.slack_webhook, slack_message),
        Channel("webhook", settings.webhook, msgspec.to_builtins),
    )
    return [channel for channel in known if channel.url]
