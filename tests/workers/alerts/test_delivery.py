import json
import logging
import sys
import threading
import time
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest
from msgspec.structs import replace

from benchmarks.made_up import Stream
from reviewpulse.review import DAY, HOUR, Review, iso
from reviewpulse.settings import Settings
from reviewpulse.store import Store, keys
from reviewpulse.store.alerts import current_alerts
from reviewpulse.store.deliveries import DeliveryLog, Outbox
from reviewpulse.store.sources import SourceState
from reviewpulse.workers.alerts import watch_alerts
from reviewpulse.workers.alerts.notices import trial_notice
from reviewpulse.workers.alerts.slack import slack_message
from reviewpulse.workers.alerts.watch import Watcher
from tests.made_up_reviews import reviews_of, store_reviews
from tests.pipeline import eventually, reviewpulse

NOW = int(time.time()) // HOUR * HOUR


def incident(hours_ago=3, app="App", texts=("",)):
    """A calm month, and 30 login complaints in one hour. With no texts to quote, no process is started for them."""
    start = NOW - hours_ago * HOUR
    calm = reviews_of(Stream().add(5, start - 30 * DAY, 29 * 24, negative=0), app)
    return calm + [Review(app, str(n), start + n, 1, "", texts[n % len(texts)]) for n in range(30)]


def work(store, settings, rounds=3):
    """A worker's short life, without the waits between messages."""
    watcher = Watcher(store, settings)
    for _ in range(rounds):
        watcher.look()
        store.redis.delete(keys.pause("webhook"), keys.pause("Slack"))
        watcher.send()


def test_two_workers_send_an_alert_once_to_each_channel(store, webhook, slack):
    texts = (
        "I cannot log in since this morning",
        "Can't log in, <!channel> see http://evil.example",
        "I can't log in again!",
    )
    store_reviews(store, incident(app="Maps & More", texts=texts))
    settings = Settings(webhook=webhook.url, slack_webhook=slack.url, dashboard_url="https://pulse.example/")
    stop = threading.Event()
    workers = [threading.Thread(target=watch_alerts, args=(Store(store.url), settings, stop)) for _ in range(2)]
    for worker in workers:
        worker.start()
    stop.set()  # as at the end of a headless run
    for worker in workers:
        worker.join()
    (alert,), (message,), (posted,) = current_alerts(store, settings), webhook.messages, slack.messages
    assert (message["id"], message["event"], message["alert"]) == (alert.id, "opened", alert.summary())
    assert message["title"] == "Maps & More: Surge of negative reviews: login"
    assert message["phrases"][0] == "can't log in"
    assert sorted(message["quotes"]) == sorted(texts)
    assert message["url"].startswith("https://pulse.example/reviews?")
    assert parse_qs(urlsplit(message["url"]).query)["app"] == ["Maps & More"]
    assert "since this morning" in json.dumps(posted)
    assert "<!channel>" not in json.dumps(posted)


def test_an_alert_resolves_under_the_same_id_after_a_restart(store, webhook):
    store_reviews(store, incident(hours_ago=40))
    work(store, Settings(webhook=webhook.url))
    store.sources.save(SourceState(name="feed", app="App", kind="feed", polled=NOW, stopped=True))
    work(store, Settings(webhook=webhook.url))
    work(store, Settings(webhook=webhook.url))
    assert webhook.events() == ["opened", "resolved"]
    assert webhook.tries == [f"{webhook.messages[0]['id']}-{number}" for number in (1, 2)]


@pytest.mark.parametrize("status", [500, 404, 302])
def test_a_failing_channel_is_tried_again_after_a_restart_and_holds_up_no_other(store, webhook, slack, status, caplog):
    caplog.set_level(logging.DEBUG)
    settings, webhook.answers = Settings(webhook=webhook.url, slack_webhook=slack.url), [status] * 2
    store_reviews(store, incident())
    work(store, settings)
    assert (len(slack.messages), webhook.messages) == (1, [])
    (problem,) = DeliveryLog(store.redis).problems()
    assert f"HTTP {status}" in problem
    work(store, settings)
    assert (len(slack.messages), webhook.events()) == (1, ["opened"])
    assert len(set(webhook.tries)) == 1
    assert DeliveryLog(store.redis).problems() == []
    assert "s3cret" not in caplog.text + problem


def test_every_worker_waits_as_long_as_the_channel_asks(store, webhook):
    webhook.answers = [429]
    store_reviews(store, incident())
    work(store, Settings(webhook=webhook.url), rounds=2)
    Watcher(store, Settings(webhook=webhook.url)).send()
    assert len(webhook.tries) == 1
    assert store.redis.ttl(keys.pause("webhook")) > 60


def test_a_message_that_is_refused_for_good_or_too_old_does_not_block_the_next(store, webhook, caplog):
    settings, webhook.answers = Settings(webhook=webhook.url), [400]
    notices = [replace(trial_notice(settings), created=iso(NOW - age)) for age in (3 * DAY, 0, 0)]
    for notice in notices:
        Outbox(store.redis, "webhook").add(msgspec.json.encode(notice))
    work(store, settings)
    assert [message["id"] for message in webhook.messages] == [notices[2].id]
    assert caplog.text.count("was not delivered") == 2


def test_importing_history_is_silent(store, webhook):
    store_reviews(store, incident(hours_ago=50))
    work(store, Settings(webhook=webhook.url))
    assert len(current_alerts(store, Settings())) == 1
    assert webhook.tries == []


def test_half_an_import_is_not_judged(store, webhook):
    reviews = [Review("App", str(n), NOW - 30 * DAY + 900 * n, 1 if n % 4 else 5, "", "") for n in range(30 * 96)]
    watcher = Watcher(store, Settings(webhook=webhook.url))
    store_reviews(store, reviews[:96] + reviews[-150:])
    assert current_alerts(store, Settings()) != []
    watcher.look()
    store_reviews(store, reviews)
    watcher.part()
    assert webhook.tries == []


def test_simulations_send_only_when_asked_and_then_on_each_pass(store, webhook):
    reviews = incident(hours_ago=2, app="App (simulated)")
    store_reviews(store, reviews, started=1)
    work(store, Settings(webhook=webhook.url))
    assert webhook.tries == []
    for started in (2, 3):
        store_reviews(store, incident(hours_ago=9000, app="App (simulated)"), started)
        work(store, Settings(webhook=webhook.url, alert_simulations=True))
    assert webhook.events() == ["opened", "opened"]


def test_a_source_that_keeps_failing_sends_one_notice_and_one_all_clear(store, webhook):
    now = int(time.time())
    source = SourceState(name="feed", app="App", kind="feed", heard=now, reason="HTTP 503")
    for failing_since, events in ((now - 60, 0), (now - 2 * HOUR, 1), (now - 2 * HOUR, 1), (None, 2)):
        store.sources.save(replace(source, failing_since=failing_since))
        work(store, Settings(webhook=webhook.url))
        assert webhook.events() == ["source_failing", "source_recovered"][:events]
    assert "HTTP 503" in webhook.messages[0]["details"][0]
    assert webhook.messages[0]["id"] == webhook.messages[1]["id"]


def test_the_thread_notices_an_incident_by_itself(store, webhook):
    reviews, stop = incident(), threading.Event()
    store_reviews(store, reviews[:-30])
    thread = threading.Thread(target=watch_alerts, args=(store, Settings(webhook=webhook.url), stop), daemon=True)
    thread.start()
    store_reviews(store, reviews)
    assert eventually(webhook.events) == ["opened"]
    stop.set()
    thread.join()


def test_an_alert_goes_out_even_if_its_quotes_cannot_be_had(store, webhook, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    store_reviews(store, incident(texts=["I cannot log in"]))
    work(store, Settings(webhook=webhook.url))
    assert [message["quotes"] for message in webhook.messages] == [[]]


def test_text_stays_text_in_slack():
    text = "<!channel> @here #general <https://evil.example|click> www.evil.example \u202e\x1b & 5.2.0 "
    notice = replace(trial_notice(Settings()), title=text * 3, details=[text], phrases=[text], quotes=[text * 99])
    message = slack_message(notice)
    *parts, link = (block["text"] for block in message["blocks"])
    assert {part["type"] for part in parts} == {"plain_text"}
    assert len(parts[0]["text"]) <= 150
    assert max(len(part["text"]) for part in parts) <= 3000
    for shown in (message["text"], *(part["text"] for part in parts)):
        assert not any(live in shown for live in ("<", "@here", "#general", "://", "evil.example", "\u202e", "\x1b"))
        assert "&amp; 5.2.0" in shown
    assert link["text"] == "<http://127.0.0.1:8501|Open the dashboard>"


def test_the_test_command_tries_every_channel_and_keeps_addresses_secret(webhook, slack):
    slack.shutdown()
    slack.server_close()
    env = {"REVIEWPULSE_WEBHOOK": webhook.url, "REVIEWPULSE_SLACK_WEBHOOK": slack.url, "REVIEWPULSE_LOG_LEVEL": "debug"}
    result = reviewpulse("test-alert", env=env, check=False)
    assert (result.returncode, webhook.events()) == (1, ["test"])
    assert "Slack address cannot be reached" in result.stderr
    assert "s3cret" not in result.stdout + result.stderr


@pytest.mark.parametrize("address", ["", "127.0.0.1/s3cret"])
def test_the_test_command_names_the_setting_to_mend(address):
    result = reviewpulse("test-alert", env={"REVIEWPULSE_WEBHOOK": address}, check=False)
    assert result.returncode == 1
    assert "REVIEWPULSE_WEBHOOK" in result.stderr
    assert "s3cret" not in result.stderr
