"""Finds the header, and which column holds what."""

import re
from collections.abc import Iterable, Sequence

from reviewpulse.errors import UserError
from reviewpulse.producers.files.options import NO_COLUMN, ReadOptions

# Best first. Letter case, spaces and punctuation do not count.
_USUAL_NAMES = {
    "text": """review_text text review_body review_content content body review review_description comment comment_text
        review_comment customer_review user_review feedback_text translated_review message feedback comments reviews
        النص المراجعة التعليق""",
    "title": "review_title title review_headline headline subject summary العنوان",
    "stars": """stars star_rating rating review_rating im:rating review_stars star review_score score user_rating
        ratings overall rate التقييم""",
    "time": """review_last_update_date_and_time review_last_update_millis_since_epoch last_modified last_updated
        updated updated_at updated_date modified_at edited_at review_submit_date_and_time
        review_submit_millis_since_epoch review_datetime review_datetime_utc review_timestamp review_date review_time
        datetime timestamp date time at created_at created_date created created_on creation_date time_submitted
        submitted_at submitted date_submitted submission_date published_at published published_date date_posted
        posted_at posted_date posted date_utc time_utc timestamp_utc timestamp_ms unix_review_time التاريخ""",
    "id": "review_id review_link id",
    "app": "app package_name app_name application app_id package bundle_id التطبيق",
    "version": """version app_version_name review_created_version app_version review_app_version im:version
        version_name الإصدار""",
}
_TITLE_WORDS = {"reviews", "comments", "feedback"}  # also what a title above the header says
_FALL_BACK = ("time", "version")  # an empty cell takes the next best column's value


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name[:200].casefold()) or name.strip()


_NAMES = {role: [plain(name) for name in names.split()] for role, names in _USUAL_NAMES.items()}


def find_columns(header: Sequence[str], options: ReadOptions) -> dict[str, list[int]]:
    """From each role that the header names to its columns, best first."""
    names = [plain(name) for name in header]
    taken = {plain(name) for name in options.columns.values()}
    found = {}
    for role, usual in _NAMES.items():
        chosen = options.columns.get(role)
        wanted = [plain(chosen)] if chosen else [name for name in usual if name not in taken]
        columns = [names.index(name) for name in wanted if name in names]
        if columns and chosen != NO_COLUMN:
            found[role] = columns if role in _FALL_BACK else columns[:1]
    return found


def header_score(row: Sequence[str], options: ReadOptions) -> float:
    """Zero without a text column; else higher for a row that names more."""
    found = find_columns(row, options)
    if "text" not in found:
        return 0
    return len(found) - 0.5 * (plain(row[found["text"][0]]) in _TITLE_WORDS)


def column_named(name: str, header: Sequence[str]) -> int:
    names = [plain(cell) for cell in header]
    if plain(name) not in names:
        raise UserError(f"no column is named {name!r}. The columns are {listed(header)}")
    return names.index(plain(name))


def no_text_column(first_row: Iterable[str], options: ReadOptions) -> UserError:
    chosen = options.columns.get("text")
    cause = f"no column is named {chosen!r}" if chosen else "no text column was found"
    return UserError(f"{cause} among {listed(first_row)}. Name the reviews' column with --text-column")


def listed(names: Iterable[str]) -> str:
    return ", ".join([repr(name.strip()[:40]) for name in names if name.strip()][:30]) or "no names"
