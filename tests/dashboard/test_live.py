import re
import time

from playwright.sync_api import expect

from reviewpulse.review import Rejection, Review
from reviewpulse.store.sources import SourceState
from tests.dashboard.sample import APP, ARABIC, LOCKED_OUT, MARKUP
from tests.pipeline import Pipeline, eventually, put, write_reviews


def test_the_counts_rise_during_a_replay(page, served, kafka, tmp_path):
    served.redis.flushall()
    with Pipeline(kafka, served, f"dashboard-{time.time_ns()}") as pipeline:
        pipeline.start_worker()
        pipeline.start("replay", write_reviews(tmp_path / "reviews.csv", 3000), "--rate", 30)
        page.open()
        seen = set()
        eventually(lambda: seen.add(page.locator(".so-far").inner_text(timeout=60_000)) or len(seen) == 3)
        expect(page.locator(".health")).to_contain_text("1 worker")
        expect(page.locator(".status")).to_contain_text("Simulation")
        expect(page.locator(".issues")).to_contain_text("Login")


def test_an_open_alert_comes_first_and_one_click_shows_its_reviews(page):
    page.open()
    alert = page.locator(".alert")
    expect(alert).to_contain_text("Surge of negative reviews: login")
    expect(alert).to_contain_text("2.0.0")
    expect(alert.locator("blockquote").first).to_have_text(LOCKED_OUT)
    expect(page.locator(".figures")).to_contain_text("204")
    expect(page.locator(".figures")).to_contain_text("20% the period before")
    expect(page.locator(".status")).to_contain_text(
        re.compile("29 Jan 2025 – 11 Feb 2025 UTC.*newest review .* ago", re.S)
    )
    page.evaluate("window.notReloaded = true")
    alert.get_by_text("Read the reviews").click()
    expect(page.get_by_role("heading", name="61 reviews")).to_be_visible()
    assert page.evaluate("window.notReloaded")
    page.go_back()
    expect(alert).to_be_visible()

    page.locator('.st-key-trend path[fill="#dd5a2c"]:not([fill-opacity])').last.click()
    expect(page).to_have_url(re.compile("/reviews.*from=2025-02-11.*sentiment=negative"))
    expect(page.get_by_role("heading", name="63 reviews")).to_be_visible()
    page.go_back()
    page.wait_for_timeout(1500)  # a refresh later, the old click must not lead away again
    expect(alert).to_be_visible()


def test_reviews_and_class_names_stay_text_and_arabic_reads_right_to_left(page):
    page.open()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    expect(page.locator(".issues")).to_contain_text("<b>lost luggage</b>")
    expect(page.locator(".brief").get_by_text(ARABIC)).to_have_css("direction", "rtl")
    assert page.locator(".review :is(img, strong, b)").count() == 0


def test_filters_are_kept_in_the_address_and_go_along_to_other_pages(page):
    page.open("/?language=ar")
    expect(page.locator(".figures strong").first).to_have_text("1")
    page.get_by_role("combobox", name="Time range").click()
    page.get_by_role("option", name="Last 7 days").click()
    expect(page.locator(".status")).to_contain_text("4 Feb 2025, 20:00")
    page.get_by_role("link", name="Issues", exact=True).click()
    expect(page).to_have_url(re.compile(f"/issues\\?app={APP}&range=7d&language=ar"))
    expect(page.locator(".issues > a")).to_have_count(1)
    page.open("/?from=yesterday")
    expect(page.locator(".blank")).to_contain_text("“yesterday” is no date")


def test_it_follows_the_latest_replay_and_hides_no_trouble(page, served):
    page.open()
    expect(page.locator(".health")).to_contain_text("No worker is running")
    put(served, [Review("Quiet *one*", "1", 1_600_000_000, 5, "", "Fine")], started=2)
    served.health.reject([Rejection("a.csv line 2", "no text")])
    failing = {"heard": int(time.time()), "failing_since": 1_700_000_000, "reason": "HTTP 401"}
    served.sources.save(SourceState(name="Feed 7", app=APP, kind="feed", **failing))
    expect(page.locator(".verdict")).to_contain_text("The newest of Quiet *one* is from 13 Sep 2020")
    expect(page.locator(".elsewhere")).to_contain_text(APP)
    expect(page.locator(".health")).to_contain_text("1 rejected")
    expect(page.locator(".notice")).to_contain_text(re.compile("Feed 7 has failed since 14 Nov 2023.*HTTP 401", re.S))


def test_an_empty_store_and_a_redis_that_is_down_say_so_and_recover(page, served, own_redis):
    served.redis.flushall()
    page.open()
    expect(page.locator(".blank")).to_contain_text("reviewpulse replay")
    put(served, [Review("First", "1", int(time.time()), 5, "", "Fine")])
    expect(page.locator(".verdict")).to_contain_text("No open alerts")
    own_redis.stop()
    try:
        expect(page.locator(".blank")).to_contain_text("Redis is down")
        page.open("/reviews")
        expect(page.locator(".blank")).to_contain_text("Redis is down")
    finally:
        own_redis.start()
    expect(page.locator(".review")).to_contain_text("Fine")
