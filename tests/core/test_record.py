import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.record import MAX_BYTES, MOST_BYTES, pack, pack_rejections, unpack
from reviewpulse.review import MAX_TEXT, Rejection, Review, Reviews

NOW = 1_750_000_000
QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)
PACKED = {
    "format": 1,
    "app": "App",
    "started": 5,
    "ids": ["a", "b", "c"],
    "times": [NOW] * 3,
    "stars": [1, 0, 5],
    "versions": ["1.0", "", ""],
    "texts": ["bad", "so so", ""],
}
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def read(record):
    return unpack(record if isinstance(record, bytes | None) else json.dumps(record).encode(), "here", NOW)


@QUICK
@given(
    st.lists(
        st.builds(
            Review,
            st.sampled_from(["A", "ب"]),
            st.text(min_size=1, max_size=9),
            st.integers(10**9, NOW),
            st.integers(0, 5),
            st.sampled_from(["", "1.0"]),
            st.text(),
        )
    )
)
def test_what_is_packed_is_unpacked(reviews):
    found = [review for record, _ in pack(Reviews.of(reviews), 7) for review in read(record).reviews]
    assert sorted(found, key=lambda review: review.app) == sorted(reviews, key=lambda review: review.app)


def test_records_stay_small_enough_for_any_broker():
    reviews = Reviews.of(Review("A", str(row), NOW, 1, "", "😡" * MAX_TEXT * (row % 300 < 5)) for row in range(2500))
    records = list(pack(reviews))
    assert max(len(record) for record, _ in records) <= MOST_BYTES
    assert [id for record, _ in records for id in read(record).reviews.ids] == reviews.ids


def test_format_1_stays_readable():
    parcel = read(PACKED)
    assert (next(iter(parcel.reviews)), parcel.started) == (Review("App", "a", NOW, 1, "1.0", "bad"), 5)
    assert read({"format": 1, "rejected": [["a.csv line 2", "no date", "f0"]]}).rejections == [
        Rejection("a.csv line 2", "no date", "f0")
    ]


def test_a_plain_review_is_read_as_other_producers_write_it():
    record = {"app": "A", "id": 7, "time": "2025-06-15T18:06:40+03:00", "stars": "4", "text": " Hi\r\nyou ", "by": "X"}
    assert list(read(record).reviews) == [Review("A", "7", NOW, 4, "", "Hi\nyou")]
    assert read({"app": "A", "text": "Hi"}).reviews == read({"app": "A", "text": "Hi ", "time": NOW}).reviews


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (None, "empty"),
        (b"secret", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'["secret"]', "not a JSON object"),
        (b" " * (MAX_BYTES + 1), "over 4,194,304 bytes"),
        (b'{"app": "A", "text": "secret \xff"}', "invalid Unicode"),
        ({"app": "A", "text": "secret \ud800"}, "invalid Unicode"),
        ({"text": "secret"}, "`app`"),
        ({"app": "A\n", "text": "secret"}, "`app`"),
        ({"app": "A", "text": ["secret"]}, "`text`"),
        ({"app": "A", "text": "secret", "stars": 6}, "`stars`"),
        ({"app": "A", "text": "secret", "time": "secret"}, "`time`"),
        ({"app": "A", "text": "secret", "time": "2999-01-01T00:00:00Z"}, "future"),
        ({"app": "A (simulated)", "text": "secret"}, "simulations only"),
        ({"app": "A"}, "neither text nor stars"),
        (PACKED | {"format": 2}, "format 2"),
        (PACKED | {"stars": [1]}, "differ in length"),
    ],
    ids=lambda value: str(value)[:30].encode("ascii", "replace").decode(),
)
def test_a_bad_record_is_rejected_with_its_reason_and_without_its_content(record, reason):
    parcel = read(record)
    (rejection,) = parcel.rejections
    assert not parcel.reviews
    assert reason in rejection.reason
    assert "secret" not in repr(rejection)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("texts", "\ud800"),
        ("texts", "x" * (MAX_TEXT + 1)),
        ("texts", 5),
        ("times", 10**30),
        ("times", NOW * 1000),
        ("stars", -1),
        ("versions", "1\t2"),
        ("ids", ""),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_bad_review_in_a_packed_record_costs_only_itself(column, value):
    parcel = read(PACKED | {column: [PACKED[column][0], value, PACKED[column][2]]})
    assert (parcel.reviews.ids, [each.place for each in parcel.rejections]) == (["a", "c"], ["here, review 2"])


@QUICK
@given(st.sampled_from([*PACKED, "rejected", "text", "id", "time"]), ANY_JSON, st.sampled_from(["packed", "plain"]))
def test_whatever_a_field_holds_the_result_can_be_stored(name, value, kind):
    parcel = read((PACKED if kind == "packed" else {"app": "A", "text": "Hi"}) | {name: value})
    for record in [*(record for record, _ in pack(parcel.reviews, 1)), *pack_rejections(parcel.rejections)]:
        again = read(record)
        assert again.reviews == parcel.reviews or len(again.rejections) == len(parcel.rejections)
