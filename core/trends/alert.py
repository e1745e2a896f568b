"""An alert, and the words for it."""

from typing import Any

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from reviewpulse.labels import NEGATIVE
from reviewpulse.review import iso


class Rise(Struct, frozen=True):
    name: str
    count: int
    usual: float

    @property
    def excess(self) -> float:
        return self.count - self.usual


class Alert(Struct, frozen=True, kw_only=True):
    """One incident. Times are review time, in UTC seconds; its reviews are those from `since` to before `until`."""

    app: str
    since: int
    raised: int
    until: int
    resolved: int | None
    reviews: int
    negative: int
    usual: float  # the negative reviews that such a span usually holds
    issues: tuple[Rise, ...]  # the leading class first
    issue: str | None  # the class that surged, where negative reviews as a whole did not
    version: str | None

    @property
    def id(self) -> str:
        return xxh3_64_hexdigest(f"{self.app}\n{self.raised}".encode())

    @property
    def surge(self) -> Rise:
        """The reviews that raised it."""
        return self.issues[0] if self.issue else Rise(NEGATIVE, self.negative, self.usual)

    @property
    def headline(self) -> str:
        names = ", ".join(in_words(rise.name) for rise in self.issues)
        if self.issue:
            return f"Surge of complaints: {names}"
        return f"Surge of negative reviews: {names}" if names else "Surge of negative reviews"

    @property
    def size(self) -> str:
        count, usual = self.surge.count, self.surge.usual
        reviews = f"{count:,} “{in_words(self.issue)}” reviews" if self.issue else f"{count:,} negative reviews"
        if usual < 1:
            return f"{reviews}, where fewer than one is usual"
        return f"{reviews}, {_figure(count / usual)} times the usual {_figure(usual)}"

    def query(self) -> dict[str, str]:
        """The dashboard's filters for its reviews."""
        end = {"to": iso(self.until)} if self.resolved else {}
        kind = {"issue": self.issue} if self.issue else {"sentiment": NEGATIVE}
        return {"app": self.app, "from": iso(self.since), **end, **kind}

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "app": self.app,
            "raised": iso(self.raised),
            "resolved": iso(self.resolved) if self.resolved else None,
            "since": iso(self.since),
            "until": iso(self.until),
            "headline": self.headline,
            "size": self.size,
            "reviews": self.reviews,
            "negative": self.negative,
            "usual": self.usual,
            "issue": self.issue,
            "issues": [{"name": rise.name, "count": rise.count, "usual": rise.usual} for rise in self.issues],
            "version": self.version,
        }


def in_words(issue: str) -> str:
    return issue.replace("_", " ")


def _figure(value: float) -> str:
    return f"{value:.1f}" if value < 10 else f"{value:,.0f}"
