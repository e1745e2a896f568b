"""Stars, ids, versions and app names, from the ways in which cells spell them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reviewpulse.producers.files.dates import MONTH
from reviewpulse.review import NO_STARS

BAD_STARS = -1
MISSING = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "null", "NULL", "None", "<NA>", "\\N"})

_STARS = re.compile(
    r"(\d)(?:[.,]0+)?(?:e\+0+)?(?: ?(?:/|of|out of) ?5(?:[.,]0)?)? ?(?:stars?|[★⭐]\ufe0f?)?", re.IGNORECASE
)
_DRAWN_STARS = re.compile(r"([★⭐]{1,5})☆*")
_LINKED_ID = re.compile(r"(?:reviewid=|#ReviewPlace:id=)([^&#]+)", re.IGNORECASE)
_LOST_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d+|#[A-Z/0]+[?!]|https?://.*")  # rounded by a spreadsheet, or a link
_WHOLE_NUMBER = re.compile(r"\d+\.0")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

_YEAR = r"(?:199\d|20[0-3]\d)"
_DATE_IN_NAME = re.compile(
    rf"(?<![^\W_])(?:(?:\d\d?[-_. ])?{MONTH}[-_. ]?(?:\d\d?[-_., ]+)?|(?:\d\d?[-_.]){{1,2}}|q[1-4][-_ ])?"
    rf"{_YEAR}(?:[-_. ]?(?:q[1-4]|{MONTH})|(?:(?:[-_.T :]| at )?\d\d){{0,5}}Z?)(?![^\W_])",
    re.IGNORECASE,
)
_COPY_MARK = re.compile(r"^copy of |\(\d+\)|[-_ (]+copy(?:[-_ ]?\d+)?\)?(?![^\W_])", re.IGNORECASE)
_SUFFIXES = re.compile(r"(\.(csv|tsv|tab|txt|json|jsonl|ndjson|xlsx|gz))+$", re.IGNORECASE)


@lru_cache(maxsize=1024)
def stars_of(cell: str) -> int:
    cell = cell.strip()
    if cell in MISSING:
        return NO_STARS
    if drawn := _DRAWN_STARS.fullmatch(cell.replace("\ufe0f", "")):
        return len(drawn[1])
    written = _STARS.fullmatch(cell)
    return int(written[1]) if written and 1 <= int(written[1]) <= 5 else BAD_STARS


def id_of(cell: str) -> str:
    """The store's id, or nothing where the cell has none."""
    cell = cell.strip()
    if linked := _LINKED_ID.search(cell):
        return linked[1].replace("%3A", ":")
    if cell in MISSING or _LOST_ID.fullmatch(cell):
        return ""
    return cell[:-2] if _WHOLE_NUMBER.fullmatch(cell) else cell


def are_store_ids(name: str, cells: Sequence[str]) -> bool:
    """Row numbers, or the app's own id, would make different reviews overwrite each other."""
    ids = list(filter(None, map(id_of, cells)))
    small_numbers = bool(ids) and all(len(it) < 8 and it.isdecimal() for it in ids)
    if name == "id":
        return not small_numbers and len(ids) < 10 * max(1, len(set(ids)))
    return not small_numbers or min(map(int, ids)) > 1


def one_line(cell: str) -> str:
    cell = _CONTROLS.sub(" ", cell).strip()
    return "" if cell in MISSING else cell


def app_of_file(name: str) -> str:
    """The name without dates or copy marks, so that each month's export goes to the same app."""
    stem = _SUFFIXES.sub("", one_line(name))
    bare = _DATE_IN_NAME.sub("", _COPY_MARK.sub("", stem))
    return re.sub(r"([-_ .])[-_ .]+", r"\1", re.sub(r"\( *\)|\[ *\]", "", bare)).strip("-_ .") or "reviews"
