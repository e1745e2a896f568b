from urllib.parse import parse_qsl, urlsplit

import pytest

from reviewpulse.dashboard import answers, window
from reviewpulse.dashboard.overview import overview
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import ALL_TIME, RANGES, RECENT, View
from reviewpulse.errors import UserError
from reviewpulse.review import DAY, HOUR, Review
from reviewpulse.settings import Settings
from reviewpulse.store.search import matching
from tests.pipeline import eventually, put

NEWEST = 1_735_689_600 + 9 * HOUR + 1234


def site_with(store, count, gap):
    put(store, [Review("A", str(row), NEWEST - row * gap, 1 + row % 5, "", "") for row in range(count)])
    return Site(Settings(), store)


@pytest.mark.parametrize("gap", [0, 1, 97, 2 * HOUR, 4 * DAY])
def test_any_history_fills_any_range_and_each_bar_holds_the_reviews_that_it_links_to(store, gap):
    site = site_with(store, 500, gap)
    for name in (RECENT, *RANGES, ALL_TIME):
        view = View(apps=("A",), range=name)
        seen = overview(site, view)
        assert seen.now["reviews"] == len(list(matching(store, window.select(store, view)))) > 0
        assert len(seen.table) <= window.MOST_WEEKS
        for index in (0, len(seen.table) // 2, -1):
            behind = matching(store, window.select(store, view.between(*seen.window.period(index))))
            assert seen.table["reviews"].iloc[index] == len(list(behind))


def test_a_steady_app_shows_no_change_although_its_last_day_has_only_begun(store):
    site = site_with(store, 2000, HOUR)
    for name in ("24h", "7d", "30d"):
        seen = overview(site, View(apps=("A",), range=name))
        assert seen.now["reviews"] == seen.before["reviews"]


def test_with_part_of_the_period_before_only_shares_are_compared(store):
    seen = overview(site_with(store, 240, HOUR), View(apps=("A",), range="7d"))
    assert (seen.counts_compare, seen.issues()[0].before) == (False, None)
    assert seen.before.negative_share == pytest.approx(0.6, abs=0.02)


def test_a_crowded_hour_is_cut_to_the_newest_reviews_and_says_so(store, monkeypatch):
    monkeypatch.setattr(window, "READ_LIMIT", 100)
    site = site_with(store, 500, 1)
    cut, whole = (overview(site, View(apps=("A",), range=name)) for name in ("1h", "24h"))
    assert (cut.now["reviews"], cut.window.shortened) == (100, True)
    assert (whole.now["reviews"], whole.window.shortened) == (500, False)


def test_browsers_share_an_answer_until_the_reviews_change(store, monkeypatch):
    monkeypatch.setattr(answers, "LONGEST_REST", 0)
    monkeypatch.setattr(answers, "LONGEST_LIFE", float("inf"))
    site, view = site_with(store, 10, HOUR), View(apps=("A",))
    assert overview(site, view) is overview(site, view)
    site_with(store, 11, HOUR)
    assert overview(site, view).now["reviews"] == 11


def test_an_answer_built_on_a_resting_one_catches_up_without_another_review(store):
    site, view = site_with(store, 10, HOUR), View(apps=("A",))
    outer = answers.shared(lambda site, view: overview(site, view).now["reviews"])
    overview(site, view)
    site_with(store, 11, HOUR)
    eventually(lambda: outer(site, view) == 11, seconds=answers.LONGEST_LIFE / 4)


def test_a_link_carries_the_whole_view():
    view = View(apps=("A & B", "حج"), range="7d", versions=("1.0",), stars=(1, 2), disagree=True, search="a=b #c")
    assert View.of(parse_qsl(urlsplit(view.link("/reviews")).query)) == view


@pytest.mark.parametrize("query", ["range=3w", "stars=9", "to=0001-01-01", "from=2025-02-02&to=2025-02-01"])
def test_a_wrong_address_is_explained(query):
    with pytest.raises(UserError):
        View.of(parse_qsl(query))
