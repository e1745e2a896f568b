"""Reviews: search, filters, paging and download. The list stands still while someone reads it."""

from dataclasses import dataclass

import streamlit as st

from reviewpulse.dashboard.answers import revisions
from reviewpulse.dashboard.drawing import refreshing, show
from reviewpulse.dashboard.filters import bound, choices
from reviewpulse.dashboard.markup import class_name
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.status import status
from reviewpulse.dashboard.view import DOWNLOAD, MAX_SEARCH, View
from reviewpulse.dashboard.window import Window, select, window_of
from reviewpulse.labels import NO_ISSUE, SENTIMENTS, UNKNOWN
from reviewpulse.review import DAY, HOUR
from reviewpulse.store.search import READ_LIMIT, Search, Selection, stored_counts

PAGE = 20
FOUND_AHEAD = 500
_PHRASE_READ_LIMIT = READ_LIMIT // 2  # stemming costs more than folding


@dataclass
class _Reading:
    """One browser's place in one search."""

    view: View
    window: Window
    selection: Selection
    search: Search
    revisions: list[str]
    total: int | None  # known beforehand where the counters can tell
    page: int = 0
    must_read: bool = True


def draw(site: Site, view: View) -> None:
    view = view.filters
    _filters(site, view)
    reading = st.session_state.pop("reading", None)  # a search that Redis broke off must not be taken up again
    if reading is None or reading.view != view:
        reading = _begin(site, view)
    first, search = reading.page * PAGE, reading.search
    if reading.must_read and len(search.found) <= first + PAGE:
        search.go_on(first + FOUND_AHEAD, _PHRASE_READ_LIMIT if view.phrase else READ_LIMIT)
    reading.must_read, st.session_state["reading"] = False, reading
    current = (site.store.reviews.get(review.app, review.id) for review in search.found[first : first + PAGE])
    _status(site, reading)
    pinned = view.between(reading.selection.start, reading.selection.end)
    show(
        "review_list",
        reviews=list(filter(None, current)),
        first=first,
        search=search,
        total=reading.total,
        view=view,
        older=reading.window.oldest < reading.selection.start,
        download=pinned.link(DOWNLOAD),
    )
    _paging(reading)


def forget_search() -> None:
    st.session_state.pop("reading", None)


def _begin(site: Site, view: View) -> _Reading:
    store, seen = site.store, revisions(site, view)
    selection = select(store, view)
    if selection.filters_text or (selection.filters_cells and (selection.start % HOUR or selection.end % HOUR)):
        total = None
    elif selection.filters_cells:
        total = sum(sum(cells.values()) for cells in stored_counts(store, selection, DAY).values())
    else:
        total = sum(store.reviews.count(app, selection.start, selection.end) for app in view.apps)
    window = window_of(store, view)._replace(selection=selection, shortened=False)
    return _Reading(view, window, selection, Search(store, selection), seen, total)


def _filters(site: Site, view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="review-filters"):
        st.text_input(
            "Search",
            max_chars=MAX_SEARCH,
            placeholder="Search the text",
            icon=":material/search:",
            label_visibility="collapsed",
            **bound(view, "search"),
        )
        st.selectbox(
            "Sentiment",
            ("", *SENTIMENTS, UNKNOWN),
            format_func=lambda sentiment: sentiment.capitalize() or "Any sentiment",
            label_visibility="collapsed",
            **bound(view, "sentiment"),
        )
        st.selectbox(
            "Issue",
            dict.fromkeys(["", *choices(site, view).issues, NO_ISSUE, UNKNOWN, view.issue]),
            format_func=lambda issue: "No issue" if issue == NO_ISSUE else class_name(issue) or "Any issue",
            label_visibility="collapsed",
            **bound(view, "issue"),
        )
        st.multiselect(
            "Stars",
            (1, 2, 3, 4, 5, 0),
            format_func=lambda stars: f"{stars} ★" if stars else "No stars",
            placeholder="Any stars",
            label_visibility="collapsed",
            **bound(view, "stars"),
        )
        st.toggle("Stars and text disagree", **bound(view, "disagree"))


@refreshing
def _status(site: Site, reading: _Reading) -> None:
    newest = [span[1] for app in reading.view.apps if (span := site.store.reviews.span(app))]
    st.html(status(site, reading.view, reading.window._replace(newest=max(newest, default=reading.window.newest))))
    changed = revisions(site, reading.view) != reading.revisions
    if changed and st.button("Reviews have changed: show the latest", icon=":material/refresh:", key="newer"):
        forget_search()
        st.rerun()


def _paging(reading: _Reading) -> None:
    def turn(pages: int) -> None:
        reading.page, reading.must_read = reading.page + pages, True

    search = reading.search
    has_next = len(search.found) > (reading.page + 1) * PAGE
    with st.container(horizontal=True, horizontal_alignment="center"):
        turning = st.container(horizontal=True, width="content", key="turn")  # browser.js scrolls to the top
        if reading.page or has_next:
            turning.button(
                "Newer", icon=":material/chevron_left:", disabled=not reading.page, on_click=turn, args=(-1,)
            )
        if has_next:
            turning.button("Older", icon=":material/chevron_right:", icon_position="right", on_click=turn, args=(1,))
        elif not search.done:
            st.button("Look further back", type="primary", on_click=turn, args=(0,))
