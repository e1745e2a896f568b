"""What someone is looking at. All of it is in the page's address, so that a link shares it."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlencode

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import fields, replace

from reviewpulse.errors import UserError
from reviewpulse.review import DAY, HOUR, iso

DOWNLOAD = "/download/reviews.csv"
RECENT, ALL_TIME = "recent", "all"
RANGES = {
    "10m": ("10 minutes", 600),
    "1h": ("hour", HOUR),
    "24h": ("24 hours", DAY),
    "7d": ("7 days", 7 * DAY),
    "14d": ("14 days", 14 * DAY),
    "30d": ("30 days", 30 * DAY),
    "90d": ("90 days", 90 * DAY),
    "1y": ("year", 365 * DAY),
}
MAX_SEARCH = 200


class View(Struct, frozen=True, kw_only=True):
    apps: tuple[str, ...] = field(default=(), name="app")
    range: str = RECENT  # counts back from the newest review; `from` or `to` replaces it
    since: str = field(default="", name="from")
    until: str = field(default="", name="to")
    versions: tuple[str, ...] = field(default=(), name="version")
    languages: tuple[str, ...] = field(default=(), name="language")

    sentiment: Literal["", "negative", "neutral", "positive", "unknown"] = ""
    issue: str = ""
    stars: tuple[Annotated[int, Meta(ge=0, le=5)], ...] = ()
    disagree: bool = False
    search: Annotated[str, Meta(max_length=MAX_SEARCH)] = ""
    phrase: Annotated[str, Meta(max_length=MAX_SEARCH)] = ""
    hajj: bool = False
    release: str = ""
    older: bool = False  # list all releases

    @classmethod
    def of(cls, query: Iterable[tuple[str, str]]) -> Self:
        values: dict[str, Any] = {}
        for name, value in query:
            if value:
                values[name] = [*values.get(name, ()), value] if name in _REPEATED else value
        try:
            view = msgspec.convert(values, cls, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"a filter is wrong: {error}".replace("$.", "")) from None
        if view.range not in (RECENT, *RANGES, ALL_TIME):
            raise UserError(f"the range must be one of {RECENT}, {', '.join(RANGES)} or {ALL_TIME}")
        start, end = view.start, view.end
        if start is not None and end is not None and start >= end:
            raise UserError("`from` must come before `to`")
        return view

    @property
    def start(self) -> int | None:
        return _second(self.since) if self.since else None

    @property
    def end(self) -> int | None:
        """A date with no time of day takes that whole day in."""
        return _second(self.until) + DAY * (len(self.until) <= len("2025-04-16")) if self.until else None

    @property
    def scope(self) -> View:
        """The filters that go along from page to page."""
        return View(**{name: getattr(self, name) for name in _SCOPE})

    @property
    def filters(self) -> Self:
        """Without what only one page knows."""
        return self.but(hajj=False, release="", older=False)

    def among(self, apps: list[str]) -> Self:
        """With no app named, the first of those stored."""
        if missing := [app for app in self.apps if app not in apps]:
            raise UserError(f"no reviews are stored for “{missing[0]}”")
        return self.but(apps=tuple(dict.fromkeys(self.apps or apps[:1])))

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def between(self, start: int, end: int) -> Self:
        return self.but(range=RECENT, since=iso(start), until=iso(end))

    def query(self) -> dict[str, Any]:
        changed = ((each.encode_name, getattr(self, each.name), each.default) for each in _FIELDS)
        return {name: "true" if value is True else value for name, value, default in changed if value != default}

    def link(self, path: str, **changes: Any) -> str:
        return f"{path}?{urlencode(self.but(**changes).query(), doseq=True)}"


_FIELDS = fields(View)
_REPEATED = {each.encode_name for each in _FIELDS if each.default == ()}
_SCOPE = ("apps", "range", "since", "until", "versions", "languages")


def _second(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"“{text[:40]}” is no date: write 2025-04-16 or 2025-04-16T13:00:00Z") from None
    if not 1970 <= moment.year < 2200:
        raise UserError(f"“{text[:40]}” is too far from today")
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
