"""Apple's public feed of an app's reviews: no key, one country at a time, the newest 500."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct

from reviewpulse.producers.stores.client import Client, Quota
from reviewpulse.producers.stores.source import Address, AppleId, Page, Source
from reviewpulse.review import App

FEED, CONNECT = "App Store feed", "App Store Connect"
PAGES, PAGE_SIZE = 10, 50
_QUOTA = Quota(1200)  # our own restraint, over all feeds: Apple states no quota
_ADVICE = {400: "check the id and the country", 404: "check the id and the country", 403: "Apple limits this address"}

Country = Annotated[str, Meta(pattern=r"\A[A-Za-z]{2}\Z")]


class AppleFeed(Struct, forbid_unknown_fields=True, frozen=True):
    id: AppleId
    name: App | None = None
    countries: Annotated[tuple[Country, ...], Meta(min_length=1)] = ("us",)
    address: Address = "https://itunes.apple.com"

    def sources(self) -> list[Source]:
        return [
            Source(
                self.name or f"App Store {self.id}",
                FEED,
                f"{self.id} ({country})",
                partial(self._pages, Client(_QUOTA, _ADVICE), country),
                offers_reviews=PAGES * PAGE_SIZE,
                twin=CONNECT,
            )
            for country in dict.fromkeys(map(str.lower, self.countries))
        ]

    def _pages(self, client: Client, country: str) -> Iterator[Page]:
        """A page can come back empty by mistake, so the end is where the link to the last page says."""
        last = 1
        for page in range(1, PAGES + 1):
            path = f"/{country}/rss/customerreviews/page={page}/id={self.id}/sortby=mostrecent/json"
            feed = client.get(self.address + path)["feed"]
            entries = [entry for entry in _listed(feed.get("entry")) if "im:rating" in entry]  # not the app's own
            yield entries
            last = max(last, _last_page(feed) or page + (len(entries) >= PAGE_SIZE))
            if page >= last:
                return


def _last_page(feed: dict[str, Any]) -> int | None:
    for link in _listed(feed.get("link")):
        if link["attributes"].get("rel") == "last" and (page := re.search(r"page=(\d+)", link["attributes"]["href"])):
            return int(page[1])
    return None


def _listed(value: Any) -> Page:
    """The feed leaves out a list of none, and does not wrap a list of one."""
    return value if isinstance(value, list) else [value] if value else []
