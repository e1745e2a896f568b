from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from reviewpulse.dashboard.address import check_address, url_of
from reviewpulse.errors import UserError
from reviewpulse.settings import Settings
from tests.dashboard.sample import LOCKED_OUT
from tests.dashboard.serving import dashboard
from tests.pipeline import reviewpulse

PASSWORD = "كلمة & a phrase"
DOWNLOAD = "/download/reviews.csv"


@pytest.fixture(scope="module")
def guarded(own_redis):
    """As in Compose: the address that the host publishes is not the one that the server binds."""
    settings = {"dashboard_password": PASSWORD, "dashboard_address": "0.0.0.0"}
    with dashboard(own_redis.store.url, "--listen", "127.0.0.1", **settings) as (url, _):
        yield url


def socket_opens(url, **headers):
    try:
        with connect(f"ws://{urlsplit(url).netloc}/_stcore/stream", additional_headers=headers, proxy=None):
            return True
    except InvalidStatus:
        return False


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7", "reviews.example", "localhost.example"])
def test_an_address_that_others_can_reach_needs_a_password(address):
    check_address(Settings(dashboard_address=address, dashboard_password="set"))
    with pytest.raises(UserError):
        check_address(Settings(dashboard_address=address))


def test_the_command_judges_the_published_address_and_not_the_one_that_it_binds():
    environment = {"REVIEWPULSE_DASHBOARD_ADDRESS": "0.0.0.0"}
    result = reviewpulse("dashboard", "--listen", "127.0.0.1", env=environment, check=False)
    assert result.returncode == 1
    assert "REVIEWPULSE_DASHBOARD_PASSWORD" in result.stderr


@pytest.mark.parametrize(
    ("address", "host"), [("127.0.0.1", "127.0.0.1"), ("::1", "[::1]"), ("localhost", "localhost")]
)
def test_loopback_needs_none(address, host):
    check_address(settings := Settings(dashboard_address=address))
    assert url_of(settings) == f"http://{host}:8501"


def test_other_sites_cannot_read_a_dashboard_without_a_password(url, served):
    port = urlsplit(url).port
    assert socket_opens(url, Origin=url)
    assert LOCKED_OUT in requests.get(url + DOWNLOAD, headers={"Host": f"localhost:{port}"}).text
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert not socket_opens(url, Origin=origin)
        assert requests.get(url + DOWNLOAD, headers={"Origin": origin}).status_code == 403
    rebound = {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"}
    for path in ("/", DOWNLOAD, "/_stcore/metrics"):
        assert requests.get(url + path, headers=rebound).status_code == 403
    assert "frame-ancestors 'none'" in requests.get(url).headers["Content-Security-Policy"]


def test_the_password_guards_every_page_socket_and_download(guarded, served):
    for path in ("/", "/reviews", DOWNLOAD, "/_stcore/metrics", "/_stcore/host-config", "/media/any"):
        assert requests.get(guarded + path).status_code == 401
    assert not socket_opens(guarded)
    visitor = requests.Session()
    assert visitor.post(guarded, {"password": "wrong"}).status_code == 401
    assert visitor.post(guarded, {"password": "x" * 10_000}).status_code == 413
    assert not visitor.cookies
    assert LOCKED_OUT in visitor.post(guarded + DOWNLOAD, {"password": PASSWORD}).text
    ((name, ticket),) = visitor.cookies.items()
    assert socket_opens(guarded, Cookie=f"{name}={ticket}")
    assert not socket_opens(guarded, Cookie=f"{name}={ticket}", Origin="http://other.example")
    assert not socket_opens(guarded, Cookie=f"{name}=x{ticket}")


def test_signing_in_leads_on_to_the_link_that_was_opened(guarded, page):
    page.goto(f"{guarded}/reviews?issue=login")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="60 reviews")).to_be_visible()
