from msgspec.structs import replace

from benchmarks.made_up import at
from reviewpulse.review import DAY, HOUR
from reviewpulse.trends.alert import Alert
from reviewpulse.workers.alerts.changes import news


def alert(raised, until=None, resolved=None, negative=10):
    times = {"since": raised - HOUR, "raised": raised, "until": until or raised, "resolved": resolved}
    return Alert(app="App", **times, reviews=negative, negative=negative, usual=1, issues=(), issue=None, version=None)


class Listener:
    def __init__(self):
        self.log = {}

    def hears(self, now, *alerts):
        events = []
        while change := next(news(alerts, list(self.log.values()), now, now - 2 * DAY), None):
            self.log[change.told.id] = change.told
            events.append(change.event)
        return events


def test_an_alert_opens_updates_as_it_doubles_and_resolves():
    team, first = Listener(), alert(at(0, 5))
    assert team.hears(at(0, 5), first) == ["opened"]
    assert team.hears(at(0, 5), replace(first, negative=50)) == []
    assert team.hears(at(0, 7), replace(first, until=at(0, 7), negative=19)) == []
    assert team.hears(at(0, 8), replace(first, until=at(0, 8), negative=20)) == ["updated"]
    assert team.hears(at(1, 9), replace(first, resolved=at(1, 9))) == ["resolved"]
    assert [(told.id, told.messages) for told in team.log.values()] == [(first.id, 3)]


def test_an_alert_that_shifts_keeps_its_id_and_is_not_sent_again():
    team, first = Listener(), alert(at(1, 5))
    team.hears(at(1, 5), first)
    assert team.hears(at(1, 9), alert(at(0, 20), until=at(1, 9))) == []
    assert team.hears(at(1, 9), alert(at(1, 9))) == []
    assert team.hears(at(2, 9), alert(at(0, 20), resolved=at(2, 9))) == ["resolved"]
    assert list(team.log) == [first.id]


def test_the_next_incident_is_news_even_if_it_ends_the_last():
    team, first, second = Listener(), alert(at(0)), alert(at(4))
    team.hears(at(0), first)
    assert team.hears(at(4), replace(first, resolved=at(4)), second) == ["resolved", "opened"]
    assert list(team.log) == [first.id, second.id]


def test_two_alerts_that_late_reviews_join_are_not_sent_again():
    team, first = Listener(), alert(at(0), resolved=at(1, 1))
    assert team.hears(at(1, 6), first, alert(at(1, 6))) == ["opened", "resolved", "opened"]
    assert team.hears(at(1, 9), alert(at(0), until=at(1, 9), negative=19)) == []


def test_history_is_silent_but_an_incident_that_goes_on_is_not():
    assert Listener().hears(at(3), alert(at(0), resolved=at(2))) == []
    assert Listener().hears(at(9), alert(at(0), until=at(1))) == []
    assert Listener().hears(at(3), alert(at(0), until=at(3))) == ["opened"]


def test_an_alert_that_no_longer_holds_is_withdrawn_after_an_hour_and_can_return():
    team = Listener()
    team.hears(at(0), alert(at(0, 1)))
    assert team.hears(at(0) + 600) == []
    assert team.hears(at(0, 1)) == ["withdrawn"]
    assert team.hears(at(0, 4), alert(at(0, 4))) == ["updated"]
