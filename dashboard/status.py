"""The line that says which dates a page shows and whether the pipeline is well, and the warnings when it is not."""

import time

from reviewpulse.dashboard.answers import shared
from reviewpulse.dashboard.markup import render
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import ALL_TIME, View
from reviewpulse.dashboard.window import Window, window_of
from reviewpulse.review import DAY, is_simulated
from reviewpulse.store.deliveries import DeliveryLog
from reviewpulse.store.search import READ_LIMIT
from reviewpulse.trends.usual import HISTORY

SILENT_GAPS = 10  # of an app's usual gaps between reviews; never under a day, since the stores publish late


def status(site: Site, view: View, window: Window) -> str:
    health = site.store.health
    return render(
        "status",
        window=window,
        limit=READ_LIMIT,
        simulated=all(map(is_simulated, view.apps)),
        silent=silent_apps(site, View(apps=view.apps)),
        workers=health.workers(),
        rate=health.rate(),
        rejected=health.rejected_count(),
        undelivered=DeliveryLog(site.store.redis).problems(),
        failing=site.store.sources.failing(),
    )


def all_time_status(site: Site, view: View) -> str:
    return status(site, view, _all_time(site, View(apps=view.apps)))


@shared
def silent_apps(site: Site, view: View) -> dict[str, int]:
    """The time of the newest review, for each real app that has had none for unusually long."""
    silent = {}
    for app in view.apps:
        if not is_simulated(app) and (span := site.store.reviews.span(app)):
            oldest, newest = span
            gap = min(HISTORY, newest - oldest) / max(site.store.reviews.count(app, newest - HISTORY), 1)
            if time.time() - newest > max(DAY, SILENT_GAPS * gap):
                silent[app] = newest
    return silent


@shared
def _all_time(site: Site, view: View) -> Window:
    return window_of(site.store, view.but(range=ALL_TIME))
