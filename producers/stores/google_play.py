"""The Google Play Developer API: one's own app's reviews with text, written or edited in the last week."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from google.auth.exceptions import RefreshError, TransportError
from google.auth.transport.requests import Request
from google.oauth2.service_account import Credentials
from msgspec import Meta, Struct

from reviewpulse.errors import UserError
from reviewpulse.producers.stores.client import Client, Quota
from reviewpulse.producers.stores.source import Address, Page, Source, SourceError
from reviewpulse.review import DAY, MAX_APP, App

_SCOPE = "https://www.googleapis.com/auth/androidpublisher"
_PER_HOUR = 190  # of 200 for each app; the rest is for retries
_PERMISSION = "give the service account the permission 'Reply to reviews' for this app in the Play Console"
_ADVICE = {
    401: _PERMISSION,
    403: f"enable the Google Play Android Developer API and {_PERMISSION}; or the quota is spent",
    404: "check the package name",
    429: "the app's hourly quota is spent",
}


class GooglePlay(Struct, forbid_unknown_fields=True, frozen=True):
    package: Annotated[str, Meta(pattern=r"\A\w+(\.\w+)+\Z", max_length=MAX_APP)]
    key_file: str
    name: App | None = None  # by default the package, as in the Play Console's exports
    address: Address = "https://androidpublisher.googleapis.com"

    def source(self, key: bytes) -> Source:
        try:
            account = Credentials.from_service_account_info(json.loads(key), scopes=[_SCOPE])  # type: ignore[no-untyped-call]
        except ValueError, TypeError, AttributeError:
            raise UserError("key_file is not a Google service account's JSON key") from None
        pages = partial(self._pages, Client(Quota(_PER_HOUR), _ADVICE, partial(_token, account)))
        return Source(self.name or self.package, "Google Play", self.package, pages, "reviewId", offers_seconds=7 * DAY)

    def _pages(self, client: Client) -> Iterator[Page]:
        url = f"{self.address}/androidpublisher/v3/applications/{self.package}/reviews"
        for answer in client.pages(url, {"maxResults": "100"}, "token", _next_token):
            yield [_record(review) for review in answer.get("reviews", [])]


def _token(account: Any, renew: bool) -> str:
    try:
        if renew or not account.valid:
            account.refresh(Request())
    except RefreshError:
        raise SourceError("Google gave no token: check the service account's key and this machine's clock") from None
    except TransportError:
        raise SourceError("Google's token service cannot be reached") from None
    return str(account.token)


def _next_token(answer: dict[str, Any]) -> Any:
    return answer.get("tokenPagination", {}).get("nextPageToken")


def _record(review: dict[str, Any]) -> dict[str, Any]:
    """The user's comment without the developer's reply. A tab stands between a title and its body."""
    comment: dict[str, Any] = next((it["userComment"] for it in review.get("comments", []) if "userComment" in it), {})
    title, _, body = comment.get("text", "").partition("\t")
    return comment | {"reviewId": review.get("reviewId"), "title": title, "text": body}
