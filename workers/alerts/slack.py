"""A notice as a Slack message. Whatever came from outside goes in as plain text, with its mentions and links broken."""

import re
from html import escape
from typing import Any

from reviewpulse.workers.alerts.notices import Notice

SECTION = 3000  # characters; Slack refuses a message with a longer one
_LIVE = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=\w)(?=\.[^\W\d])")  # the places that make a mention or an address
_HIDDEN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # controls and direction overrides


def slack_message(notice: Notice) -> dict[str, Any]:
    phrases = ["Rising phrases: " + ", ".join(f"“{phrase}”" for phrase in notice.phrases)] if notice.phrases else []
    paragraphs = ["\n".join([*notice.details, *phrases]), *(f"“{quote}”" for quote in notice.quotes)]
    link = f"<{escape(notice.url, quote=False)}|{'Read the reviews' if notice.alert else 'Open the dashboard'}>"
    blocks = [
        {"type": "header", "text": _plain(notice.title, 150)},
        *({"type": "section", "text": _plain(paragraph, SECTION)} for paragraph in paragraphs if paragraph),
        {"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}},
    ]
    return {"text": _inert(notice.title), "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def _plain(text: str, limit: int) -> dict[str, Any]:
    text = _inert(text)
    return {"type": "plain_text", "text": text if len(text) <= limit else text[: limit - 1] + "…", "emoji": False}


def _inert(text: str) -> str:
    return escape(_LIVE.sub("\u200b", _HIDDEN.sub("", text)), quote=False)
