"""What the user can settle where a file does not say."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ROLES = ("text", "title", "stars", "time", "id", "app", "version")
NO_COLUMN = "none"


@dataclass(frozen=True)
class ReadOptions:
    app: str | None = None  # overrides an app column
    columns: Mapping[str, str] = field(default_factory=dict)  # from a role to a column's name, or to NO_COLUMN
    encoding: str | None = None
    date_format: str | None = None
    timezone: str | None = None  # of dates that name no zone; UTC if unset
