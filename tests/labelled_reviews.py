"""Made-up labelled reviews, in which a few words decide the label."""

import csv
import random

from reviewpulse.models.training.rows import Row, Rows

SENTIMENT = {
    "negative": ["awful", "terrible", "broken", "useless"],
    "positive": ["lovely", "great", "smooth", "excellent"],
}
ISSUES = {
    "Billing": ["refund", "invoice", "charged", "overpriced"],
    "Delivery": ["courier", "parcel", "late", "driver"],
    "Sign-in": ["password", "locked", "username", "code"],
}
FILLER = [
    "the",
    "this",
    "app",
    "is",
    "my",
    "with",
    "and",
    "today",
    "very",
    "it",
    "was",
    "for",
    "on",
    "phone",
    "again",
    "really",
    "so",
    "all",
    "when",
    "i",
]


def made_up(cues, count, seed=0):
    choose, rows = random.Random(seed), []
    for number in range(count):
        label = list(cues)[number % len(cues)]
        words = choose.choices(cues[label], k=2) + choose.choices(FILLER, k=choose.randint(3, 9))
        rows.append(Row(" ".join(choose.sample(words, len(words))), label, domain=f"app {number % 5}"))
    return Rows.of(rows).distinct()


def write_rows(path, rows, header=("Review", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_made_up(path, cues, count, seed=0):
    rows = made_up(cues, count, seed)
    return write_rows(path, zip(rows.texts, rows.labels, strict=True))
