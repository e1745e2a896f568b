"""Keeps the alerts up to date, and sends their changes to Slack and a webhook."""

from reviewpulse.workers.alerts.watch import watch_alerts

__all__ = ["watch_alerts"]
