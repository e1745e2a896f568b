import re

import pytest

from reviewpulse.errors import UserError
from reviewpulse.review import iso


@pytest.fixture
def times(read):
    def times(*dates, **options):
        reviews, rejected = read("date\ttext\n" + "".join(f"{date}\tgood\n" for date in dates), **options)
        return [*map(iso, reviews.times), *rejected]

    return times


@pytest.mark.parametrize(
    ("date", "options", "utc"),
    [
        ("20250504", {}, "2025-05-04T00:00:00Z"),
        ("45781", {}, "2025-05-04T00:00:00Z"),
        ("45781,25", {"timezone": "+03:00"}, "2025-05-04T03:00:00Z"),
        ("1746316800.5", {"timezone": "Asia/Riyadh"}, "2025-05-04T00:00:00Z"),
        ("2025-05-04 12:00", {"timezone": "Europe/London"}, "2025-05-04T11:00:00Z"),
        ("2025-05-04T12:00:00Z", {"timezone": "Europe/London"}, "2025-05-04T12:00:00Z"),
        ("2025-05-04 12:00:00 -0800", {}, "2025-05-04T20:00:00Z"),
        ("Sun May 04 2025 12:00:00 GMT+0300 (Arabian Standard Time)", {}, "2025-05-04T09:00:00Z"),
        ("May 4th, 2025 12:05\u202fam", {}, "2025-05-04T00:05:00Z"),
        ("4 May 2025 9:00 CST", {"timezone": "Asia/Shanghai"}, "2025-05-04T01:00:00Z"),
        ("4-May-25", {}, "2025-05-04T00:00:00Z"),
        ("04.05.2025", {}, "2025-05-04T00:00:00Z"),
        ("05.24.2025", {}, "2025-05-24T00:00:00Z"),
        ("05/05/2025", {}, "2025-05-05T00:00:00Z"),
        ("٢٤/٠٥/٢٠٢٥", {}, "2025-05-24T00:00:00Z"),
        ("04/05/2025", {"date_format": "%m/%d/%Y"}, "2025-04-05T00:00:00Z"),
    ],
)
def test_a_date_is_read_in_utc(times, date, options, utc):
    assert times(date, **options) == [utc]


@pytest.mark.parametrize("date", ["2 weeks ago", "May 2025", "4 May", "04 05 2025", "4 May 2025 9:00 CST", "1.75E+12"])
def test_dates_that_would_need_a_guess_are_refused(times, date):
    with pytest.raises(UserError, match=r"--date-format.*--timezone"):
        times(date)


@pytest.mark.parametrize("clock", ["", " 13:05", " 1:05:09 PM"])
def test_an_ambiguous_order_is_refused_with_formats_that_work(times, clock):
    with pytest.raises(UserError, match="ambiguous") as refusal:
        times(f"04/05/2025{clock}")
    forms = re.findall("--date-format '(.*?)'", str(refusal.value))
    assert [times(f"04/05/2025{clock}", date_format=form)[0][:10] for form in forms] == ["2025-05-04", "2025-04-05"]


def test_the_order_may_show_only_far_down_a_sorted_file(times):
    assert times(*["04/05/2025"] * 9000, "13/05/2025")[0] == "2025-05-04T00:00:00Z"


@pytest.mark.parametrize(("first", "later"), [("13/05/2025", "05/14/2025"), ("2025-05-13", "04/05/2025")])
def test_a_row_that_disagrees_with_the_head_is_rejected(times, first, later):
    reason = "line 3: its date is missing, or not written like the file's other dates"
    assert times(first, later) == ["2025-05-13T00:00:00Z", reason]


def test_an_implausible_date_costs_only_its_row(times):
    assert times("9999-12-31", "2025-05-04", "0001-01-01") == [
        "2025-05-04T00:00:00Z",
        "line 2: its date is in the future",
        "line 4: its date is before 1995",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,text\n24/05/2025,1:30 PM,good",
        "updated,created,text\n,2025-05-24T13:30Z,good",
        "created,updated,text\n2020-01-01,2025-05-24T13:30Z,good",
    ],
)
def test_a_time_may_come_from_two_columns(read, content):
    assert list(map(iso, read(content).reviews.times)) == ["2025-05-24T13:30:00Z"]
