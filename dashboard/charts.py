"""ECharts options for the trends. Periods are named here, in UTC, so that the browser's zone cannot move them."""

import json
import time
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import streamlit as st

from reviewpulse.dashboard.drawing import go
from reviewpulse.dashboard.view import View
from reviewpulse.dashboard.window import MOST_PERIODS, Window
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.usual import Band

Options = dict[str, Any]

NEGATIVE_COLOUR, ISSUE_COLOUR = "#dd5a2c", "#7d6ce0"  # as in style/page.css
_TREND = files(__package__).joinpath("trend.json").read_text("utf-8")


def draw_chart(options: Options, window: Window, reviews: View, height: int, description: str) -> None:
    """A click on a bar opens its reviews."""
    event = st.echarts_chart(options, key="trend", height=height, on_select="rerun", renderer="svg", alt=description)
    for series in event.selection.selected:
        for index in series["data_indices"]:
            if index < len(window.periods):
                go("reviews", reviews.between(*window.period(index)))


def trend(window: Window, name: str, colour: str, counts: list[int], reviews: list[int]) -> Options:
    """Counts as bars, above their share of all reviews as a line. `trend.json` holds all that does not vary."""
    options: Options = json.loads(_TREND)
    names = _period_names(window.periods)
    for axis in options["xAxis"]:
        axis["data"] = names
    shares = [round(count / total, 3) if total else None for count, total in zip(counts, reviews, strict=True)]
    _series(options, "count").update(name=name, data=counts, color=colour)
    _series(options, "share").update(data=shares, color=colour, showSymbol=len(names) <= MOST_PERIODS)
    return options


def mark_usual(options: Options, bands: Sequence[Band | None]) -> None:
    """The usual range lies behind the bars: an unseen bar up to its foot, and a grey one on top of that."""
    _series(options, "below usual")["data"] = [band and round(band.low, 1) for band in bands]
    _series(options, "usual")["data"] = [band and round(band.high - band.low, 1) for band in bands]


def mark_incidents(options: Options, window: Window, alerts: Sequence[Alert]) -> None:
    spans = map(window.period, range(len(window.periods)))
    _series(options, "incident")["data"] = [
        int(any(alert.since < end and start < alert.until for alert in alerts)) for start, end in spans
    ]


def mark_releases(options: Options, window: Window, arrivals: Mapping[str, int]) -> None:
    """Where releases crowd, one stands for its neighbours."""
    periods, lines, free_from = window.periods, [], 0.0
    for name, day in sorted(arrivals.items(), key=lambda arrival: arrival[1]):
        if free_from <= (index := (day - periods.start) // periods.step) < len(periods):
            lines.append({"xAxis": index, "name": name})
            free_from = index + len(periods) / 7
    _series(options, "count")["markLine"]["data"] = lines


def _series(options: Options, id: str) -> Options:
    drawn: list[Options] = options["series"]
    return next(series for series in drawn if series["id"] == id)


def _period_names(periods: range) -> list[str]:
    if periods.step >= DAY:
        pattern = "%d %b %Y" if len(periods) * periods.step > 100 * DAY else "%d %b"
    else:
        pattern = "%d %b %H:%M" if periods.step >= HOUR else "%H:%M" if periods.step >= 60 else "%H:%M:%S"
    return [time.strftime(pattern, time.gmtime(start)).removeprefix("0" * (periods.step >= HOUR)) for start in periods]
