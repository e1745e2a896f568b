"""What every page has: the tabs, the filters, the real dates, and something to say when there is nothing to show."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import NamedTuple

import streamlit as st
from redis import RedisError

from reviewpulse.dashboard import filters, review_dialog
from reviewpulse.dashboard.drawing import refreshing, show, trouble_shown
from reviewpulse.dashboard.pages import alerts, issues, live, releases, reviews, try_it
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import View


class Page(NamedTuple):
    title: str
    draw: Callable[[Site, View], None]
    filters: tuple[str, ...]  # those that apply to it


PAGES = {
    "": Page("Live", live.draw, filters.ALL),
    "issues": Page("Issues", issues.draw, filters.ALL),
    "releases": Page("Releases", releases.draw, ("apps", "versions", "languages")),
    "reviews": Page("Reviews", reviews.draw, filters.ALL),
    "alerts": Page("Alerts", alerts.draw, ("apps",)),
    "try": Page("Try it", try_it.draw, ()),
}
_STYLE = "".join(sheet.read_text("utf-8") for sheet in sorted(files(__package__).joinpath("style").iterdir(), key=str))
_ICON = files(__package__).joinpath("icon.svg").read_text("utf-8")  # Streamlit fetches its own icons from Google
_SCRIPT = files(__package__).joinpath("browser.js").read_text("utf-8")


def draw(site: Site) -> None:
    st.session_state["pages"] = pages = {
        path: st.Page(partial(_draw_page, site, path), title=page.title, url_path=path or "live", default=not path)
        for path, page in PAGES.items()
    }
    st.navigation(list(pages.values()), position="hidden").run()


def _draw_page(site: Site, path: str) -> None:
    page = PAGES[path]
    st.set_page_config(f"{page.title} · reviewpulse", _ICON, layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    if path != "reviews":
        reviews.forget_search()
    tabs, view = st.empty(), View()
    with trouble_shown():
        try:
            view = View.of((name, value) for name in st.query_params for value in st.query_params.get_all(name))
        finally:
            with tabs:
                show("tabs", pages=PAGES, current=path, view=view.scope)
        if not page.filters:
            page.draw(site, view)
        elif not (apps := _apps(site)) or not set(view.apps) <= set(apps):
            _wait_for_reviews(site, view)
        else:
            view = view.among(apps)
            filters.draw(site, view, apps, page.filters)
            page.draw(site, view)
            review_dialog.open_if_asked(site)


def _apps(site: Site) -> list[str]:
    try:
        site.store.check_format()
        return site.store.apps()
    except RedisError:
        return []


@refreshing
def _wait_for_reviews(site: Site, view: View) -> None:
    apps = site.store.apps()
    missing = [app for app in view.apps if app not in apps]
    if apps and not missing:
        st.rerun()
    show("empty", missing=missing, apps=apps)
