"""The same reviews, saved in many forms, read back the same."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from unittest.mock import patch

import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.producers.files import content
from reviewpulse.review import Identities, Reviews, tidy

seeded = partial(settings, derandomize=True, deadline=None, database=None)
PIECES = ["good", "NA", "null", "1", "لا يعمل", "😡", "é", " ", ",", ";", "\t", '"', "'", "\n", "\\", "\u2028", "{"]
ROWS = st.lists(
    st.tuples(
        st.integers(1_300_000_000, 1_750_000_000),
        st.integers(1, 5),
        st.sampled_from(["", "5.10", "9.0.42"]),
        st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(tidy),
    ),
    max_size=12,
).map(lambda rows: [(1_748_000_000, 4, "", "On the 23rd, which settles the order"), *rows, *rows[:1]])
NAMES = st.sampled_from(
    [
        ["time", "stars", "version", "text"],
        ["at", "score", "reviewCreatedVersion", "content"],
        [" Review Date ", " STAR RATING", "App Version", "Review Text "],
    ]
)
STARS = st.sampled_from(["{}", "{}.0", "{},0", " {} ", "{} stars", "{}/5"])
DATES = st.sampled_from(
    [
        datetime.isoformat,
        lambda moment: moment.astimezone(timezone(timedelta(hours=-9, minutes=-30))).isoformat(),
        lambda moment: str(int(moment.timestamp())),
        lambda moment: str(int(moment.timestamp()) * 1000 + 999),
        lambda moment: f"{moment.timestamp() / 86400 + 25569:.8f}",
        *(
            f"{{:{form}}}".format
            for form in (
                "%Y-%m-%d %H:%M:%S",
                "%Y/%m/%d %H:%M:%S UTC",
                "%d/%m/%Y %H:%M:%S",
                "%m/%d/%y %I:%M:%S %p",
                "%d.%m.%Y, %H:%M:%S",
                "%B %d, %Y at %I:%M:%S %p",
                "%a, %d %b %Y %H:%M:%S GMT",
            )
        ),
    ]
)


def expected(rows):
    times, stars, versions, texts = map(list, zip(*rows, strict=True))
    apps = ["tune"] * len(rows)
    return Reviews(apps, Identities().assign(apps, times, stars, texts), times, stars, versions, texts), []


def spelled(rows, date, stars):
    return [[date(datetime.fromtimestamp(time, UTC)), stars.format(star), *rest] for time, star, *rest in rows]


@seeded(max_examples=150)
@given(
    rows=ROWS,
    names=NAMES,
    date=DATES,
    stars=STARS,
    order=st.permutations(range(4)),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    above=st.sampled_from([[], [["Reviews"], []], [["Exported on Monday", "", "", ""]]]),
    between=st.sampled_from([[], [[]], [["", "", " ", ""]]]),
    pack=st.sampled_from([bytes, gzip.compress]),
    block=st.integers(1, 300),
)
def test_delimited(
    read, rows, names, date, stars, order, delimiter, quoting, line_end, encoding, above, between, pack, block
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows(above)
    for row in [names, *spelled(rows, date, stars)]:
        writer.writerows([[row[column] for column in order], *between])
    with patch.object(content, "batch_sizes", lambda *_: iter(lambda: block, None)):  # blocks end anywhere
        assert read(pack(text.getvalue().replace("\n", line_end).encode(encoding))) == expected(rows)


JSON_FORMS = [
    json.dumps,
    partial(json.dumps, indent=2, ensure_ascii=False),
    lambda records: json.dumps({"tags": [], "result": {"reviews": records}}),
    lambda records: json.dumps({"data": [{"attributes": record} for record in records]}),
    lambda records: json.dumps({name: dict(enumerate(it[name] for it in records)) for name in records[0]}),
    lambda records: "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records),
]


@seeded(max_examples=60)
@given(ROWS, NAMES, DATES, STARS, st.sampled_from(JSON_FORMS), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_json(read, rows, names, date, stars, form, encoding):
    records = [dict(zip(names, row, strict=True)) for row in spelled(rows, date, stars)]
    assert read(form(records).encode(encoding), "tune.json") == expected(rows)


@seeded(max_examples=12)
@given(ROWS, NAMES, DATES | st.just(lambda moment: moment.replace(tzinfo=None)))
def test_workbook(read, rows, names, date):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Reviews", len(rows)])
    sheet = book.create_sheet()
    for row in [["May's export"], [], names, *([date(datetime.fromtimestamp(it[0], UTC)), *it[1:]] for it in rows)]:
        sheet.append(row)
    book.save(file)
    assert read(file.getvalue(), "tune.xlsx") == expected(rows)
