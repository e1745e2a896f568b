"""ECharts options for the trends. Periods are named here, in UTC, so that the browser's zone cannot move them."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from reviewpulse.dashboard.drawing import go
from reviewpulse.dashboard.view import View
from reviewpulse.dashboard.window import Window
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.usual import Band

Options = dict[str, Any]

# As in style/page.css. They hold on light and on dark, and differ in more than red and green.
NEGATIVE_COLOUR, ISSUE_COLOUR, ALERT_COLOUR, GREY = "#dd5a2c", "#7d6ce0", "#e6a117", "#8790a1"
_LEFT, _RIGHT = 44, 10
_GRID_LINE = {"lineStyle": {"color": GREY, "opacity": 0.18}}


def draw_chart(options: Options, window: Window, reviews: View, height: int, description: str) -> None:
    """A click on a bar opens its reviews."""
    event = st.echarts_chart(options, key="trend", height=height, on_select="rerun", renderer="svg", alt=description)
    for series in event.selection.selected:
        for index in series["data_indices"]:
            if index < len(window.periods):
                go("reviews", reviews.between(*window.period(index)))


def trend(window: Window, name: str, colour: str, counts: list[int], reviews: list[int]) -> Options:
    """Counts as bars, above their share of all reviews as a line."""
    names = _period_names(window.periods)
    axis = {"type": "category", "data": names, "axisTick": {"show": False}, "axisLine": _GRID_LINE}
    labels = {"hideOverlap": True, "alignMinLabel": "left", "alignMaxLabel": "right"}
    shares = [round(count / total, 3) if total else None for count, total in zip(counts, reviews, strict=True)]
    bars = {"type": "bar", "name": name, "data": counts, "color": colour, "z": 3, "barMaxWidth": 28}
    line = {"type": "line", "name": "Share of all reviews", "data": shares, "color": colour, "symbolSize": 4}
    return {
        "animation": False,
        "legend": {"show": False},
        "tooltip": {"trigger": "axis", "confine": True, "valueFormatter": "%,d"},
        "axisPointer": {"link": [{"xAxisIndex": "all"}]},
        "grid": [
            {"left": _LEFT, "right": _RIGHT, "top": 22, "bottom": 102, "outerBoundsMode": "none"},
            {"left": _LEFT, "right": _RIGHT, "height": 52, "bottom": 26, "outerBoundsMode": "none"},
        ],
        "xAxis": [axis | {"axisLabel": {"show": False}}, axis | {"gridIndex": 1, "axisLabel": labels}],
        "yAxis": [
            {"minInterval": 1, "splitNumber": 3, "splitLine": _GRID_LINE, "axisLabel": {"formatter": "compact"}},
            {"gridIndex": 1, "min": 0, "splitNumber": 1, "splitLine": _GRID_LINE, "axisLabel": {"formatter": "percent"}},
        ],
        "series": [
            bars | {"selectedMode": "single", "barCategoryGap": "25%", "itemStyle": {"borderRadius": [2, 2, 0, 0]}},
            line | {"xAxisIndex": 1, "yAxisIndex": 1, "areaStyle": {"opacity": 0.1}, "lineStyle": {"width": 1.5}}
            | {"tooltip": {"valueFormatter": "percent"}},
        ],
    }  # fmt: skip


def mark_usual(options: Options, bands: Sequence[Band | None]) -> None:
    """The usual range lies behind the bars: an unseen bar up to its foot, and a grey one on top of that."""
    behind = {"type": "bar", "xAxisIndex": 2, "yAxisIndex": 0, "stack": "usual", "silent": True, "z": 1}
    behind |= {"barCategoryGap": 0, "tooltip": {"show": False}}
    feet = [band and round(band.low, 1) for band in bands]
    heights = [band and round(band.high - band.low, 1) for band in bands]
    options["xAxis"].append({"type": "category", "data": options["xAxis"][0]["data"], "show": False})
    options["xAxis"][-1]["axisPointer"] = {"show": False}
    options["series"] += [
        behind | {"data": feet, "color": "transparent"},
        behind | {"data": heights, "color": GREY, "itemStyle": {"opacity": 0.22}},
    ]


def mark_incidents(options: Options, window: Window, alerts: Sequence[Alert]) -> None:
    periods = window.periods
    spans = [(_index(periods, alert.since), _index(periods, alert.until - 1)) for alert in alerts]
    areas = [
        [{"xAxis": max(first, 0)}, {"xAxis": min(last, len(periods) - 1)}]
        for first, last in spans
        if last >= 0 and first < len(periods)
    ]
    shade = {"color": ALERT_COLOUR, "opacity": 0.2}
    options["series"][0]["markArea"] = {"silent": True, "itemStyle": shade, "data": areas, "z": 0}


def mark_releases(options: Options, window: Window, arrivals: Mapping[str, int]) -> None:
    """Where releases crowd, one stands for its neighbours."""
    periods, lines, free_from = window.periods, [], 0.0
    for name, day in sorted(arrivals.items(), key=lambda arrival: arrival[1]):
        if free_from <= (index := _index(periods, day)) < len(periods):
            lines.append({"xAxis": index, "name": name})
            free_from = index + len(periods) / 7
    options["series"][0]["markLine"] = {
        "silent": True,
        "symbol": "none",
        "data": lines,
        "lineStyle": {"color": GREY, "type": "dashed"},
        "label": {"formatter": "{b}", "color": GREY, "fontSize": 11, "width": 70, "overflow": "truncate"},
    }


def _index(periods: range, second: int) -> int:
    return (second - periods.start) // periods.step


def _period_names(periods: range) -> list[str]:
    if periods.step >= DAY:
        pattern = "%d %b %Y" if len(periods) * periods.step > 100 * DAY else "%d %b"
    else:
        pattern = "%d %b %H:%M" if periods.step >= HOUR else "%H:%M" if periods.step >= 60 else "%H:%M:%S"
    return [time.strftime(pattern, time.gmtime(start)).removeprefix("0" * (periods.step >= HOUR)) for start in periods]
