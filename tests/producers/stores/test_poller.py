import time
from contextlib import nullcontext

import pytest
from msgspec.structs import replace

from reviewpulse.errors import UserError
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.producers.sender import Sender
from reviewpulse.producers.stores import client, poller
from reviewpulse.producers.stores.config import load
from reviewpulse.producers.stores.poller import Poller, Services
from reviewpulse.producers.stores.source import SourceError
from reviewpulse.review import DAY, HOUR, iso
from tests.pipeline import put
from tests.producers.stores.fake_stores import Listed

NOW = int(time.time())
FEED, CONNECT, PLAY = KINDS = ("app_store", "app_store_connect", "google_play")
every_kind = pytest.mark.parametrize("kind", KINDS)


def listed(count, newest=NOW - HOUR, first_id=1):
    return [Listed(first_id + number, newest - 60 * number) for number in range(count)]


class Broker:
    """Holds reviews in memory until they are counted, and loses them if `restarts` is set."""

    def __init__(self, store):
        self.store, self.waiting, self.restarts = store, [], False

    def send(self, reviews):
        self.waiting += reviews

    def wait_until_counted(self):
        waiting, self.waiting = self.waiting, []
        if self.restarts:
            raise UserError("Kafka does not answer")
        put(self.store, waiting)


@pytest.fixture
def broker(store):
    return Broker(store)


@pytest.fixture
def start(config, store, broker):
    def start(*kinds, **changed):
        [source], _ = load(config(*kinds, **changed), [])
        return Poller(source, Services(lambda: store, lambda _: nullcontext(broker)))

    return start


def stored(store):
    return [review for app in store.apps() for review in store.reviews.newest(app, 10_000)]


@every_kind
def test_a_review_arrives_with_its_title_time_stars_and_version(kind, start, stores, store):
    stores.publish(Listed(7, NOW - HOUR, 2, "بطيء", "Slow\r\nsince Monday "))
    assert start(kind).poll() == 1
    [review] = stored(store)
    assert (review.text, review.time, review.stars) == ("بطيء\nSlow\nsince Monday", NOW - HOUR, 2)
    assert review.version == ("" if kind == CONNECT else "2.10")


@pytest.mark.parametrize(("kind", "pages"), [(FEED, 9), (CONNECT, 3), (PLAY, 5)])
def test_all_pages_are_read_once_and_a_quiet_poll_costs_one_request(kind, pages, start, stores, store):
    stores.publish(*listed(401))
    polling = start(kind)
    assert (polling.poll(), len(stores.requests)) == (401, pages)
    assert (polling.poll(), len(stores.requests)) == (0, pages + 1)
    stores.publish(*listed(2, NOW - 60, 1000))
    assert (polling.poll(), len(stored(store)), polling.state.cursor) == (2, 403, NOW - 60)


@every_kind
def test_an_app_without_reviews_is_polled_successfully(kind, start):
    polling = start(kind)
    assert polling.poll() == 0 and polling.state.polled >= NOW


@pytest.mark.parametrize(("kind", "later"), [(FEED, 600), (CONNECT, 600), (CONNECT, 0), (PLAY, 600)])
def test_each_edit_replaces_the_review(kind, later, start, stores, store):
    polling = start(kind)
    for edit, (stars, body) in enumerate([(1, "Broken"), (3, "Better"), (5, "Fixed"), (1, "Broken")]):
        stores.publish(Listed(1, NOW - HOUR + edit * later, stars, "", body))
        assert (polling.poll(), polling.poll()) == (1, 0)
        assert [(review.stars, review.text) for review in stored(store)] == [(stars, body)]


@every_kind
def test_a_review_published_days_late_is_found_by_the_next_sweep(kind, start, stores):
    stores.publish(*listed(300))
    polling = start(kind)
    polling.poll()
    stores.publish(Listed(999, NOW - 3 * DAY))
    assert polling.poll() == 0
    polling._next_sweep -= HOUR
    assert polling.poll() == 1


@every_kind
def test_reviews_that_the_broker_lost_are_sent_again(kind, start, stores, store, broker):
    stores.publish(*listed(5, NOW - DAY))
    polling = start(kind)
    polling.poll()
    stores.publish(*listed(250, first_id=100))
    broker.restarts = True
    with pytest.raises(UserError):
        polling.poll()
    assert polling.state.cursor == NOW - DAY
    broker.restarts = False
    assert (polling.poll(), len(stored(store))) == (250, 255)


@every_kind
def test_a_poll_that_fails_between_pages_leaves_no_hole(kind, start, stores, store, broker):
    stores.publish(*listed(450))
    polling = start(kind)
    stores.trouble += [None, 400]
    with pytest.raises(SourceError, match="HTTP 400"):
        polling.poll()
    broker.wait_until_counted()
    store.sources.save(polling.state)
    assert 0 < start(kind).poll() < 450 == len(stored(store))


@every_kind
def test_passing_errors_are_retried_and_lasting_ones_reported(kind, start, stores):
    stores.publish(*listed(1))
    stores.trouble += [429, 500, 503]
    assert start(kind).poll() == 1
    stores.trouble += [503] * 4
    with pytest.raises(SourceError, match="HTTP 503 Service Unavailable"):
        start(kind).poll()
    stores.trouble.append(b"<html>Maintenance</html>")
    with pytest.raises(SourceError, match="not a JSON object"):
        start(kind).poll()


def test_an_expired_google_token_is_renewed(start, stores):
    polling = start(PLAY)
    polling.poll()
    stores.play_token = "another"
    stores.publish(*listed(1))
    assert polling.poll() == 1


def test_an_individual_apple_key_needs_no_issuer(start, stores):
    stores.publish(*listed(1))
    assert start(app_store_connect={"issuer_id": ""}).poll() == 1


def test_an_empty_page_does_not_end_the_list(start, stores):
    stores.publish(*listed(120))
    stores.trouble += [None, {"feed": {}}]
    assert start(FEED).poll() == 70
    stores.trouble.append({"tokenPagination": {"nextPageToken": "0"}})
    assert start(PLAY).poll() == 120


def test_a_feed_that_goes_blank_is_a_failure_and_not_a_quiet_app(start, stores):
    stores.publish(*listed(1))
    polling = start(FEED)
    polling.poll()
    stores.trouble.append({"feed": {}})
    with pytest.raises(SourceError, match="lists no reviews"):
        polling.poll()


def test_pages_that_repeat_end_the_poll(start, stores):
    stores.trouble += [{"tokenPagination": {"nextPageToken": "0"}}] * 2
    with pytest.raises(SourceError, match="circle"):
        start(PLAY).poll()


@pytest.mark.parametrize(("kind", "days_away", "reviews"), [(FEED, 1, 501), (PLAY, 8, 1)])
def test_reviews_beyond_the_stores_reach_are_reported(kind, days_away, reviews, start, stores, store):
    polling = start(kind)
    polling.state = replace(polling.state, cursor=NOW - days_away * DAY, polled=NOW - days_away * DAY)
    stores.publish(*listed(reviews))
    polling.poll(), polling.poll()
    [gap] = store.health.rejected()
    assert f"no longer offers all reviews since {iso(NOW - days_away * DAY)}" in gap.reason


@every_kind
def test_a_bad_review_is_rejected_once_and_does_not_move_the_cursor(kind, start, stores, store):
    stores.publish(Listed(1, NOW - HOUR), Listed(2, NOW + 900 * DAY), Listed(3, NOW - 2 * HOUR, stars=9))
    polling = start(kind)
    polling.poll()
    stores.publish(Listed(4, NOW - 60))
    polling.poll()
    assert (len(stored(store)), store.health.rejected_count(), polling.state.cursor) == (2, 2, NOW - 60)


def test_a_review_in_a_play_export_and_in_the_api_counts_once(start, stores, store, tmp_path):
    export = tmp_path / "reviews_202510.csv"
    export.write_text(
        "Package Name,Review Last Update Date and Time,Star Rating,Review Text,Review Link\n"
        f"com.example.tune,{iso(NOW - HOUR)},1,It crashes,http://example.com/?reviewId=gp-1&corpus=PUBLIC_REVIEWS\n",
        "utf-16",
    )
    put(store, next(open_files([export], ReadOptions())[0].chunks()).reviews)
    stores.publish(*listed(2))
    assert (start(PLAY).poll(), len(stored(store))) == (1, 2)


def test_moving_from_the_feed_to_app_store_connect_doubles_nothing(start, stores, store):
    stores.publish(*listed(3))
    feed = start(FEED)
    feed.poll()
    store.sources.save(feed.state)
    stores.publish(Listed(9, NOW - 60))
    assert (start(CONNECT).poll(), len(stored(store))) == (1, 4)


def test_a_poll_gives_up_when_no_worker_counts(config, stores, pipeline, monkeypatch):
    monkeypatch.setattr(poller, "PATIENCE", 0)
    stores.publish(*listed(1))
    [source], _ = load(config(FEED), [])
    polling = Poller(source, Services(lambda: pipeline.store, lambda waiting: Sender(pipeline.settings, waiting)))
    with pytest.raises(SourceError, match="no worker"):
        polling.poll()
    assert polling.state.cursor == 0


def test_requests_wait_for_the_hourly_quota(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    quota = client.Quota(3)
    for _ in range(4):
        quota.wait()
    assert pauses == [pytest.approx(HOUR, abs=60)]
