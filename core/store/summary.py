"""The whole store in a few figures, as `status --json` and `run --headless` print them."""

from collections import Counter
from typing import Any

from reviewpulse.labels import SENTIMENTS
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.alerts import current_alerts


def summarise(store: Store, settings: Settings) -> dict[str, Any]:
    sentiments = Counter(dict.fromkeys(SENTIMENTS, 0))
    issues, languages, apps = Counter[str](), Counter[str](), Counter[str]()
    for app in store.apps():
        for (_, _, labels), count in store.counts.totals(app).items():
            sentiments[labels.sentiment] += count
            issues[labels.issue] += count
            languages[labels.language] += count
            apps[app] += count
    return {
        "total": apps.total(),
        "sentiment": dict(sentiments),
        "issues": _largest_first(issues),
        "languages": _largest_first(languages),
        "apps": _largest_first(apps),
        "rejected_total": store.health.rejected_count(),
        "alerts": [alert.summary() for alert in current_alerts(store, settings)],
    }


def _largest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
