"""HTML from templates. They escape every value, so a review, an app's name or a class stays text."""

import re
import time
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from reviewpulse.labels import OTHER_LANGUAGE, UNKNOWN
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.alert import in_words
from reviewpulse.trends.words import fold

LANGUAGES = {"en": "English", "ar": "Arabic", OTHER_LANGUAGE: "Other language", UNKNOWN: "No text"}
_OUTLINE_POINTS = 30
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def day(second: float) -> str:
    return time.strftime("%d %b %Y", time.gmtime(second)).lstrip("0")


def moment(second: float) -> str:
    return time.strftime(f"{day(second)}, %H:%M", time.gmtime(second))


def stretch(start: int, end: int) -> str:
    """Whole days, or many, are named by the first and the last; other stretches by their two ends."""
    if start % DAY == end % DAY == 0 or end - start > 14 * DAY:
        return " – ".join(dict.fromkeys((day(start), day(end - 1)))) + " UTC"
    return f"{moment(start)} – {moment(end).removeprefix(day(start) + ', ')} UTC"


def duration(seconds: float) -> str:
    for unit, length in (("years", 365 * DAY), ("months", 30 * DAY), ("days", DAY), ("hours", HOUR), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{int(seconds // length)} {unit}"
    return number_of(int(max(seconds, 0)), "second")


def age(second: int) -> str:
    return "just now" if time.time() - second < 10 else f"{duration(time.time() - second)} ago"


def rate(per_second: float) -> str:
    return f"{per_second:.1f}" if 0 < per_second < 10 else f"{per_second:,.0f}"


def number_of(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def class_name(issue: str) -> str:
    words = in_words(issue)
    return words[:1].upper() + words[1:]


def direction(text: str) -> str:
    """By most of the letters: a browser goes by the first, and Arabic reviews often begin with a Latin name."""
    return "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) else "ltr"


def pieces(text: str, sought: str) -> list[tuple[str, bool]]:
    """The text in pieces, and whether each holds a word that was searched for. Arabic words stay joined."""
    wanted = fold(sought).split()
    if not wanted:
        return [(text, False)]
    return [
        (piece, any(word in fold(piece) for word in wanted if len(word) > 2 or len(wanted) == 1))
        for piece in re.split(r"(\s+)", text)
    ]


def outline(values: list[int]) -> str:
    """The CSS polygon of a small area chart."""
    step = -(-len(values) // _OUTLINE_POINTS) or 1
    values = [sum(values[max(end - step, 0) : end]) for end in range(len(values), 0, -step)][::-1]
    values *= 2 if len(values) == 1 else 1  # one point is a level, not a slope
    top, width = max(values, default=0) or 1, 100 / max(len(values) - 1, 1)
    points = (f"{index * width:.1f}% {96 - 96 * value / top:.0f}%" for index, value in enumerate(values))
    return f"polygon(0 100%,{','.join(points)},100% 100%)"


_TEMPLATES = Environment(
    loader=PackageLoader("reviewpulse.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    each.__name__: each
    for each in (day, moment, duration, age, rate, number_of, class_name, direction, pieces, outline)
}
_TEMPLATES.filters |= {"figure": "{:,.0f}".format, "percent": "{:.0%}".format, "query": urlencode}
_TEMPLATES.globals |= {"stretch": stretch, "languages": LANGUAGES}
