"""One listing of one store, as the poller sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from typing import Annotated, Any

from msgspec import Meta

Page = list[dict[str, Any]]
Address = Annotated[str, Meta(pattern=r"\A(https://[^/]+|http://(127\.0\.0\.1|localhost):\d+)\Z")]  # tokens need TLS
AppleId = Annotated[int, Meta(ge=1)]


class SourceError(Exception):
    """A poll failed. The message is shown and sent to people, so it holds no key, token or review."""


@dataclass(frozen=True)
class Source:
    app: str
    kind: str
    listing: str
    pages: Callable[[], Iterator[Page]]  # newest first, as records that the file reader knows
    id_key: str = "id"
    offers_reviews: float = inf  # how far back the store lets a client read
    offers_seconds: float = inf
    dates_edits: bool = True  # an edited review comes with a later time
    twin: str = ""  # the kind of source that has the same reviews under other ids

    @property
    def name(self) -> str:
        return f"{self.kind} {self.listing}"
