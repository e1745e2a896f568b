import random
from collections import Counter

import pytest

from reviewpulse.labels import SENTIMENTS, Labels
from reviewpulse.review import DAY, HOUR, Review
from reviewpulse.store.search import Search, Selection, exact_counts, matching
from reviewpulse.tally import tally, totals
from tests.pipeline import put

START = 1_735_689_600


def found(store, **filters):
    selection = Selection(apps=("A",), start=START, end=START + 100 * DAY, **filters)
    return sorted(review.id for review in matching(store, selection))


@pytest.mark.parametrize("seed", range(4))
def test_counts_equal_the_reviews_behind_them_under_any_filters(store, seed):
    chance = random.Random(seed)
    pick, versions = chance.choice, ["", "1.2.3.4", "1.2.3.5", "1.2.30"]
    times = [START + chance.randrange(50 * DAY) for _ in range(600)]
    reviews = [Review(pick("AB"), str(n), time, pick(range(6)), pick(versions), "") for n, time in enumerate(times)]
    issues = [("none", ()), ("ads", ()), ("login", ("ads",)), ("reviews", ())]
    labels = {review: Labels(pick(["en", "ar"]), pick(SENTIMENTS), *pick(issues)) for review in reviews}
    put(store, reviews, labels.get)
    for _ in range(25):
        start = START + pick([DAY, HOUR, 7]) * chance.randrange(30)
        end = start + pick([DAY, HOUR]) * chance.randrange(1, 40)
        apps, release = pick([("A",), ("A", "B")]), pick([(), ("1.2.3",)])
        issue, sentiment = pick(["", "ads"]), pick(["", "negative"])
        expected = [
            review
            for review, its in labels.items()
            if review.app in apps and start <= review.time < end
            if (not release or review.version in versions[1:3])
            and issue in ("", its.issue, *its.also)
            and sentiment in ("", its.sentiment)
        ]
        selection = Selection(apps=apps, start=start, end=end, versions=release, issue=issue, sentiment=sentiment)
        listed = list(matching(store, selection))
        assert sorted(review.id for review in listed) == sorted(review.id for review in expected)
        assert [review.time for review in listed] == sorted((review.time for review in expected), reverse=True)
        counts = exact_counts(store, selection, pick([HOUR, DAY]))
        daily = tally(counts, range(START, START + 80 * DAY, DAY))["reviews"]
        assert daily[daily > 0].to_dict() == Counter(review.time // DAY * DAY for review in expected)
        figures = totals(counts)
        assert figures["star_sum"] == sum(review.stars for review in expected)
        assert figures.get("issue:ads", 0) == sum("ads" in labels[review].key for review in expected)


def test_search_is_blind_to_case_and_arabic_variants_and_takes_no_pattern(store):
    texts = ["Can’t LOG in", "مُشكلة في الإشعارات", "a.c", "abc"]
    put(store, [Review("A", str(row), START, 1, "", text) for row, text in enumerate(texts)])
    assert found(store, text="can't log") == ["0"]
    assert found(store, text="مشكله فى الاشعارات") == ["1"]
    assert found(store, text="a.c") == ["2"]
    assert found(store, phrase="cannot login") == ["0"]


def test_stars_disagree_only_with_the_opposite_sentiment(store):
    reviews = [Review("A", f"{stars} {text}", START, stars, "", text) for stars in range(6) for text in SENTIMENTS]
    put(store, reviews, lambda review: Labels("en", review.text, "none"))
    assert found(store, disagree=True) == ["1 positive", "2 positive", "4 negative", "5 negative"]


def test_a_search_stops_at_its_limit_and_goes_on_from_there(store):
    put(store, [Review("A", str(row), START + row, 5, "", "hay" if row else "needle") for row in range(100)])
    search = Search(store, Selection(apps=("A",), start=START, end=START + DAY, text="needle"))
    assert (search.go_on(5, limit=60), search.reached, search.done) == ([], START + 40, False)
    assert [review.id for review in search.go_on(5, limit=60)] == ["0"]
    assert search.done


def test_days_without_a_match_are_not_read(store):
    put(store, [Review("A", str(day), START + day * DAY, 5, "2.0" if day else "1.0", "") for day in range(90)])
    search = Search(store, Selection(apps=("A",), start=START, end=START + 100 * DAY, versions=("1.0",)))
    assert [review.id for review in search.go_on(1, limit=1)] == ["0"]
