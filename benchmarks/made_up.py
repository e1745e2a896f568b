"""Seeded streams of hourly counts whose incidents are known, for calibrating and testing the alerts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Self

import numpy as np

from reviewpulse.counts import Cell
from reviewpulse.labels import ISSUES, NEGATIVE, NO_ISSUE, POSITIVE, Labels
from reviewpulse.review import DAY, HOUR

START = 19_000 * DAY
PRAISE = Labels("en", POSITIVE, NO_ISSUE)
COMPLAINTS = {issue: Labels("en", NEGATIVE, issue) for issue in ISSUES if issue != NO_ISSUE}
MIX = dict(zip(COMPLAINTS, (0.08, 0.03, 0.1, 0.27, 0.06, 0.05, 0.07, 0.08, 0.06, 0.2), strict=True))


def at(day: int, hour: int = 0) -> int:
    return START + day * DAY + hour * HOUR


class Stream:
    """Its busiest hour has four times its quietest, two days a week are a fifth quieter, and a day varies by 15%."""

    def __init__(self, seed: int = 0) -> None:
        self.hourly: dict[int, Counter[Cell]] = defaultdict(Counter)
        self._random = np.random.default_rng(seed)

    def add(
        self,
        daily: float,
        start: int,
        hours: int,
        negative: float = 0.25,
        mix: Mapping[str, float] = MIX,
        version: str = "",
    ) -> Self:
        times = start + HOUR * np.arange(hours)
        days = times // DAY
        rates = daily / 24 * (1 + 0.6 * np.sin(2 * np.pi * times / DAY)) * np.where(days % 7 < 2, 0.85, 1.06)
        rates *= self._random.gamma(44, 1 / 44, days[-1] - days[0] + 1)[days - days[0]]
        shares = {Cell(version, 1, COMPLAINTS[issue]): negative * share for issue, share in mix.items()}
        shares[Cell(version, 5, PRAISE)] = 1 - negative
        for cell, share in shares.items():
            counts = self._random.poisson(rates * share)
            for time, count in zip(times[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True):
                self.hourly[time][cell] += count
        return self

    def usual(self, daily: float, days: int, negative: float = 0.25, version: str = "") -> Self:
        return self.add(daily, START, 24 * days, negative, version=version)

    def fault(self, daily: float, start: int, hours: int, issue: str = "login", version: str = "") -> Self:
        return self.add(daily, start, hours, negative=1, mix={issue: 1}, version=version)
