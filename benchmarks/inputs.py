"""The benchmarks' review files."""

import csv
import random
from pathlib import Path

from reviewpulse.review import DAY, iso

DATA = Path(__file__).parents[2] / "shared" / "data"
STREAMS = {
    "short": DATA / "streams" / "tawakkalna_play.csv",
    "long": DATA / "streams" / "gmail_appstore.csv",
    "Arabic": DATA / "streams" / "saudi_apps_arabic.csv",
}
START, SPAN = 1_704_067_200, 365 * DAY


def write_distinct(path, count, seed=0):
    """A year of reviews that are not copies of each other. Each joins the start of a real one to the end of another."""
    chance, real = random.Random(seed), []
    for name in ("tawakkalna_play", "spotify_play", "spotify_appstore", "saudi_apps_arabic"):
        with (DATA / "streams" / f"{name}.csv").open(newline="", encoding="utf-8") as file:
            real.append(
                [(row["stars"], words) for row in csv.DictReader(file) if len(words := row["text"].split()) > 3]
            )
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["app", "time", "version", "stars", "text"])
        for row, source in enumerate(chance.choices(real, map(len, real), k=count)):
            (stars, head), (_, tail) = chance.choices(source, k=2)
            text = " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])
            writer.writerow(["Many", iso(START + SPAN * row // count), f"1.{26 * row // count}.0", stars, text])
    return path
