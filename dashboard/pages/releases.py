"""Releases: each beside the last one with enough reviews."""

import streamlit as st

from reviewpulse.dashboard.answers import shared
from reviewpulse.dashboard.drawing import refreshing
from reviewpulse.dashboard.filters import redraw_if_choices_changed
from reviewpulse.dashboard.markup import render
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.status import all_time_status
from reviewpulse.dashboard.view import ALL_TIME, View
from reviewpulse.dashboard.window import select
from reviewpulse.review import DAY
from reviewpulse.store.search import NO_VERSION, stored_counts
from reviewpulse.trends import releases
from reviewpulse.trends.releases import Release, compare_releases, release_of

LISTED = 10
TONES = {releases.WORSE: "bad", releases.BETTER: "good"}


@refreshing
def draw(site: Site, view: View) -> None:
    redraw_if_choices_changed(site, view)
    st.html(all_time_status(site, view))
    st.html(_page(site, view.scope.but(release=view.release, older=view.older)))


@shared
def _page(site: Site, view: View) -> str:
    return "".join(_of_app(site, view, app) for app in view.apps)


def _of_app(site: Site, view: View, app: str) -> str:
    whole_life = View(apps=(app,), range=ALL_TIME, languages=view.languages)
    wanted = set(map(release_of, view.versions))
    listed = {release.name or NO_VERSION: release for release in _releases(site, whole_life)}
    listed = {name: release for name, release in listed.items() if not wanted or name in wanted}
    judged = (name for name, release in listed.items() if release.negative.verdict != releases.TOO_FEW)
    chosen = view.release if view.release in listed else next(judged, next(iter(listed), ""))
    shown = {*list(listed)[: None if view.older else LISTED], chosen, NO_VERSION}
    return render(
        "releases",
        app=app,
        releases={name: release for name, release in listed.items() if name in shown},
        hidden=len(listed.keys() - shown),
        chosen=chosen,
        view=view,
        reviews=whole_life,
        tones=TONES,
        too_few=releases.TOO_FEW,
    )


@shared
def _releases(site: Site, view: View) -> list[Release]:
    return compare_releases(stored_counts(site.store, select(site.store, view), DAY))
