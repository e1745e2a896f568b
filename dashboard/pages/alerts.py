"""Alerts: every incident, each opening on its reviews."""

import streamlit as st

from reviewpulse.dashboard.drawing import refreshing, show
from reviewpulse.dashboard.filters import redraw_if_choices_changed
from reviewpulse.dashboard.incidents import alerts_of
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.status import all_time_status
from reviewpulse.dashboard.view import View


@refreshing
def draw(site: Site, view: View) -> None:
    redraw_if_choices_changed(site, view)
    st.html(all_time_status(site, view))
    show("alert_history", alerts=alerts_of(site, view.apps), view=view)
