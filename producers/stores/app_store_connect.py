"""The App Store Connect API: every review of one's own app, from all countries."""

import time
from collections.abc import Iterator
from functools import cache, partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jwt
from msgspec import Struct

from reviewpulse.errors import UserError
from reviewpulse.producers.stores.apple_feed import CONNECT, FEED
from reviewpulse.producers.stores.client import Client, Quota
from reviewpulse.producers.stores.source import Address, AppleId, Page, Source
from reviewpulse.review import App

TOKEN_SECONDS = 600  # Apple refuses over 20 minutes; half leaves room for a wrong clock either way
_QUERY = {"limit": "200", "sort": "-createdDate", "fields[customerReviews]": "rating,title,body,createdDate"}
_ADVICE = {
    401: "check key_id, issuer_id, the key and this machine's clock",
    403: "the key's role may not read this app's reviews, or an agreement is unsigned",
    404: "check the app's id",
    429: "the key's hourly quota is spent",
}


class AppStoreConnect(Struct, forbid_unknown_fields=True, frozen=True):
    id: AppleId
    key_file: str
    key_id: str
    issuer_id: str = ""  # an individual key has none
    name: App | None = None
    address: Address = "https://api.appstoreconnect.apple.com"

    def source(self, pem: bytes) -> Source:
        try:
            key = jwt.Key.load(pem, "ES256")
            self._token(key)
        except ValueError, TypeError, jwt.PyJWTError:
            raise UserError("key_file is not an App Store Connect private key (.p8)") from None
        pages = partial(self._pages, Client(_quota_of(self.key_id), _ADVICE, lambda _: self._token(key)))
        return Source(self.name or f"App Store {self.id}", CONNECT, str(self.id), pages, dates_edits=False, twin=FEED)

    def _token(self, key: jwt.Key) -> str:
        """Signed for each request, so that none can expire."""
        now = int(time.time())
        holder = {"iss": self.issuer_id} if self.issuer_id else {"sub": "user"}
        claims = {**holder, "iat": now, "exp": now + TOKEN_SECONDS, "aud": "appstoreconnect-v1"}
        return jwt.encode(claims, key, "ES256", {"kid": self.key_id})

    def _pages(self, client: Client) -> Iterator[Page]:
        for answer in client.pages(f"{self.address}/v1/apps/{self.id}/customerReviews", _QUERY, "cursor", _next_cursor):
            yield answer["data"]


def _next_cursor(answer: dict[str, Any]) -> str | None:
    """Only the cursor is taken from the link, so that a token goes nowhere but to the configured address."""
    link = answer.get("links", {}).get("next")
    return dict(parse_qsl(urlsplit(link).query))["cursor"] if link else None


@cache
def _quota_of(key_id: str) -> Quota:
    return Quota(3000)  # of about 3,500, which the key's other users share
