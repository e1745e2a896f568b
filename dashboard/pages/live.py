"""Live: whether something is wrong now."""

from typing import NamedTuple

import streamlit as st
from msgspec.structs import replace

from reviewpulse.dashboard import charts
from reviewpulse.dashboard.answers import shared, unhurried
from reviewpulse.dashboard.drawing import refreshing, show
from reviewpulse.dashboard.filters import redraw_if_choices_changed
from reviewpulse.dashboard.incidents import alerts_of, evidence, view_of
from reviewpulse.dashboard.markup import render
from reviewpulse.dashboard.overview import Overview, overview
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.status import silent_apps, status
from reviewpulse.dashboard.view import View
from reviewpulse.dashboard.window import FEWEST_PERIODS, STEPS, WEEK, Window
from reviewpulse.labels import NEGATIVE
from reviewpulse.review import DAY, HOUR, is_simulated
from reviewpulse.store.search import Search, Selection, stored_counts
from reviewpulse.trends.releases import compare_releases
from reviewpulse.trends.usual import HISTORY, Band, usual_range

LATEST = 6
_LATEST_READ = 5000
_MARKED_REVIEWS = 10  # a release with fewer is not marked


class Panels(NamedTuple):
    seen: Overview
    chart: charts.Options
    heading: str
    issues: str
    latest: str


def draw(site: Site, view: View) -> None:
    _draw(site, view.scope)


@refreshing
def _draw(site: Site, view: View) -> None:
    redraw_if_choices_changed(site, view)
    panels = _panels(site, view)
    seen, store = panels.seen, site.store
    st.html(status(site, view, seen.window))
    st.html(_alerts(site, view, seen.window))
    show("figures", seen=seen, view=view, total=sum(map(store.reviews.count, view.apps)), rate=store.health.rate())
    with st.container(key="card-trend"):
        st.html(panels.heading)
        charts.draw_chart(panels.chart, seen.window, view.but(sentiment=NEGATIVE), 290, "Negative reviews over time")
    with st.container(horizontal=True, key="pair"):
        st.html(panels.issues)
        st.html(panels.latest)


def _alerts(site: Site, view: View, window: Window) -> str:
    """Other apps' open alerts get a line each, so that the choice of app hides no real incident."""
    simulation = any(map(is_simulated, view.apps))
    apps = tuple(app for app in site.store.apps() if simulation or not is_simulated(app))
    unresolved = [alert for alert in alerts_of(site, apps) if not alert.resolved]
    return render(
        "open_alerts",
        alerts=[(alert, its := view_of(alert), evidence(site, its)) for alert in unresolved if alert.app in view.apps],
        elsewhere=[alert for alert in unresolved if alert.app not in view.apps],
        last=next(iter(alerts_of(site, view.apps)), None),
        silent=silent_apps(site, View(apps=view.apps)),
        young=window.newest - window.oldest < WEEK,
        view=view,
    )


@shared
def _panels(site: Site, view: View) -> Panels:
    seen = overview(site, view)
    window, table = seen.window, seen.table
    chart = charts.trend(
        window, "Negative", charts.NEGATIVE_COLOUR, table[NEGATIVE].tolist(), table["reviews"].tolist()
    )
    charts.mark_usual(chart, _usual(site, view, window.selection, window.periods))
    charts.mark_incidents(chart, window, alerts_of(site, view.apps))
    charts.mark_releases(chart, window, _arrivals(site, view, window.periods))
    latest = Search(site.store, window.selection).go_on(LATEST, _LATEST_READ)
    few_hours = window.periods.step == HOUR and len(window.periods) < FEWEST_PERIODS and view.start is view.end is None
    finer = view.link("/", range="10m") if few_hours else ""
    return Panels(
        seen,
        chart,
        render("trend_heading", title="Negative reviews", step=STEPS[window.periods.step], kind=NEGATIVE, finer=finer),
        render("issue_table", seen=seen, issues=seen.issues(), view=view, path="/reviews"),
        render("review_card", title="Latest reviews", reviews=latest, view=view, path="/"),
    )


@unhurried
def _usual(site: Site, view: View, selection: Selection, periods: range) -> list[Band | None]:
    history = replace(selection, start=periods.start // DAY * DAY - HISTORY - DAY, end=_midnight_after(periods))
    return usual_range(stored_counts(site.store, history, max(periods.step, HOUR)), periods)


@unhurried
def _arrivals(site: Site, view: View, periods: range) -> dict[str, int]:
    """The day on which each release became common. One that was there from the start did not arrive."""
    start = periods.start // DAY * DAY - HISTORY
    arrivals: dict[str, int] = {}
    for app in view.apps if periods.step >= HOUR else ():
        daily = site.store.counts.daily(app, start, _midnight_after(periods))
        arrivals |= {
            release.name: release.first_seen
            for release in compare_releases(daily)
            if release.name and release.first_seen > min(daily) and release.reviews >= _MARKED_REVIEWS
        }
    return arrivals


def _midnight_after(periods: range) -> int:
    return (periods[-1] + periods.step - 1) // DAY * DAY + DAY
