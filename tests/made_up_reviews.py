"""Reviews for a made-up stream of counts. Each says what its labels are."""

from benchmarks.made_up import COMPLAINTS, PRAISE
from reviewpulse.review import Review
from tests.pipeline import put


def reviews_of(stream, app="App"):
    return [
        Review(app, f"{hour}-{cell.key}-{number}", hour + number, cell.stars, cell.version, cell.labels.issue)
        for hour, cells in sorted(stream.hourly.items())
        for cell, count in cells.items()
        for number in range(count)
    ]


def store_reviews(store, reviews, started=0):
    """A text that names no issue class is praise at five stars, and else a login complaint."""
    put(store, reviews, lambda r: PRAISE if r.stars == 5 else COMPLAINTS.get(r.text, COMPLAINTS["login"]), started)
