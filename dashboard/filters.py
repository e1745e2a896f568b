"""Controls that show the page's address and write to it."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import streamlit as st

from reviewpulse.dashboard.answers import unhurried
from reviewpulse.dashboard.markup import LANGUAGES
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import ALL_TIME, RANGES, RECENT, View
from reviewpulse.dashboard.window import select
from reviewpulse.review import EARLIEST, is_simulated
from reviewpulse.store.search import NO_VERSION
from reviewpulse.trends.releases import release_of, release_order
from reviewpulse.trends.timeline import issues_of

ALL = ("apps", "range", "versions", "languages")
DATES = "dates"
RANGE_NAMES = {
    RECENT: "Recent",
    **{key: f"Last {name}" for key, (name, _) in RANGES.items()},
    ALL_TIME: "All time",
    DATES: "Chosen dates",
}


class Choices(NamedTuple):
    versions: list[str]
    issues: list[str]


def bound(view: View, name: str, value: Any = None, change: Callable[[Any], View] | None = None) -> dict[str, Any]:
    """The arguments that tie a control to one field of the view."""
    key, value = f"filter-{name}", getattr(view, name) if value is None else value
    many = isinstance(value, tuple)
    if key not in st.session_state or (tuple(st.session_state[key]) if many else st.session_state[key]) != value:
        st.session_state[key] = list(value) if many else value

    def write() -> None:
        chosen = tuple(st.session_state[key]) if many else st.session_state[key]
        st.query_params.from_dict((change(chosen) if change else view.but(**{name: chosen})).query())

    return {"key": key, "on_change": write}


def draw(site: Site, view: View, apps: list[str], wanted: tuple[str, ...]) -> None:
    versions = choices(site, view).versions
    with st.container(horizontal=True, key="filters"):
        _apps(view, apps)
        if "range" in wanted:
            _range(site, view)
        if "versions" in wanted:
            st.multiselect(
                "Versions",
                dict.fromkeys([*versions, *view.versions]),
                format_func=lambda version: "No version" if version == NO_VERSION else version,
                placeholder="All versions",
                label_visibility="collapsed",
                **bound(view, "versions"),
            )
        if "languages" in wanted:
            st.multiselect(
                "Languages",
                dict.fromkeys([*LANGUAGES, *view.languages]),
                format_func=lambda language: LANGUAGES.get(language, language),
                placeholder="All languages",
                label_visibility="collapsed",
                **bound(view, "languages"),
            )
    st.session_state["choices"] = apps, versions


def redraw_if_choices_changed(site: Site, view: View) -> None:
    """For parts that refresh: a new app or release belongs in the filters, which lie outside them."""
    if st.session_state["choices"] != (site.store.apps(), choices(site, view).versions):
        st.rerun()


def _apps(view: View, apps: list[str]) -> None:
    """One app is a click away. "All apps" turns the list into one from which some can be taken out."""

    def of(chosen: tuple[str, ...]) -> View:
        return view.but(apps=chosen, versions=(), release="")

    if len(view.apps) > 1:
        st.multiselect("Apps", apps, label_visibility="collapsed", **bound(view, "apps", change=of))
        return
    alike = tuple(app for app in apps if is_simulated(app) == is_simulated(view.apps[0]))
    st.selectbox(
        "App",
        [*apps, *[""] * (len(alike) > 1)],
        format_func=lambda app: app or "All apps",
        icon=":material/apps:",
        label_visibility="collapsed",
        **bound(view, "app", view.apps[0], lambda app: of((app,) if app else alike)),
    )


def _range(site: Site, view: View) -> None:
    def between(days: tuple[date, ...]) -> View:
        return view.but(range=RECENT, since=str(days[0]), until=str(days[-1])) if days else view

    def days_shown() -> tuple[date, date]:
        selection = select(site.store, view)
        return _date(selection.start), _date(selection.end - 1)

    def ranged(chosen: str) -> View:
        return between(days_shown()) if chosen == DATES else view.but(range=chosen, since="", until="")

    current = DATES if view.since or view.until else view.range
    tie = bound(view, "range", current, ranged)
    st.selectbox("Time range", RANGE_NAMES, format_func=RANGE_NAMES.__getitem__, label_visibility="collapsed", **tie)
    if current == DATES:
        key = f"filter-dates-{view.since}-{view.until}"

        def write() -> None:
            if len(st.session_state[key]) == 2:
                st.query_params.from_dict(between(st.session_state[key]).query())

        days = days_shown()
        earliest = min(days[0], _date(EARLIEST))
        st.date_input("Dates, in UTC", days, earliest, key=key, on_change=write, label_visibility="collapsed")


def _date(second: int) -> date:
    return datetime.fromtimestamp(second, UTC).date()


def choices(site: Site, view: View) -> Choices:
    return _choices(site, View(apps=view.apps))


@unhurried
def _choices(site: Site, view: View) -> Choices:
    cells = [cell for app in view.apps for cell in site.store.counts.totals(app)]
    releases = sorted(set(map(release_of, {cell.version for cell in cells})), key=release_order, reverse=True)
    issues = sorted({issue for cell in cells for issue in issues_of(cell.labels)})
    return Choices([release or NO_VERSION for release in releases], issues)
