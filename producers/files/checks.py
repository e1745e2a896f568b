"""The limits that a review must keep. Whole columns are tested first, and rows only where one fails."""

from reviewpulse.producers.files.cells import BAD_STARS
from reviewpulse.producers.files.content import UNDECODABLE
from reviewpulse.producers.files.dates import UNREADABLE
from reviewpulse.review import MAX_APP, MAX_ID, MAX_TEXT, MAX_VERSION, Reviews, iso, plausible_times


def faulty_rows(reviews: Reviews, dated: bool) -> dict[int, str]:
    """From a row to the reason for rejecting it. A later reason replaces an earlier one."""
    reasons: dict[int, str] = {}
    if not reviews:
        return reasons
    if not all(reviews.texts):
        pairs = enumerate(zip(reviews.texts, reviews.stars, strict=True))
        reasons |= {row: "it has neither text nor stars" for row, (text, stars) in pairs if not text and not stars}
    if BAD_STARS in reviews.stars:
        bad = (row for row, stars in enumerate(reviews.stars) if stars == BAD_STARS)
        reasons |= dict.fromkeys(bad, "its stars are not a whole number from 1 to 5")
    if dated:
        reasons |= _faulty_times(reviews.times)
    reasons |= _faulty_cells("version", reviews.versions, MAX_VERSION)
    reasons |= _faulty_cells("app name", reviews.apps, MAX_APP)
    reasons |= _faulty_cells("id", reviews.ids, MAX_ID)
    return reasons | _faulty_cells("text", reviews.texts, MAX_TEXT)


def _faulty_times(times: list[int]) -> dict[int, str]:
    plausible = plausible_times()
    if min(times) in plausible and max(times) in plausible:
        return {}

    def reason(second: int) -> str:
        if second == UNREADABLE:
            return "its date is missing, or not written like the file's other dates"
        return (
            "its date is in the future" if second > plausible.start else f"its date is before {iso(plausible[0])[:4]}"
        )

    return {row: reason(second) for row, second in enumerate(times) if second not in plausible}


def _faulty_cells(name: str, cells: list[str], limit: int) -> dict[int, str]:
    reasons: dict[int, str] = {}
    joined = "".join(cells)
    if len(joined) > limit and max(map(len, cells)) > limit:
        long = (row for row, cell in enumerate(cells) if len(cell) > limit)
        reasons |= dict.fromkeys(long, f"its {name} is over the limit of {limit:,} characters")
    try:
        joined.encode()
    except UnicodeEncodeError:
        damaged = (row for row, cell in enumerate(cells) if UNDECODABLE.search(cell))
        reasons |= dict.fromkeys(damaged, f"its {name} is not valid in the file's encoding (see --encoding)")
    return reasons
