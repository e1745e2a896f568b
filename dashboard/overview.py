"""A window's figures beside those of the period before."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import pandas as pd

from reviewpulse.dashboard.answers import shared
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import View
from reviewpulse.dashboard.window import Window, window_of
from reviewpulse.labels import NEGATIVE, NO_ISSUE, UNKNOWN
from reviewpulse.tally import ISSUE, summed, tally, totals
from reviewpulse.trends.evidence import count_rise, share_rise

CLEAR = 2.0  # standard deviations, for a change to be coloured
_STAR_SPREAD = 1.7  # about the deviation of ratings, most of which are ones and fives
_DRIFT = 0.15  # by which counts differ from one period to the next when nothing has happened


class Figures(dict[str, int]):
    def __missing__(self, name: str) -> int:
        return 0

    @property
    def negative_share(self) -> float | None:
        return self[NEGATIVE] / self["reviews"] if self["reviews"] else None

    @property
    def stars(self) -> float | None:
        return self["star_sum"] / self["rated"] if self["rated"] else None

    def of_issue(self, issue: str) -> int:
        return self[ISSUE + issue]


class IssueCount(NamedTuple):
    name: str
    reviews: int
    before: int | None
    clear: bool  # the change is more than chance
    trend: list[int]

    @property
    def rose(self) -> bool:
        return self.clear and self.reviews > (self.before or 0)


@dataclass(frozen=True)
class Overview:
    window: Window
    table: pd.DataFrame
    now: Figures
    before: Figures  # empty if it cannot be told
    counts_compare: bool  # else only shares do

    @property
    def share_changed(self) -> bool:
        now, before = self.now, self.before
        return bool(abs(share_rise(now[NEGATIVE], now["reviews"], before[NEGATIVE], before["reviews"])) >= CLEAR)

    @property
    def stars_changed(self) -> bool:
        now, before = self.now, self.before
        if not (now.stars and before.stars):
            return False
        return bool(
            abs(now.stars - before.stars) >= CLEAR * _STAR_SPREAD * sqrt(1 / now["rated"] + 1 / before["rated"])
        )

    def trend(self, issue: str) -> list[int]:
        return self.table[ISSUE + issue].tolist() if ISSUE + issue in self.table else [0] * len(self.table)

    def issues(self, only: tuple[str, ...] = ()) -> list[IssueCount]:
        """The commonest first. Classes are whatever the reviews carry, so a custom model's appear by themselves."""
        found = {name.removeprefix(ISSUE) for name in (*self.now, *self.before) if name.startswith(ISSUE)}
        counts = map(self._issue, only or found - {NO_ISSUE, UNKNOWN})
        return sorted(counts, key=lambda issue: (-issue.reviews, issue.name))

    def _issue(self, name: str) -> IssueCount:
        now, before = self.now.of_issue(name), self.before.of_issue(name) if self.counts_compare else None
        clear = before is not None and abs(count_rise(now, max(before, 1), _DRIFT)) >= CLEAR * 2**0.5
        return IssueCount(name, now, before, bool(clear), self.trend(name))


@shared
def overview(site: Site, view: View) -> Overview:
    window = window_of(site.store, view)
    table, earlier = tally(window.counts(site.store), window.periods), window.counts_before(site.store)
    before = Figures(totals(earlier or {}))
    return Overview(window, table, Figures(summed(table)), before, earlier is not None and window.knows_before)
