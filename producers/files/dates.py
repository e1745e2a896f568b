"""Dates as people and programs write them, to UTC seconds."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from reviewpulse.errors import UserError
from reviewpulse.producers.files.options import ReadOptions

UNREADABLE = -1
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_ORDER_IS_PLAIN = re.compile(rf"\d{{4}}[/.-]\d|{MONTH}", re.IGNORECASE)
_NUMBER = re.compile(r"(?!\d{8}$)\d{5,19}([.,]\d+)?")  # eight digits are an ISO date
_CLOCK = re.compile(r"(?<![\d+-])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\b\.?)?", re.I)
_NOISE = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \(.*\)$|[\u200e\u200f\u061c]")  # dateutil reads GMT+3 as three behind
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


class Dates:
    """Reads one file's dates. Whether day or month comes first is settled once, by `settle_order`."""

    def __init__(self, options: ReadOptions) -> None:
        self._format = options.date_format
        self._zone = _zone(options.timezone) if options.timezone else UTC
        self._zone_given = bool(options.timezone)
        self._day_first: bool | None = None
        self._day = lru_cache(1 << 13)(self._parse)

    def settle_order(self, batches: Iterable[Sequence[str]]) -> None:
        """Reads only as far as the first batch that shows the order."""
        doubtful = None
        for cells in () if self._format else batches:
            dates = list(filter(None, map(_DAY_AND_MONTH.search, cells)))
            if not doubtful and 2 * len(dates) <= len(cells):
                return  # the file writes its dates in some other way
            pairs = [(int(date[1]), int(date[3])) for date in dates]
            if votes := [first > 12 for first, second in pairs if (first > 12) != (second > 12)]:
                self._day_first = max(votes, key=votes.count)
                return
            doubtful = doubtful or next((date for date in dates if int(date[1]) != int(date[3])), None)
        if doubtful and doubtful[2] != ".":
            raise _ambiguous(doubtful)
        self._day_first = True  # where dates have dots, the day comes first

    def seconds(self, cells: Sequence[str]) -> list[int]:
        if not self._format and cells and cells[0][4:5] == "-":
            zone, combine, moments = self._zone, datetime.combine, map(datetime.fromisoformat, cells)
            try:
                return [int((it if it.tzinfo else combine(it, it.time(), zone)).timestamp()) for it in moments]
            except ValueError:
                pass
        return [self._second(cell.strip()) for cell in cells]

    def _second(self, cell: str) -> int:
        try:
            moment = self._moment(cell)
            return int((moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).timestamp())
        except ValueError, ArithmeticError, re.error:
            return UNREADABLE

    def _moment(self, cell: str) -> datetime:
        if self._format:
            return datetime.strptime(cell, self._format)  # noqa: DTZ007
        if _NUMBER.fullmatch(cell):
            return _from_number(float(cell.replace(",", ".")))
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            clock = _CLOCK.search(cell)
        if not clock:
            return self._day(cell[:100])
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        midnight = self._day(f"{cell[: clock.start()]}00:00:00{cell[clock.end() :]}"[:100])
        return midnight + timedelta(0, 3600 * hours + 60 * int(clock[2]) + int(clock[3] or 0))

    def _parse(self, cell: str) -> datetime:
        """Slow, so it sees each day once. Left alone, dateutil would guess the order and fill in what is missing."""
        from dateutil.parser import parse

        cell = _DAY_AND_MONTH.sub(self._year_first, _NOISE.sub("", cell), 1)
        one, other = (parse(cell, default=datetime(n, n, n), tzinfos=self._named_zone) for n in (1, 3))  # noqa: DTZ001
        if one != other or not _ORDER_IS_PLAIN.search(cell):
            raise ValueError("the year, month or day is missing or in doubt")
        return one

    def _year_first(self, date: re.Match[str]) -> str:
        if self._day_first is None:
            raise ValueError("the head of the file is written in another way")
        day, month = (date[1], date[3]) if self._day_first else (date[3], date[1])
        year = int(date[4]) if len(date[4]) == 4 else 1990 + (int(date[4]) + 10) % 100
        return datetime(year, int(month), int(day), tzinfo=UTC).date().isoformat()

    def _named_zone(self, name: str | None, offset: int | None) -> int | None:
        if offset is None and name and not self._zone_given:
            raise ValueError("abbreviations such as CST and IST each name several zones")
        return offset


def _from_number(number: float) -> datetime:
    """Among plausible times, spreadsheet days, epoch seconds and their thousandths do not overlap."""
    if number < 1e5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    while number > 1e11:
        number //= 1000
    return datetime.fromtimestamp(number, UTC)


def _zone(name: str) -> tzinfo:
    try:
        if name[0] in "+-":
            return datetime.strptime(name, "%z").tzinfo or UTC
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise UserError(f"--timezone {name} is not known; write it like Asia/Riyadh or +03:00") from None


def _ambiguous(date: re.Match[str]) -> UserError:
    def codes(clock: re.Match[str]) -> str:
        return ("%I" if clock[4] else "%H") + ":%M" + (":%S" if clock[3] else "") + (" %p" if clock[4] else "")

    rest = ("%Y" if len(date[4]) == 4 else "%y") + _CLOCK.sub(codes, date.string[date.end() :].rstrip()[:30], 1)
    day_first, month_first = date[2].join(("%d", "%m", rest)), date[2].join(("%m", "%d", rest))
    return UserError(
        f"the date {date[0]} is ambiguous, and no other shows whether the day or the month comes first. "
        f"Pass --date-format {day_first!r} or --date-format {month_first!r}"
    )
