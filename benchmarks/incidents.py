"""How many known incidents the alerts find, how early, and how often they cry wolf.

python -m benchmarks.incidents [DATA_FOLDER] [--list]
"""

import csv
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.made_up import Stream, at
from reviewpulse.counts import Cell, Counts
from reviewpulse.models.serving import Classifier
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.review import DAY, HOUR, iso
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.incidents import find_alerts
from reviewpulse.trends.timeline import Timeline
from reviewpulse.trends.usual import running_total

MONTH = 365.25 / 12 * DAY
TRIALS = 100
NEGATIVE_SHARES = (0.1, 0.25, 0.4, 0.65) * 3  # a year of each


def count(path: Path, classifier: Classifier) -> dict[str, Counts]:
    """Each app's hourly counts, as a replay leaves them in the store."""
    apps: dict[str, Counts] = defaultdict(lambda: defaultdict(Counter))
    for chunk in open_files([path], ReadOptions())[0].chunks():
        labels = classifier.classify(chunk.reviews.texts, chunk.reviews.stars).labels
        for review, its_labels in zip(chunk.reviews, labels, strict=True):
            apps[review.app][review.time // HOUR * HOUR][Cell(review.version, review.stars, its_labels)] += 1
    return apps


def plain_rule(hourly: Counts) -> list[int]:
    """When 24 hours come to hold 15 reviews of 1-2 stars, and 3.5 times the daily median of the 28 days before."""
    timeline = Timeline(hourly)
    low = np.zeros(timeline.days * 24)
    for start, cells in hourly.items():
        low[timeline.hour(start)] = sum(reviews for cell, reviews in cells.items() if cell.stars in (1, 2))
    daily, running = low.reshape(-1, 24).sum(axis=1), running_total(low)
    usual = np.repeat([np.median(daily[max(day - 28, 0) : day]) for day in range(1, len(daily))], 24)
    passing = running[25:] - running[1:-24] >= np.maximum(15, 3.5 * usual)
    return [timeline.time(hour + 25) for hour in np.flatnonzero(np.diff(passing, prepend=0) > 0).tolist()]


def hours_into(day: str, raised: list[int]) -> int | None:
    start = int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())
    return next(((second - start) // HOUR for second in sorted(raised) if abs(second - start) <= 2 * DAY), None)


def report_streams(streams: dict[str, dict[str, Counts]], sensitivity: float) -> dict[str, list[Alert]]:
    print(f"{'stream':26}{'alerts':>7}{'a month':>9}{'open':>7}{'ms':>6}")
    alerts = {}
    for name, apps in streams.items():
        began = time.process_time()
        found = alerts[name] = [alert for app in apps for alert in find_alerts(app, apps[app], sensitivity)]
        spent = 1000 * (time.process_time() - began)
        span = max(map(max, apps.values())) + HOUR - min(map(min, apps.values()))
        opened = sum((alert.resolved or alert.until) - alert.raised for alert in found)
        print(f"{name:26}{len(found):7}{len(found) / span * MONTH:9.2f}{opened / span:7.1%}{spent:6.0f}")
    return alerts


def report_incidents(path: Path, streams: dict[str, dict[str, Counts]], alerts: dict[str, list[Alert]]) -> None:
    print(f"\n{'incident; hours into its day':38}{'alerts':>8}{'plain rule':>12}")
    plain = {name: [second for app in apps for second in plain_rule(apps[app])] for name, apps in streams.items()}
    rows = []
    for incident in csv.DictReader(path.read_text().splitlines()):
        name, day = incident["stream"], incident["day"]
        rows.append((hours_into(day, [alert.raised for alert in alerts[name]]), hours_into(day, plain[name])))
        print(f"{name:26}{day:12}{rows[-1][0]!s:>8}{rows[-1][1]!s:>12}".replace("None", "miss"))
    ours, theirs = ([hours for hours in column if hours is not None] for column in zip(*rows, strict=True))
    print(f"{f'found, of {len(rows)}':38}{len(ours):8}{len(theirs):12}")
    print(f"{'median':38}{median(ours):8g}{median(theirs):12g}")


def report_made_up(sensitivity: float) -> None:
    print(f"\n{'reviews a day':14}{'false a year':>14}{'floods alerted':>16}{'faults found':>14}{'median hours':>14}")
    for daily in (3, 30, 300, 3000):
        years = [Stream(seed).usual(daily, 365, negative) for seed, negative in enumerate(NEGATIVE_SHARES)]
        false = sum(len(find_alerts("", year.hourly, sensitivity)) for year in years) / len(years)
        floods, delays = 0, []
        for seed in range(TRIALS):
            start = at(30, seed % 24)
            flood = Stream(seed).usual(daily, 34).add(9 * daily, start, 48)  # ten times the reviews, in the usual mix
            floods += any(alert.raised > start for alert in find_alerts("", flood.hourly, sensitivity))
            fault = Stream(seed).usual(daily, 34).fault(max(daily / 2, 12), start, 24)  # triples the negative reviews
            raised = [alert.raised for alert in find_alerts("", fault.hourly, sensitivity) if alert.raised > start]
            delays += [(second - start) // HOUR for second in raised[:1]]
        print(f"{daily:<14}{false:14.2f}{f'{floods}/{TRIALS}':>16}{f'{len(delays)}/{TRIALS}':>14}{median(delays):14g}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, default=Path("../shared/data"), help="has streams/, incidents.csv"
    )
    parser.add_argument("--sensitivity", type=float, default=1.0)
    parser.add_argument("--list", action="store_true", help="print every alert")
    arguments = parser.parse_args()
    classifier = Classifier()
    streams = {path.stem: count(path, classifier) for path in sorted(arguments.data.glob("streams/*.csv"))}
    if streams:
        alerts = report_streams(streams, arguments.sensitivity)
        report_incidents(arguments.data / "incidents.csv", streams, alerts)
        for alert in [alert for found in alerts.values() for alert in found] if arguments.list else ():
            print(iso(alert.raised), alert.app, alert.version or "", f"{alert.headline}; {alert.size}")
    else:
        print(f"There are no streams in {arguments.data}, so only made-up ones are measured.")
    report_made_up(arguments.sensitivity)


if __name__ == "__main__":
    main()
