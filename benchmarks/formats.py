"""Times the reader on one CSV of reviews saved in each format: python -m benchmarks.formats FILE"""

import csv
import gzip
import json
import resource
import sys
import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

from reviewpulse.producers.files import ReadOptions, open_files

ROUNDS = 5
MILLION = 1_000_000


def save_forms(rows: list[dict[str, str]], folder: Path) -> dict[str, Path]:
    def as_csv(name, date=None, encoding="utf-8"):
        with (folder / name).open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"time": date(datetime.fromisoformat(row["time"]))} if date else row for row in rows)
        return folder / name

    book = openpyxl.Workbook()
    for row in [rows[0], *map(dict.values, rows)]:
        book.active.append(list(row))
    book.save(folder / "a.xlsx")
    (folder / "a.gz").write_bytes(gzip.compress(as_csv("a.csv").read_bytes()))
    (folder / "a.json").write_text(json.dumps(rows))
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return {
        "CSV": folder / "a.csv",
        "CSV, UTF-16": as_csv("b.csv", encoding="utf-16"),
        "CSV, gzip": folder / "a.gz",
        "CSV, epoch seconds": as_csv("c.csv", lambda moment: int(moment.timestamp())),
        "CSV, US dates": as_csv("d.csv", "{:%m/%d/%Y %I:%M %p}".format),
        "JSON": folder / "a.json",
        "JSON Lines": folder / "a.jsonl",
        "xlsx": folder / "a.xlsx",
    }


def microseconds_a_row(path: Path) -> float:
    start = time.process_time()
    reviews = sum(len(chunk.reviews) for chunk in open_files([path], ReadOptions())[0].chunks())
    return (time.process_time() - start) / reviews * MILLION


def bytes_a_row(rows: list[dict[str, str]], path: Path) -> float:
    """The growth of peak memory over a million distinct reviews."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows((row := rows[n % len(rows)]) | {"text": f"{row['text']} {n}"} for n in range(MILLION))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    microseconds_a_row(path)
    unit = 1 if sys.platform == "darwin" else 1024
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * unit / MILLION


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with TemporaryDirectory() as folder:
        print(f"A million rows: {bytes_a_row(rows, Path(folder, 'million.csv')):.0f} bytes a row")
        forms = save_forms(rows, Path(folder))
        rounds = [{name: microseconds_a_row(path) for name, path in forms.items()} for _ in range(ROUNDS)]
    best = {name: min(times[name] for times in rounds) for name in forms}
    for name, cost in best.items():
        print(f"{name:20} {cost:5.1f} µs a row {cost / best['CSV']:4.1f}x")


if __name__ == "__main__":
    main()
