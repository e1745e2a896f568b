from collections import Counter, defaultdict

import pytest

from benchmarks.made_up import COMPLAINTS, PRAISE, at
from reviewpulse.counts import Cell
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.trends.releases import BETTER, FIRST, NO_CHANGE, TOO_FEW, WORSE, Share, compare_releases, release_of


def releases(*rows):
    """Each row is a day, a version, its praise and its login complaints."""
    counts = defaultdict(dict)
    for day, version, praise, complaints in rows:
        cells = {Cell(version, 5, PRAISE): praise, Cell(version, 1, COMPLAINTS["login"]): complaints}
        counts[at(day)] |= {cell: reviews for cell, reviews in cells.items() if reviews}
    return {release.name: release for release in compare_releases(counts)}


@pytest.mark.parametrize(
    ("version", "release"),
    [
        ("9.0.42.529", "9.0.42"),
        ("v5.2 (1234)", "5.2"),
        ("1.2.3-beta", "1.2.3"),
        ("17 (3)", "17"),
        ("", ""),
        ("rc", "rc"),
    ],
)
def test_builds_belong_to_a_release(version, release):
    assert release_of(version) == release


def test_each_release_stands_beside_the_last_with_enough_reviews():
    found = releases(
        (0, "1.9.0.1", 160, 40),
        (1, "1.9.1.5", 3, 2),
        (2, "1.10.0.7", 50, 50),
        (3, "1.10.0.12", 50, 50),
        (4, "1.11.0.1", 160, 40),
        (5, "2.0.0.1", 155, 45),
        (5, "", 10, 90),
    )
    assert [(release.name, release.previous, release.negative.verdict) for release in found.values()] == [
        ("2.0.0", "1.11.0", NO_CHANGE),
        ("1.11.0", "1.10.0", BETTER),
        ("1.10.0", "1.9.0", WORSE),
        ("1.9.1", "1.9.0", TOO_FEW),
        ("1.9.0", None, FIRST),
        ("", None, FIRST),
    ]
    bad = found["1.10.0"]
    assert (bad.builds, bad.reviews, bad.stars) == (["1.10.0.7", "1.10.0.12"], 200, 3)
    assert (bad.issues["login"].now, bad.issues["login"].before) == (Share(100, 200), Share(40, 200))
    assert bad.issues["login"].verdict == WORSE


def test_a_tiny_change_among_very_many_reviews_is_no_verdict():
    assert releases((0, "1.0", 800_000, 200_000), (1, "1.1", 795_000, 205_000))["1.1"].negative.verdict == NO_CHANGE


def test_a_release_arrives_when_it_becomes_common():
    found = releases((0, "1.0", 99, 0), (0, "1.1", 1, 0), (6, "1.0", 50, 0), (6, "1.1", 50, 0))
    assert found["1.1"].first_seen == at(6)


@pytest.mark.parametrize(("share", "low", "high"), [(Share(20, 100), 0.1334, 0.2888), (Share(0, 10), 0, 0.2775)])
def test_intervals_are_wilsons(share, low, high):
    assert (share.low, share.high) == pytest.approx((low, high), abs=1e-4)


def test_spotify_9_0_42_is_compared_with_9_0_40(shared):
    (file,) = open_files([shared / "data/streams/spotify_play.csv"], ReadOptions())
    cells = Counter(Cell(version, 5, PRAISE) for chunk in file.chunks() for version in chunk.reviews.versions)
    assert {release.name: release.previous for release in compare_releases({0: cells})}["9.0.42"] == "9.0.40"
