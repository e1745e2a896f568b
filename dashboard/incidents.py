"""Alerts, and the phrases and quotes that explain an open one."""

from typing import NamedTuple

from reviewpulse.dashboard.answers import shared
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import View
from reviewpulse.store.alerts import complaints, current_alerts
from reviewpulse.store.entry import StoredReview
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.phrases import Phrase, rising_phrases
from reviewpulse.trends.quotes import typical_quotes


class Evidence(NamedTuple):
    phrases: list[Phrase]
    quotes: list[StoredReview]


def alerts_of(site: Site, apps: tuple[str, ...]) -> list[Alert]:
    """Newest first."""
    return _alerts(site, View(apps=apps))


def view_of(alert: Alert) -> View:
    return View.of(alert.query().items())


@shared
def evidence(site: Site, view: View) -> Evidence:
    """For the alert whose view this is. It may have shifted since the caller saw it, so the app's latest stands in."""
    alerts = alerts_of(site, view.apps)
    reviews, before = complaints(site.store, alerts[0]) if alerts else ([], [])
    texts = [review.text for review in reviews]
    phrases = rising_phrases(texts, [review.text for review in before], limit=5)
    return Evidence(phrases, [reviews[row] for row in typical_quotes(texts)])


@shared
def _alerts(site: Site, view: View) -> list[Alert]:
    alerts = (alert for app in view.apps for alert in current_alerts(site.store, site.settings, app))
    return sorted(alerts, key=lambda alert: alert.raised, reverse=True)
