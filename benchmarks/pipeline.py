"""`make bench`: reviews a second from file to count, beside the peer and beside our own stack used plainly."""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import peer, plain
from benchmarks.inputs import STREAMS, write_distinct
from tests.pipeline import reviewpulse


def ours(path):
    with tempfile.TemporaryDirectory() as home:
        summary = json.loads(reviewpulse("run", path, "--headless", env={"REVIEWPULSE_HOME": home}).stdout)
    assert summary["total"] == summary["read"], "the store's total is not the file's"
    return summary["read"] / summary["seconds"]


def spread(rates):
    return f"{median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})" if rates else ""


def measure(files, rounds):
    """`rounds` says how often each contender runs on each file. They take turns."""
    rates = defaultdict(list)
    for round in range(max(rounds.values())):
        for name, path in files.items():
            for contender in (each for each, times in rounds.items() if round < times):
                rates[name, contender].append(contender(path))
    ratios = {}
    for name in files:
        own, others = rates[name, ours], [rates[name, peer.rate], rates[name, plain.rate]]
        ratios[name] = [median(own) / median(other) if other else None for other in others]
        cells = [name, *map(spread, [own, *others]), *(f"{ratio:.2f}x" if ratio else "" for ratio in ratios[name])]
        print("| " + " | ".join(cells) + " |", flush=True)
    return rates, ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plain-rounds", type=int, default=1)
    parser.add_argument("--large-rounds", type=int, default=2, help="on 100,000 and a million rows")
    arguments = parser.parse_args()

    print("| Reviews a second | Ours | Peer | Plain | Against the peer | Against plain |\n" + "|---" * 6 + "|")
    rounds = {ours: arguments.rounds, peer.rate: arguments.rounds, plain.rate: arguments.plain_rounds}
    _, ratios = measure(STREAMS, rounds)
    means = [f"{geometric_mean(column):.2f}x" if all(column) else "" for column in zip(*ratios.values(), strict=True)]
    print("| Geometric mean | | | | " + " | ".join(means) + " |", flush=True)
    if arguments.large_rounds:
        with tempfile.TemporaryDirectory() as folder:
            files = {f"{count:,} rows": write_distinct(Path(folder, f"{count}.csv"), count) for count in (10**5, 10**6)}
            rates, _ = measure(files, dict.fromkeys([ours, peer.rate], arguments.large_rounds))
        small, large = (median(rates[name, ours]) for name in files)
        print(f"\nTen times the reviews take {10 * small / large:.1f} times as long.")


if __name__ == "__main__":
    main()
