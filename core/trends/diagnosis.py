"""What an incident is about: its size, its leading issue classes, and the release to suspect."""

from collections import Counter
from dataclasses import dataclass

from reviewpulse.trends.alert import Alert, Rise
from reviewpulse.trends.evidence import count_rise, share_rise
from reviewpulse.trends.releases import release_of
from reviewpulse.trends.surges import WEEK, Series
from reviewpulse.trends.timeline import Timeline, complaining_of
from reviewpulse.trends.usual import HISTORY_DAYS

NAMING_EVIDENCE = 2.5  # standard deviations, to name a class or a version in an alert that is already raised
MOST_ISSUES = 3
ENOUGH_PEERS = 20  # reviews of other releases during an incident, to tell whether they are spared


@dataclass
class Incident:
    """Times are hours of the timeline; `raised` and `resolved` are the ends of the hours that decided them."""

    raised: int
    latest: int  # the end of the last hour that surged
    surged: list[Series]
    resolved: int | None = None


def describe(app: str, incident: Incident, series: list[Series], span: tuple[int, int]) -> Alert:
    negative, *classes = series
    timeline, reviews = negative.timeline, negative.traffic.reviews
    since, until = span
    issues = _leading_issues(classes, incident.surged, since, until, among_negative=negative in incident.surged)
    issue = None if negative in incident.surged else issues[0].name
    return Alert(
        app=app,
        since=timeline.time(since),
        raised=timeline.time(incident.raised),
        until=timeline.time(until),
        resolved=incident.resolved and timeline.time(incident.resolved),
        reviews=int(reviews[until] - reviews[since]),
        negative=negative.count(since, until),
        usual=_rise(negative, since, until).usual,
        issues=issues,
        issue=issue,
        version=_suspect_release(timeline, issue, since, until),
    )


def _rise(series: Series, since: int, until: int) -> Rise:
    return Rise(series.issue or "", series.count(since, until), round(float(series.usual(since, until).sum()), 2))


def _leading_issues(
    classes: list[Series], surged: list[Series], since: int, until: int, among_negative: bool
) -> tuple[Rise, ...]:
    """By excess over the usual. A class is named if it rose clearly, and by a fair part of what the leader did."""
    rises = [_rise(one, since, until) for one in classes if among_negative or one in surged]
    if among_negative:
        rises = [rise for rise in rises if count_rise(rise.count, rise.usual, 0.15) >= NAMING_EVIDENCE]
    rises.sort(key=lambda rise: (-rise.excess, rise.name))
    return (*rises[:1], *(rise for rise in rises[1:MOST_ISSUES] if 4 * rise.excess >= rises[0].excess))


def _suspect_release(timeline: Timeline, issue: str | None, since: int, until: int) -> str | None:
    """The release with most complaints, if its share of them is clearly above its usual share of reviews."""
    complaints = _by_release(timeline.versions(since, until, complaining_of(issue)))
    if not complaints:
        return None
    release = max(sorted(complaints), key=complaints.__getitem__)
    rivals = [_by_release(timeline.versions(since - days * 24, since)) for days in (WEEK, HISTORY_DAYS)]
    # A release that is being rolled out is always above its usual share, so it must stand out among its peers too.
    during = _by_release(timeline.versions(since, until))
    if during.total() - during[release] >= ENOUGH_PEERS:
        rivals.append(during - complaints)
    share = complaints[release], complaints.total()
    evidence = [share_rise(*share, rival[release], rival.total()) for rival in rivals if rival]
    return release if evidence and min(evidence) >= NAMING_EVIDENCE else None


def _by_release(versions: Counter[str]) -> Counter[str]:
    releases: Counter[str] = Counter()
    for version, reviews in versions.items():
        if version and reviews:
            releases[release_of(version)] += reviews
    return releases
