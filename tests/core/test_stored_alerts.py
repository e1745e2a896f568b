import random
import time

import pytest

from benchmarks.made_up import Stream, at
from reviewpulse.review import DAY, HOUR, Review
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.alerts import complaints, current_alerts, share_sensitivity
from reviewpulse.store.sources import SourceState
from reviewpulse.trends.incidents import find_alerts
from tests.made_up_reviews import reviews_of, store_reviews

SETTINGS = Settings()


def eventful(seed):
    """Short and long faults, one inside another, a release, and a season's sleep."""
    stream = Stream(seed).usual((2, 12)[seed % 2], 110, version="1.0").add(40, at(200), 10 * 24, version="1.0")
    stream.fault(60, at(20), 10).fault(20, at(60), 12 * 24, "update", "1.1").fault(400, at(69), 6, "ads")
    return stream.fault(50, at(100), 24).fault(90, at(200), 24)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("order", ["in time", "late", "newest first", "shuffled"])
def test_the_stored_list_equals_a_fresh_one_after_every_batch(store, seed, order):
    stream, chance = eventful(seed), random.Random(seed)
    reviews = reviews_of(stream)
    delay = {"in time": 0, "late": 3e5, "newest first": 0, "shuffled": 1e12}[order]
    reviews.sort(key=lambda review: review.time + delay * chance.random(), reverse=order == "newest first")
    size = len(reviews) // (30 if order in ("in time", "late") else 5)
    for start in range(0, len(reviews), size):
        store_reviews(store, reviews[start : start + size])
        assert current_alerts(store, SETTINGS) == find_alerts("App", store.counts.hourly("App"))
    assert current_alerts(store, SETTINGS) == find_alerts("App", stream.hourly)
    assert len(current_alerts(store, SETTINGS)) >= 5


def test_a_new_review_reads_only_recent_counts(store):
    *history, newest = reviews_of(Stream().usual(10, 400).fault(90, at(50), 12))
    store_reviews(store, history)
    alerts = current_alerts(store, SETTINGS)
    store_reviews(store, [newest])
    store.redis.config_resetstat()
    assert current_alerts(Store(store.url), SETTINGS) == alerts != []
    assert store.redis.info("commandstats")["cmdstat_hgetall"]["calls"] < 40


def test_corrections_and_removal_take_an_alert_away(store):
    usual, fault = reviews_of(Stream().usual(10, 40)), reviews_of(Stream().fault(200, at(30), 2, version="2"))
    store_reviews(store, usual + fault)
    assert len(current_alerts(store, SETTINGS)) == 1
    for review in fault:
        store.write.correct("App", review.id, review.text, "positive", "none")
    assert current_alerts(store, SETTINGS) == []
    store.write.remove("App")
    assert current_alerts(store, SETTINGS, "App") == []


def test_a_poll_resolves_the_alert_of_a_quiet_app(store):
    store_reviews(store, reviews_of(Stream().usual(3, 30).fault(100, at(30), 6)))
    assert current_alerts(store, SETTINGS)[0].summary()["resolved"] is None
    store.sources.save(SourceState(name="feed", app="App", kind="feed", polled=at(33)))
    assert current_alerts(store, SETTINGS)[0].summary()["resolved"].startswith("2022-02-08T")


def test_a_review_dated_tomorrow_does_not_resolve_an_alert(store):
    hour = int(time.time()) // HOUR * HOUR
    calm = reviews_of(Stream().add(5, hour - 30 * DAY, 29 * 24, negative=0))
    store_reviews(store, [*calm, *reviews_of(Stream().fault(900, hour - 2 * HOUR, 2))])
    store_reviews(store, [Review("App", "ahead", hour + 40 * HOUR, 5, "", "Fine")])
    assert [alert.resolved for alert in current_alerts(store, SETTINGS)] == [None]


def test_apps_are_judged_apart_and_listed_together(store):
    for app, day in (("B", 20), ("A", 30), ("Calm", 99)):
        store_reviews(store, reviews_of(Stream().usual(5, 35).fault(100 * (day < 35), at(day), 6), app))
    assert [alert.app for alert in current_alerts(store, SETTINGS)] == ["B", "A"]
    (alert,) = current_alerts(store, SETTINGS, "A")
    during, before = complaints(store, alert)
    assert len(during) == alert.negative
    assert max(review.time for review in before) < alert.since


def test_alerts_can_be_read_while_redis_is_full(store):
    store_reviews(store, reviews_of(Stream().usual(5, 35).fault(100, at(30), 6)))
    store.redis.config_set("maxmemory", 1)
    try:
        assert len(current_alerts(store, SETTINGS)) == 1
    finally:
        store.redis.config_set("maxmemory", 0)


def test_readers_use_the_workers_sensitivity(store):
    store_reviews(store, reviews_of(Stream().usual(30, 40).fault(10, at(30), 24)))
    assert len(current_alerts(store, SETTINGS)) == 1
    share_sensitivity(store, Settings(sensitivity=0.25))
    assert current_alerts(store, SETTINGS) == []
