"""A local server that answers as the stores' documentation says. Its reviews are model-written."""

import json
import re
import time
from collections import deque
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import jwt

from reviewpulse.review import DAY

PACIFIC = timezone(timedelta(hours=-7))
PLAY_SCOPE = "https://www.googleapis.com/auth/androidpublisher"


class Listed(NamedTuple):
    id: int
    time: int
    stars: int = 1
    title: str = ""
    body: str = "It crashes"


class FakeStores(ThreadingHTTPServer):
    def __init__(self, apple_key, google_key):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.apple_key = jwt.Key.load(apple_key.public_key(), "ES256")
        self.google_key = jwt.Key.load(google_key.public_key(), "RS256")
        self.listed = {}
        self.requests = []
        self.tokens = []  # those that it saw or gave out
        self.play_token = None
        self.trouble = deque()  # for each coming GET: None, an HTTP status, or a body

    def publish(self, *reviews):
        self.listed |= {review.id: review for review in reviews}

    def newest(self):
        return sorted(self.listed.values(), key=lambda review: -review.time)

    def feed(self, page):
        reviews = self.newest()[:500]
        entries = [
            {
                "author": {"name": {"label": "someone"}},
                "updated": {"label": pacific(review.time)},
                "im:rating": {"label": str(review.stars)},
                "im:version": {"label": "2.10"},
                "id": {"label": str(review.id)},
                "title": {"label": review.title},
                "content": {"label": review.body, "attributes": {"type": "text"}},
            }
            for review in reviews[50 * (page - 1) : 50 * page]
        ]
        last = f"/us/rss/customerreviews/page={(len(reviews) + 49) // 50}/id=42/xml" if entries else ""
        feed = {"title": {"label": "Customer Reviews"}, "link": [{"attributes": {"rel": "last", "href": last}}]}
        return {"feed": feed | ({"entry": entries if len(entries) > 1 else entries[0]} if entries else {})}

    def connect(self, query, token):
        claims = jwt.decode(token, self.apple_key, ["ES256"], audience="appstoreconnect-v1")
        assert claims["exp"] <= time.time() + 1200 and jwt.get_unverified_header(token)["kid"] == "KEY1"
        assert claims.get("iss") == "issuer" or claims.get("sub") == "user"
        assert query["sort"] == "-createdDate" and int(query["limit"]) <= 200
        start = int(query.get("cursor", 0))
        end = start + int(query["limit"])
        data = [
            {
                "type": "customerReviews",
                "id": f"0000002a-{it.id}",
                "attributes": {"rating": it.stars, "title": it.title, "body": it.body, "createdDate": pacific(it.time)},
            }
            for it in self.newest()[start:end]
        ]
        more = {"next": f"{self.address}/elsewhere?cursor={end}&limit=200"} if end < len(self.listed) else {}
        return {"data": data, "links": {"self": self.address} | more}

    def play(self, query, token):
        if token != self.play_token:
            raise jwt.InvalidTokenError
        assert int(query["maxResults"]) <= 100
        week = [review for review in self.newest() if review.time > time.time() - 7 * DAY]
        start = int(query.get("token", 0))
        end = start + int(query["maxResults"])
        reviews = [
            {
                "reviewId": f"gp-{it.id}",
                "authorName": "someone",
                "comments": [
                    {
                        "userComment": {
                            "text": f"{it.title}\t{it.body}",
                            "lastModified": {"seconds": str(it.time), "nanos": 5},
                            "starRating": it.stars,
                            "appVersionName": "2.10",
                        }
                    },
                    {"developerComment": {"text": "Thank you", "lastModified": {"seconds": str(it.time + 9)}}},
                ],
            }
            for it in week[start:end]
        ]
        more = {"tokenPagination": {"nextPageToken": str(end)}} if end < len(week) else {}
        return {"reviews": reviews} | more if reviews else {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stores, url = self.server, urlsplit(self.path)
        query, token = dict(parse_qsl(url.query)), self.headers.get("Authorization", "").removeprefix("Bearer ")
        stores.requests.append(self.path)
        stores.tokens += [token] if token else []
        if stores.trouble and (trouble := stores.trouble.popleft()) is not None:
            return self.answer({"echo": token}, trouble) if isinstance(trouble, int) else self.answer(trouble)
        try:
            if page := re.fullmatch(r"/us/rss/customerreviews/page=(\d|10)/id=42/sortby=mostrecent/json", url.path):
                return self.answer(stores.feed(int(page[1])))
            if url.path == "/v1/apps/42/customerReviews":
                return self.answer(stores.connect(query, token))
            if url.path == "/androidpublisher/v3/applications/com.example.tune/reviews":
                return self.answer(stores.play(query, token))
        except jwt.InvalidTokenError:
            return self.answer({}, 401)
        return self.answer({"echo": token}, 404)

    def do_POST(self):
        stores, form = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        try:
            claims = jwt.decode(form["assertion"], stores.google_key, ["RS256"], options={"verify_aud": False})
        except jwt.InvalidTokenError:
            return self.answer({"error": "invalid_grant", "error_description": form["assertion"]}, 400)
        assert claims["scope"] == PLAY_SCOPE
        stores.play_token = f"secret-token-{len(stores.requests)}"
        stores.tokens.append(stores.play_token)
        return self.answer({"access_token": stores.play_token, "expires_in": 3600})

    def answer(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


def pacific(second):
    return datetime.fromtimestamp(second, PACIFIC).isoformat()
