"""Dates as people and programs write them, to UTC seconds."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from reviewpulse.errors import UserError
from reviewpulse.producers.files.options import ReadOptions

UNREADABLE = -1

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d{5,19}([.,]\d+)?")
_MINUTES = re.compile(r"(?<=\d):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \(.*\)$|[\u200e\u200f\u061c]")  # dateutil reads GMT+3 as -3
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


class Dates:
    """Reads one file's dates. Whether day or month comes first is settled once, by `settle_order`."""

    def __init__(self, options: ReadOptions) -> None:
        self._format = options.date_format
        self._zone = _zone(options.timezone) if options.timezone else UTC
        self._zone_given = bool(options.timezone)
        self._day_first: bool | None = None
        self._hour = lru_cache(1 << 14)(self._parse)

    def settle_order(self, batches: Iterable[Iterable[tuple[str, str]]]) -> None:
        """Takes (place, date) pairs, and reads only as far as the first batch that shows the order."""
        doubtful = None
        for batch in () if self._format else batches:
            dates = [(place, found) for place, cell in batch if (found := _DAY_AND_MONTH.search(cell))]
            day_first = sum(int(date[1]) > 12 >= int(date[3]) or date[2] == "." for _, date in dates)
            month_first = sum(int(date[3]) > 12 >= int(date[1]) for _, date in dates)
            if day_first != month_first:
                self._day_first = day_first > month_first
                return
            if not dates and not doubtful:
                return
            doubtful = doubtful or next(((place, date) for place, date in dates if int(date[1]) != int(date[3])), None)
        if doubtful:
            raise _ambiguous(*doubtful)

    def seconds(self, cells: Sequence[str]) -> list[int]:
        if not self._format:
            try:
                return self._iso_seconds(cells)
            except (ValueError, OverflowError):
                pass
        return [self._second(cell.strip()) for cell in cells]

    def _iso_seconds(self, cells: Sequence[str]) -> list[int]:
        if any(map(str.isdigit, cells)):  # `fromisoformat` takes some epoch times for dates
            raise ValueError
        zone, combine = self._zone, datetime.combine
        moments = map(datetime.fromisoformat, cells)
        return [int((it if it.tzinfo else combine(it, it.time(), zone)).timestamp()) for it in moments]

    def _second(self, cell: str) -> int:
        try:
            if self._format:
                return self._utc(datetime.strptime(cell, self._format))  # noqa: DTZ007
            if len(cell) != len("20251231") and _NUMBER.fullmatch(cell):
                return self._from_number(float(cell.replace(",", ".")))
            return self._from_words(cell)
        except (ValueError, ArithmeticError, re.error):
            return UNREADABLE

    def _from_number(self, number: float) -> int:
        """Among plausible times, spreadsheet days, seconds and their thousandths do not overlap."""
        if number < 1e5:
            return self._utc(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400)))
        while number > 1e11:
            number //= 1000
        return int(number)

    def _from_words(self, cell: str) -> int:
        try:
            return self._utc(datetime.fromisoformat(cell))
        except ValueError:
            if _NUMBER.fullmatch(cell) and not cell.isdigit():
                return self._from_number(float(cell.replace(",", ".")))
        # The parser is slow, so it sees each hour once.
        if clock := _MINUTES.search(cell):
            hour = self._hour(f"{cell[: clock.start()]}:00:00{cell[clock.end() :]}")
            return hour + 60 * int(clock[1]) + int(clock[2] or 0)
        return self._hour(cell)

    def _parse(self, cell: str) -> int:
        from dateutil.parser import parse

        cell = _DAY_AND_MONTH.sub(self._year_first, _NAMED_OFFSET.sub("", cell[:100]), 1)
        one, other = (parse(cell, default=datetime(n, n, n), tzinfos=self._named_zone) for n in (1, 3))  # noqa: DTZ001
        if one != other:
            raise ValueError("the year, month or day is missing")
        return self._utc(one)

    def _year_first(self, date: re.Match[str]) -> str:
        first, second, year = int(date[1]), int(date[3]), int(date[4])
        if self._day_first is None and first != second:
            raise ValueError("the head of the file did not show the order")
        day, month = (first, second) if self._day_first else (second, first)
        year += 0 if year > 99 else 1900 if year > 90 else 2000
        return datetime(year, month, day, tzinfo=UTC).date().isoformat()

    def _named_zone(self, name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is None and name and not self._zone_given:
            raise ValueError("abbreviations such as CST and IST each name several zones")
        return offset

    def _utc(self, moment: datetime) -> int:
        return int((moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).timestamp())


def _zone(name: str) -> tzinfo:
    try:
        if name[0] in "+-":
            return datetime.strptime(name, "%z").tzinfo or UTC
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UserError(f"--timezone {name} is not known; write it like Asia/Riyadh or +03:00") from None


def _ambiguous(place: str, date: re.Match[str]) -> UserError:
    clock = re.sub(r"\d+:\d+(:\d+)?", lambda it: "%H:%M:%S" if it[1] else "%H:%M", date.string[date.end() :].rstrip())
    if re.search("[AP]M", clock, re.IGNORECASE):
        clock = re.sub("(?i)[AP]M", "%p", clock.replace("%H", "%I"))
    year = "%Y" if len(date[4]) == 4 else "%y"
    day_first, month_first = (date[2].join((*order, year)) + clock for order in (("%d", "%m"), ("%m", "%d")))
    return UserError(
        f"{place}: the date {date[0]} is ambiguous, and no other shows whether the day or the month comes first. "
        f"Pass --date-format {day_first!r} or --date-format {month_first!r}"
    )
