"""Where the dashboard may be served. This module is light, so that `run` can check before it starts anything."""

from ipaddress import ip_address

from reviewpulse.errors import UserError
from reviewpulse.settings import Settings, variable


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_address(settings: Settings) -> None:
    if not settings.dashboard_password and not is_loopback(settings.dashboard_address):
        raise UserError(
            f"on {settings.dashboard_address}, anyone who reaches the dashboard could read and change your data: "
            f"set {variable('dashboard_password')}, or leave {variable('dashboard_address')} unset"
        )


def url_of(settings: Settings) -> str:
    """The address to open on this machine."""
    host = settings.dashboard_address.strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.dashboard_port}"
