"""HTTP for the stores' APIs: retries, quotas, tokens and paging."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from http.client import responses
from threading import Lock
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from reviewpulse.producers.stores.source import SourceError
from reviewpulse.review import HOUR

TIMEOUT = 30
RETRY = Retry(
    3, backoff_factor=2, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False, retry_after_max=300
)


class Quota:
    """Holds a request back while the last hour has had its share. Sources with one quota share one object."""

    def __init__(self, per_hour: int) -> None:
        self._times: deque[float] = deque(maxlen=per_hour)
        self._lock = Lock()

    def wait(self) -> None:
        with self._lock:
            if len(self._times) == self._times.maxlen:
                time.sleep(max(0, self._times[0] + HOUR - time.monotonic()))
            self._times.append(time.monotonic())


class Client:
    """`token(renew)` gives the bearer token. `advice` says, by HTTP status, what the user should check."""

    def __init__(self, quota: Quota, advice: Mapping[int, str], token: Callable[[bool], str] | None = None) -> None:
        self._quota, self._advice, self._token = quota, advice, token
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def get(self, url: str, query: Mapping[str, str] | None = None) -> dict[str, Any]:
        response = self._request(url, query, renew=False)
        if response.status_code == 401 and self._token:
            response = self._request(url, query, renew=True)
        if (status := response.status_code) != 200:
            advice = f": {self._advice[status]}" if status in self._advice else ""
            raise SourceError(f"HTTP {status} {responses.get(status, '')}".strip() + advice)
        try:
            return dict(response.json())
        except ValueError, TypeError:
            raise SourceError("the answer is not a JSON object") from None

    def pages(
        self, url: str, query: dict[str, str], key: str, next_of: Callable[[dict[str, Any]], str | None]
    ) -> Iterator[dict[str, Any]]:
        """Follows the marker that each answer gives for the next, as the parameter `key`."""
        seen = set()
        yield (answer := self.get(url, query))
        while marker := next_of(answer):
            if marker in seen:
                raise SourceError("the store's pages go round in a circle")
            seen.add(marker)
            yield (answer := self.get(url, query | {key: marker}))

    def _request(self, url: str, query: Mapping[str, str] | None, renew: bool) -> requests.Response:
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if self._token:
                request.headers["Authorization"] = f"Bearer {self._token(renew)}"
            return request

        self._quota.wait()
        try:
            return self._session.get(url, params=query, auth=authorise, timeout=TIMEOUT)
        except requests.RequestException as error:
            raise SourceError(f"the store cannot be reached ({type(error).__name__})") from None
