"""Each release of an app beside the one before it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt
from statistics import NormalDist

from msgspec import Struct

from reviewpulse.counts import Cell, Counts
from reviewpulse.labels import NEGATIVE, Labels
from reviewpulse.trends.evidence import share_rise
from reviewpulse.trends.timeline import issues_of

WORSE, BETTER, NO_CHANGE, TOO_FEW = "worse", "better", "no clear change", "too few reviews"
FIRST = "nothing to compare with"

ENOUGH_REVIEWS = 30
CHANCE = 0.05  # of a wrong verdict on the negative share, and of one among all the issue classes
LEAST_ODDS_RATIO = 1.1  # with very many reviews, even a change that nobody would act on is significant
COMMON = 0.1  # of a day's reviews


class Share(Struct, frozen=True):
    """With Wilson's 95% interval."""

    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        z = _deviations(CHANCE)
        reach = z * sqrt(self.count * (1 - self.value) + z**2 / 4)
        return max((self.count + z**2 / 2 - reach) / (self.total + z**2), 0.0)

    @property
    def high(self) -> float:
        return 1 - Share(self.total - self.count, self.total).low


class Change(Struct, frozen=True):
    now: Share
    before: Share | None
    verdict: str


class Release(Struct, frozen=True, kw_only=True):
    name: str  # empty for the reviews that name no version
    builds: list[str]
    first_seen: int  # the day on which it became common, else its first
    reviews: int
    stars: float | None
    previous: str | None
    negative: Change
    issues: dict[str, Change]


@dataclass
class _Tally:
    builds: set[str] = field(default_factory=set)
    reviews: int = 0
    negative: int = 0
    stars: Counter[int] = field(default_factory=Counter)
    issues: Counter[str] = field(default_factory=Counter)

    def add(self, cell: Cell, reviews: int) -> None:
        self.builds.add(cell.version)
        self.reviews += reviews
        self.negative += reviews * (cell.labels.sentiment == NEGATIVE)
        self.stars[cell.stars] += reviews
        for issue in issues_of(cell.labels):
            self.issues[issue] += reviews

    def mean_stars(self) -> float | None:
        rated = sum(reviews for stars, reviews in self.stars.items() if stars)
        return sum(stars * reviews for stars, reviews in self.stars.items()) / rated if rated else None


@lru_cache(maxsize=1 << 12)
def release_of(version: str) -> str:
    """Up to three numbers name a release; what follows names a build: "9.0.42.529" and "9.0.42 (7)" are "9.0.42"."""
    found = re.search(r"\d+(\.\d+){1,2}", version) or re.match(r"\d+\b", version)
    return found[0] if found else version


def release_order(version: str) -> tuple[list[int], str]:
    """A sort key: 9.10 comes after 9.9."""
    return [int(number) for number in re.findall(r"\d+", version)], version


def compare_releases(counts: Counts) -> list[Release]:
    """One app's releases, newest first, each against the last one before it that has enough reviews."""
    tallies, arrivals = _tally(counts)
    issues = sorted({issue for tally in tallies.values() for issue in tally.issues})
    releases, previous = [], None
    for name in sorted(tallies, key=release_order):
        tally = tallies[name]
        before = tallies[previous] if previous else _Tally()
        release = Release(
            name=name,
            builds=sorted(tally.builds, key=release_order),
            first_seen=arrivals[name],
            reviews=tally.reviews,
            stars=tally.mean_stars(),
            previous=previous,
            negative=_change(Share(tally.negative, tally.reviews), Share(before.negative, before.reviews), CHANCE),
            issues={
                issue: _change(
                    Share(tally.issues[issue], tally.reviews),
                    Share(before.issues[issue], before.reviews),
                    CHANCE / len(issues),
                )
                for issue in issues
            },
        )
        releases.append(release)
        if name and tally.reviews >= ENOUGH_REVIEWS:
            previous = name
    return releases[::-1]


def _tally(counts: Counts) -> tuple[dict[str, _Tally], dict[str, int]]:
    cells: dict[tuple[str, int, str], int] = defaultdict(int)  # the labels' key hashes far faster than they do
    first: dict[str, int] = {}
    common: dict[str, int] = {}
    for day in sorted(counts):
        today: dict[str, int] = defaultdict(int)
        for (version, stars, labels), reviews in counts[day].items():
            cells[version, stars, labels.key] += reviews
            today[release_of(version)] += reviews
        versioned = sum(reviews for name, reviews in today.items() if name)
        for name, reviews in today.items():
            first.setdefault(name, day)
            if reviews >= COMMON * versioned:
                common.setdefault(name, day)
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    for (version, stars, key), reviews in cells.items():
        tallies[release_of(version)].add(Cell(version, stars, Labels.from_key(key)), reviews)
    return tallies, first | common


def _change(now: Share, before: Share, chance: float) -> Change:
    return Change(now, before if before.total else None, _verdict(now, before, chance))


def _verdict(now: Share, before: Share, chance: float) -> str:
    if now.total < ENOUGH_REVIEWS:
        return TOO_FEW
    if not before.total:
        return FIRST
    lower, higher = sorted((now.value * (1 - before.value), before.value * (1 - now.value)))
    evidence = share_rise(now.count, now.total, before.count, before.total)
    if abs(evidence) < _deviations(chance) or higher < LEAST_ODDS_RATIO * lower:
        return NO_CHANGE
    return WORSE if evidence > 0 else BETTER


def _deviations(chance: float) -> float:
    return NormalDist().inv_cdf(1 - chance / 2)
