import csv
import re
import time
from pathlib import Path

from playwright.sync_api import expect

from reviewpulse.review import Review
from reviewpulse.store.health import WorkerReport
from reviewpulse.store.search import READ_LIMIT
from tests.dashboard.sample import APP, ARABIC, LAST_DAY, LOCKED_OUT, START
from tests.pipeline import put


def choose(page, control, option):
    page.get_by_role("combobox", name=control, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_issues_lead_from_a_class_to_its_phrases_and_their_reviews(page):
    page.open("/issues")
    expect(page.locator('.issues [aria-current="true"]')).to_contain_text(re.compile(r"Login\s+60"))
    expect(page.locator(".issues")).to_contain_text(re.compile(r"Update\s+60"))
    expect(page.locator(".issues + footer")).to_contain_text(re.compile(r"113 raise no issue\s+1 unknown"))
    page.get_by_text("Hajj five").click()
    expect(page.locator(".issues > a")).to_have_count(5)
    page.locator(".sayings").get_by_text("code never arrives").click()
    expect(page.locator(".review").first).to_contain_text(LOCKED_OUT)
    expect(page.locator(".review mark").first).to_have_text("code")


def test_releases_get_a_verdict_against_the_one_before(page):
    page.open("/releases")
    expect(page.locator(".versions .name b")).to_have_text(["2.0.0", "1.10.0", "1.9.0", "No version"])
    expect(page.locator(".versions > a").first).to_contain_text(re.compile(r"Worse\s*against 1.10.0"))
    page.locator(".versions > a").nth(1).click()
    expect(page.locator(".chosen")).to_contain_text("Builds: 1.10.0.0, 1.10.0.1")
    expect(page.locator(".changes > a").first).to_contain_text(re.compile("20.0%.*20.0%.*No clear change", re.S))
    page.get_by_text("Read its 120 reviews").click()
    expect(page.get_by_role("heading", name="120 reviews")).to_be_visible()


def test_an_alert_in_the_history_opens_on_its_reviews(page):
    page.open("/alerts")
    page.locator("a.incident", has_text="Open").click()
    expect(page.get_by_role("heading", name="61 reviews")).to_be_visible()


def test_reviews_are_paged_searched_filtered_and_downloaded(page):
    page.open("/reviews")
    page.get_by_role("button", name="Older").click()
    expect(page.locator(".heading")).to_contain_text("showing 21–40")
    expect(page.locator(".heading")).to_be_in_viewport()
    search = page.get_by_placeholder("Search the text")
    search.fill("الاعلانات كثيره")
    search.press("Enter")
    expect(page.locator(".review .text")).to_have_text([ARABIC])
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [ARABIC]
    search.fill("")
    search.press("Enter")
    expect(page.locator(".review")).to_have_count(20)
    page.get_by_text("Stars and text disagree").click()
    expect(page.locator(".review .text")).to_have_text([ARABIC])
    expect(page).to_have_url(re.compile("disagree=true"))


def test_a_search_says_how_far_it_has_looked_and_goes_on(page, served):
    texts = ["needle", *["hay"] * (READ_LIMIT + 10)]
    put(served, [Review("Big", str(row), START + row, 5, "", text) for row, text in enumerate(texts)])
    page.open("/reviews?app=Big&search=NEEDLE")
    expect(page.locator(".heading")).to_contain_text("looked back to 1 Jan 2025, 00:00 UTC")
    page.get_by_role("button", name="Look further back").click()
    expect(page.locator(".review .text")).to_have_text(["needle"])


def test_new_reviews_disturb_neither_typing_nor_reading(page, served):
    page.open("/reviews")
    expect(page.locator(".review")).to_have_count(20)
    page.locator(".review").first.evaluate("review => review.id = 'being-read'")
    page.get_by_placeholder("Search the text").press_sequentially("half a wo")
    put(served, [Review(APP, "new", LAST_DAY + 80_000, 5, "", "Just in")])
    expect(page.get_by_role("button", name="show the latest")).to_be_visible()
    expect(page.locator(".review").first).to_have_id("being-read")
    expect(page.get_by_placeholder("Search the text")).to_have_value("half a wo")
    page.get_by_placeholder("Search the text").fill("")
    page.get_by_role("button", name="show the latest").click()
    expect(page.locator(".review").first).to_contain_text("Just in")


def test_a_review_shows_its_telling_words_and_a_correction_moves_the_counts(page, served):
    page.open("/reviews?issue=login")
    page.get_by_text("Details").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".reason p mark").first).to_be_visible()
    choose(page, "Correct issue", "Registration")
    dialog.get_by_role("button", name="Save correction").click()
    expect(page.locator(".review").first).to_contain_text(re.compile(r"Registration\s+Corrected"))
    assert [(review.id, review.labels.issue) for review in served.reviews.corrected(APP)] == [
        ("locked-59", "registration")
    ]
    page.get_by_role("link", name="Live").click()
    expect(page.locator(".issues")).to_contain_text(re.compile(r"Login\s+59.*Registration\s+1", re.S))


def test_a_typed_review_gets_its_labels(page):
    page.open("/try")
    page.get_by_role("textbox").fill("Terrible, far too many ads")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator(".trial .chip").first).to_have_text("Negative")
    expect(page.locator(".trial .heading")).to_contain_text("Ads")
    expect(page.locator(".trial p mark.issue", has_text="ads")).to_be_visible()
    expect(page.locator('[class*="st-key-card-model"]')).to_contain_text("model")


def test_the_models_that_a_worker_serves_are_shown_and_used(page, served):
    report = {"partitions": 4, "rate": 0, "lag": 3, "stalled": False, "models": ["hajj"], "model": "hajj-0f"}
    served.health.report(WorkerReport(name="one", time=time.time() + 600, **report))
    page.open("/try")
    expect(page.locator(".card", has_text="Live models")).to_contain_text("hajj-0f on 1 worker")
    expect(page.locator('[class*="st-key-card-model"]')).to_have_count(2)


def test_no_page_is_wider_than_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    page.open()
    parts = {
        "Live": ".figures",
        "Issues": ".switch",
        "Releases": ".changes",
        "Reviews": ".review",
        "Alerts": "a.incident",
    }
    for name, part in (parts | {"Try it": ".trial"}).items():
        page.locator(".tabs").get_by_text(name).click()
        expect(page.locator(part).first).to_be_visible()
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 360, name
    page.set_viewport_size(size)
