import random

import pytest

from benchmarks.made_up import COMPLAINTS, MIX, PRAISE, START, Stream, at
from reviewpulse.counts import Cell
from reviewpulse.labels import Labels
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.incidents import find_alerts
from reviewpulse.trends.usual import usual_range

SIZES = (3, 30, 3000)


def alerts_of(stream, **options):
    return find_alerts("App", stream.hourly, **options)


def until(stream, end):
    return {hour: cells for hour, cells in stream.hourly.items() if hour < end}


@pytest.mark.parametrize("daily", SIZES)
def test_an_ordinary_year_raises_at_most_one_alert(daily):
    assert len(alerts_of(Stream().usual(daily, 365))) <= 1


@pytest.mark.parametrize("daily", SIZES)
def test_a_fault_is_one_alert_that_says_what_when_and_how_large(daily):
    (alert,) = alerts_of(Stream().usual(daily, 45).fault(max(daily, 24), at(35, 2), 48))
    assert at(35, 2) < alert.raised <= at(35, 10)
    assert abs(alert.since - at(35, 2)) <= 2 * HOUR
    assert abs(alert.until - at(37, 2)) <= 8 * HOUR
    assert at(37, 2) < alert.resolved <= at(38, 6)
    assert alert.headline == "Surge of negative reviews: login"
    assert alert.negative > 3 * alert.usual
    assert alert.usual == pytest.approx(daily / 2, rel=0.5)


def test_a_fault_in_several_classes_is_one_alert():
    stream = Stream().usual(100, 40).fault(200, at(30), 24, "update").fault(100, at(30, 3), 30, "not_working")
    (alert,) = alerts_of(stream)
    assert [rise.name for rise in alert.issues] == ["update", "not_working"]


def test_a_class_can_surge_while_negative_reviews_do_not():
    (alert,) = alerts_of(Stream().usual(1000, 40).fault(60, at(30), 24, "registration"))
    assert alert.issue == "registration"
    assert alert.headline == "Surge of complaints: registration"
    assert alert.query()["issue"] == "registration"
    assert "sentiment" not in alert.query()


def test_further_classes_count_too():
    stream = Stream().usual(30, 40)
    stream.hourly[at(30)][Cell("", 1, Labels("en", "negative", "login", ("update",)))] = 30
    assert {rise.name for rise in alerts_of(stream)[0].issues} == {"login", "update"}


@pytest.mark.parametrize("daily", SIZES)
def test_a_new_app_raises_nothing(daily):
    assert alerts_of(Stream().usual(daily, 3).fault(10 * daily, at(1), 48)) == []


def test_no_reviews_raise_nothing():
    assert find_alerts("App", {}, time=at(3)) == []


@pytest.mark.parametrize("daily", SIZES)
@pytest.mark.parametrize("negative", [0.25, 0.1, 0])
def test_a_flood_of_praise_raises_nothing(daily, negative):
    floods = [Stream(seed).usual(daily, 33).add(20 * daily, at(30), 48, negative) for seed in range(10)]
    alerted = sum(alert.raised > at(30) for flood in floods for alert in alerts_of(flood))
    assert alerted <= 1  # each review is drawn by chance, so now and then a flood does hold too many complaints


def test_a_flood_of_praise_does_not_hide_a_new_complaint():
    mix = {issue: share / 2 for issue, share in MIX.items()} | {"update": 0.55}
    (alert,) = alerts_of(Stream().usual(50, 40).add(1000, at(35), 24, 0.12, mix))
    assert alert.issue == "update"


def test_more_reviews_of_an_app_that_most_people_dislike_are_no_flood_of_praise():
    assert len(alerts_of(Stream().usual(20, 40, 0.7).add(200, at(35), 24, 0.7))) == 1


@pytest.mark.parametrize("last_season", [0.2, 0.7])
def test_a_seasonal_app_that_wakes_with_login_failures_raises_an_alert(last_season):
    (alert,) = alerts_of(Stream().usual(100, 20, last_season).add(200, at(350), 48, 0.7, {"login": 1}))
    assert alert.raised <= at(350, 6)
    assert alert.issues[0].name == "login"
    assert alert.size.endswith("where fewer than one is usual")


def test_a_seasonal_app_that_wakes_well_raises_nothing():
    assert alerts_of(Stream().usual(100, 20).add(300, at(350), 5 * 24)) == []


def test_reviews_dated_by_day_alone_raise_nothing():
    by_day = Stream()
    for hour, cells in Stream().usual(300, 60, 0.6).hourly.items():
        by_day.hourly[hour // DAY * DAY] += cells
    assert alerts_of(by_day) == []


def test_one_incident_does_not_hide_the_next():
    stream = Stream().usual(30, 50).fault(2000, at(30), 48).fault(60, at(37), 24)
    assert [(alert.raised - START) // DAY for alert in alerts_of(stream)] == [30, 37]


def test_a_long_incident_stays_open_and_a_new_fault_in_it_is_news():
    stream = Stream(1).usual(100, 42).fault(100, at(30), 12 * 24)
    assert [alert.resolved for alert in alerts_of(stream)] == [None]
    first, second = alerts_of(stream.fault(1000, at(40), 24, "payment"))
    assert first.resolved == second.raised
    assert first.until <= second.since
    assert second.issues[0].name == "payment"


def test_a_smouldering_alert_does_not_hide_an_outage():
    stream = Stream(1).usual(30, 40).fault(30, at(30), 5 * 24).fault(2000, at(33), 3, "not_working")
    assert [alert.issues[0].name for alert in alerts_of(stream)] == ["login", "not_working"]


@pytest.mark.parametrize("daily", SIZES)
def test_a_short_outage_is_not_raised_again_the_day_after(daily):
    assert len(alerts_of(Stream(1).usual(daily, 35).fault(200 * daily, at(30), 2))) == 1


def test_an_alert_uses_nothing_later_than_its_hour():
    stream = Stream(1).usual(30, 70).fault(40, at(30, 5), 24).fault(200, at(50), 5)
    alerts = alerts_of(stream)
    assert len(alerts) == 2
    for number, alert in enumerate(alerts):
        assert find_alerts("App", until(stream, alert.raised - HOUR)) == alerts[:number]
        live = find_alerts("App", until(stream, alert.raised))[-1]
        assert (live.raised, live.since, live.resolved) == (alert.raised, alert.since, None)


def test_the_order_of_the_counts_does_not_matter():
    stream = (
        Stream().usual(30, 40, version="1.0").fault(90, at(30), 9, "ads", "1.1").fault(90, at(30), 9, "login", "1.2")
    )
    hours = random.Random(0).sample(sorted(stream.hourly), len(stream.hourly))
    shuffled = {hour: dict(reversed(stream.hourly[hour].items())) for hour in hours}
    assert find_alerts("App", shuffled) == alerts_of(stream) != []


def test_polls_move_time_on_for_an_app_that_goes_quiet():
    stream = Stream().usual(3, 30).fault(100, at(30), 6)
    assert alerts_of(stream, time=at(30, 20))[0].resolved is None
    assert at(31) < alerts_of(stream, time=at(35))[0].resolved <= at(31, 7)


def test_a_stray_date_changes_nothing():
    stream = Stream().usual(30, 40).fault(100, at(30), 24)
    (expected,) = alerts_of(stream)
    stream.hourly[at(3000)][Cell("", 5, PRAISE)] = stream.hourly[at(-3000)][Cell("", 1, COMPLAINTS["ads"])] = 1
    assert [alert.raised for alert in alerts_of(stream)] == [expected.raised]


def test_sensitivity_is_one_dial():
    stream = Stream().usual(30, 220)
    for number, size in enumerate((3, 5, 7, 10, 14, 60)):
        stream.fault(size, at(30 + 30 * number), 24)
    low, normal, high = (len(alerts_of(stream, sensitivity=value)) for value in (0.25, 1, 2))
    assert 0 < low < normal < high


def test_a_bad_release_is_named():
    stream = Stream().usual(100, 40, version="5.1.0.7").fault(200, at(35), 24, version="5.2.0.9")
    assert alerts_of(stream)[0].version == "5.2.0"


def test_an_outage_does_not_blame_the_version_that_most_people_have():
    stream = Stream().usual(100, 25, version="5.0").add(100, at(25), 15 * 24, version="5.1")
    assert alerts_of(stream.fault(400, at(35), 24, version="5.1"))[0].version is None


def test_an_outage_during_a_rollout_does_not_blame_the_new_release():
    stream = (
        Stream().usual(100, 35, version="5.0").add(40, at(35), 48, version="5.0").add(60, at(35), 48, version="5.1")
    )
    stream.fault(400, at(36), 24, version="5.0").fault(600, at(36), 24, version="5.1")
    assert alerts_of(stream)[0].version is None


@pytest.mark.parametrize("daily", [30, 3000])
@pytest.mark.parametrize("step", [HOUR, DAY, 7 * DAY])
def test_the_usual_range_holds_most_ordinary_periods_and_no_fault(daily, step):
    hourly = Stream().usual(daily, 128).fault(20 * daily, at(121), 24).hourly
    periods = range(at(30), at(121) + step, step)
    negative = dict.fromkeys(periods, 0)
    for hour in range(periods.start, periods.stop, HOUR):
        negative[hour - (hour - at(30)) % step] += sum(n for cell, n in hourly[hour].items() if cell.stars == 1)
    bands = usual_range(hourly, periods)
    *ordinary, fault = (band.low <= negative[start] <= band.high for start, band in zip(periods, bands, strict=True))
    assert sum(ordinary) > 0.85 * len(ordinary)
    assert not fault
    assert sum(band.usual for band in bands) == pytest.approx(len(periods) * step / DAY * daily / 4, rel=0.1)


def test_there_is_no_usual_range_without_history():
    bands = usual_range(Stream().usual(30, 10).hourly, range(at(-5), at(10), DAY))
    assert [band is None for band in bands] == [True] * 9 + [False] * 6
    assert usual_range({}, range(at(0), at(2), DAY)) == [None, None]
