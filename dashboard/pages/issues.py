"""Issues: each class's trend, its rising phrases, and the reviews behind them."""

from typing import NamedTuple

import streamlit as st
from msgspec.structs import replace

from reviewpulse.dashboard import charts
from reviewpulse.dashboard.answers import shared
from reviewpulse.dashboard.drawing import refreshing, show
from reviewpulse.dashboard.incidents import alerts_of
from reviewpulse.dashboard.markup import class_name
from reviewpulse.dashboard.overview import overview
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.status import status
from reviewpulse.dashboard.view import View
from reviewpulse.dashboard.window import STEPS, select
from reviewpulse.labels import HAJJ_ISSUES
from reviewpulse.store.entry import StoredReview
from reviewpulse.store.search import Search
from reviewpulse.trends.phrases import Phrase, rising_phrases

SAMPLE = 1000  # reviews a side
ENOUGH_BEFORE = 10
PHRASES = 8
QUOTED = 6
PHRASE_LANGUAGES = ("en", "ar")


class Phrases(NamedTuple):
    rising: list[Phrase]
    commonest: list[Phrase]  # only where none rises
    compared: bool


class Sayings(NamedTuple):
    phrases: dict[str, Phrases]  # by language
    reviews: list[StoredReview]
    read: int


def draw(site: Site, view: View) -> None:
    only = HAJJ_ISSUES if view.hajj else ()
    telling = max(overview(site, view.scope).issues(only), key=lambda it: (it.name != "other", it.rose), default=None)
    view = view.scope.but(hajj=view.hajj, issue=view.issue or (telling.name if telling else ""))
    _counts(site, view, only)
    if view.issue:  # drawn once, so that nothing moves under someone who reads
        sayings = _sayings(site, view.scope.but(issue=view.issue))
        with st.container(horizontal=True, key="pair"):
            show("phrases", sayings=sayings, view=view)
            title = f"Latest “{class_name(view.issue)}” reviews"
            show("review_card", title=title, reviews=sayings.reviews, view=view, path="/issues")


@refreshing
def _counts(site: Site, view: View, only: tuple[str, ...]) -> None:
    seen = overview(site, view.scope)
    window, issues = seen.window, seen.issues(only)
    if issues and not view.issue:
        st.rerun()
    st.html(status(site, view, window))
    with st.container(horizontal=True, key="pair-counts"):
        show("issue_table", seen=seen, issues=issues, view=view, path="/issues")
        if view.issue:
            name = class_name(view.issue)
            chart = charts.trend(
                window, name, charts.ISSUE_COLOUR, seen.trend(view.issue), seen.table["reviews"].tolist()
            )
            charts.mark_incidents(chart, window, alerts_of(site, view.apps))
            with st.container(key="card-trend"):
                show("trend_heading", title=name, step=STEPS[window.periods.step], kind="issue")
                charts.draw_chart(chart, window, view.filters, 400, f"{name} reviews over time")


@shared
def _sayings(site: Site, view: View) -> Sayings:
    selection = select(site.store, view)
    earlier = replace(selection, start=2 * selection.start - selection.end, end=selection.start)
    reviews, before = (Search(site.store, each).go_on(SAMPLE) for each in (selection, earlier))
    phrases = {}
    for language in PHRASE_LANGUAGES:
        texts, old = ([each.text for each in side if each.labels.language == language] for side in (reviews, before))
        if texts:
            phrases[language] = _phrases(texts, old)
    return Sayings(phrases, reviews[:QUOTED], len(reviews))


def _phrases(texts: list[str], before: list[str]) -> Phrases:
    compared = len(before) >= ENOUGH_BEFORE
    rising = rising_phrases(texts, before, PHRASES) if compared else []
    return Phrases(rising, [] if rising else rising_phrases(texts, [], PHRASES), compared)
