import random
from collections import Counter

import pytest
from msgspec.structs import replace

from reviewpulse.counts import Cell
from reviewpulse.errors import UserError
from reviewpulse.labels import Labels, Predictions
from reviewpulse.review import DAY, HOUR, Rejection, Review
from reviewpulse.store import FORMAT, Store, keys
from tests.pipeline import put

NOON = 1_700_000_000 // DAY * DAY + 12 * HOUR
REVIEW = Review("App", "1", NOON, 1, "1.0", "Cannot log in")


def recount(reviews, step):
    counts = {}
    for review in reviews:
        counts.setdefault(review.time // step * step, Counter())[Cell(review.version, review.stars, review.labels)] += 1
    return counts


def assert_counts_match_reviews(store, app):
    reviews = store.reviews.newest(app, 10**6)
    assert store.counts.hourly(app) == recount(reviews, HOUR)
    assert store.counts.daily(app) == recount(reviews, DAY)
    assert store.counts.totals(app) == recount(reviews, 10**10).get(0, {})


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_copies_and_edits_gives_the_same_store(store, seed):
    chance = random.Random(seed)
    copies = [
        Review(
            "App",
            str(chance.randrange(60)),
            NOON + chance.choice([0, 1, HOUR, DAY, 40 * DAY]),
            chance.randint(0, 5),
            chance.choice(["", "1.0", "2 β"]),
            chance.choice(["", "good", 'a "line"\nbreak\t/\\', "سيء 😡", "nul\0"]),
        )
        for _ in range(300)
    ]
    results = []
    for _ in range(2):
        store.write.remove("App")
        arrivals = copies + chance.sample(copies, 100)
        chance.shuffle(arrivals)
        while arrivals:
            size = chance.randint(1, 120)
            put(store, arrivals[:size])
            del arrivals[:size]
            assert_counts_match_reviews(store, "App")
        results.append(store.reviews.newest("App", 1000))
    assert results[0] == results[1]
    latest = {copy.id: copy.time for copy in sorted(copies, key=lambda copy: copy.time)}
    assert {review.id: review.time for review in results[0]} == latest


def test_a_repeated_import_writes_nothing(store):
    reviews = [replace(REVIEW, id=str(number)) for number in range(5000)]
    put(store, reviews)
    revision = store.counts.revision("App")
    put(store, reviews, model="another")
    assert (store.counts.revision("App"), store.reviews.count("App")) == (revision, 5000)


def test_a_full_batch_of_edits_that_share_no_count(store):
    for edit in range(2):
        numbers = range(4000 * edit, 4000 * edit + 4000)
        put(store, [replace(REVIEW, id=str(n % 4000), time=10**9 + n * DAY, version=str(n)) for n in numbers])
    assert_counts_match_reviews(store, "App")
    assert min(store.counts.daily("App")) == (10**9 // DAY + 4000) * DAY


def test_a_correction_moves_counts_and_lasts_as_long_as_the_text(store):
    put(store, [REVIEW])
    assert store.write.correct("App", "1", REVIEW.text, issue="login")
    put(store, [REVIEW, replace(REVIEW, time=NOON + DAY, stars=5)])
    assert store.counts.totals("App") == {Cell("1.0", 5, Labels("en", "positive", "login")): 1}
    assert [review.id for review in store.reviews.corrected("App")] == ["1"]

    put(store, [replace(REVIEW, time=NOON + 2 * DAY, text="Slow")])
    assert store.reviews.get("App", "1").labels.issue == "other"
    assert store.reviews.corrected("App") == []
    assert not store.write.correct("App", "1", REVIEW.text, issue="login")
    assert_counts_match_reviews(store, "App")


def test_relabelling_keeps_what_a_person_set(store):
    put(store, [REVIEW])
    store.write.correct("App", "1", REVIEW.text, sentiment="neutral")
    predictions = Predictions([Labels("en", "negative", "login", ("ads",))], [0.1], "new")
    store.write.relabel(store.reviews.newest("App", 1), predictions)
    review = store.reviews.get("App", "1")
    assert (review.labels, review.model, review.corrected) == (Labels("en", "neutral", "login", ("ads",)), "new", 1)
    assert_counts_match_reviews(store, "App")


def test_a_later_simulation_starts_from_empty_and_shuts_out_the_earlier(store):
    app = "App (simulated)"
    put(store, [REVIEW], started=3)
    put(store, [replace(REVIEW, app=app, id="first")], started=1)
    assert store.counts.hourly(app).keys() == {NOON}
    put(store, [replace(REVIEW, app=app, id="second", time=NOON + DAY)], started=4)
    put(store, [replace(REVIEW, app=app, id="late")], started=1)
    assert [review.id for review in store.reviews.newest(app, 9)] == ["second"]
    assert_counts_match_reviews(store, app)
    assert (store.apps(), store.reviews.count("App")) == ([app, "App"], 1)


def test_removing_an_app_leaves_the_others_whatever_they_are_called(store):
    names = ["*", "a}:reviews", "{a}", "a"]
    put(store, [replace(REVIEW, app=name) for name in names])
    for removed, name in enumerate(names, 1):
        store.write.remove(name)
        assert [store.reviews.count(app) for app in store.apps()] == [1] * (len(names) - removed)
    assert store.redis.keys() == []


def test_pages_give_each_review_once_while_more_arrive(store):
    put(store, [replace(REVIEW, id=f"a{number}", time=NOON + number // 25) for number in range(100)])
    seen = []
    for number, page in enumerate(store.reviews.pages("App", size=10)):
        seen += [review.id for review in page]
        put(store, [replace(REVIEW, id=f"z{number}", time=page[-1].time)])
    assert len(seen) == len(set(seen))
    assert set(seen) >= {f"a{number}" for number in range(100)}


def test_ranges_hold_their_start_but_not_their_end(store):
    put(store, [replace(REVIEW, id=str(hour), time=NOON + hour * HOUR) for hour in range(48)])
    assert list(store.counts.hourly("App", NOON + HOUR, NOON + 3 * HOUR)) == [NOON + HOUR, NOON + 2 * HOUR]
    assert [review.id for review in store.reviews.newest("App", 9, NOON + HOUR, NOON + 3 * HOUR)] == ["2", "1"]
    assert store.reviews.span("App") == (NOON, NOON + 47 * HOUR)


def test_a_rejection_counts_once(store):
    rejection = Rejection("a.csv line 3", "no date", "abc")
    store.health.reject([rejection, rejection])
    store.health.reject([rejection])
    assert store.health.rejected() == [rejection]


def test_a_newer_store_is_refused_and_left_alone(store):
    store.redis.set(keys.FORMAT, FORMAT + 1)
    with pytest.raises(UserError, match="upgrade"):
        store.check_format()
    assert int(store.redis.get(keys.FORMAT)) == FORMAT + 1


def test_a_redis_that_can_lose_writes_is_named(store):
    assert store.risks() == []
    store.redis.config_set("appendfsync", "everysec")
    try:
        assert ["appendfsync everysec" in risk for risk in store.risks()] == [True]
    finally:
        store.redis.config_set("appendfsync", "always")


def test_a_bad_url_is_not_repeated_in_the_error():
    with pytest.raises(UserError) as error:
        Store("secret@localhost")
    assert "secret" not in str(error.value)
