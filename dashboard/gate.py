"""Stands before every page, socket and download: it asks for the password, and keeps other sites' pages out."""

import asyncio
import hashlib
import hmac
from urllib.parse import parse_qs, urlsplit

from itsdangerous import TimestampSigner
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from reviewpulse.dashboard.address import is_loopback
from reviewpulse.dashboard.markup import render
from reviewpulse.review import DAY
from reviewpulse.settings import Settings, variable

HEALTH = "/_stcore/health"
SIGNED_IN_SECONDS = 30 * DAY
WRONG_GUESS_SECONDS = 1
MOST_FORM_BYTES = 4096
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'; img-src 'self' data: blob:; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._password = settings.dashboard_password.encode()
        self._public = urlsplit(settings.dashboard_url)  # a proxy's name, where there is one
        self._cookie = f"reviewpulse-{settings.dashboard_port}"
        # A key made from the password keeps people signed in through a restart, and signs all out when it changes.
        self._signer = TimestampSigner(hashlib.scrypt(self._password, salt=b"reviewpulse", n=2**14, r=8, p=1))
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        unguarded = scope["type"] == "lifespan" or scope["path"] == HEALTH
        answer = self._app if unguarded else await self._answer(scope, receive)
        await answer(scope, receive, send_with_headers)

    async def _answer(self, scope: Scope, receive: Receive) -> ASGIApp:
        connection = HTTPConnection(scope)
        refusal = self._refusal(connection)
        if not refusal and self._is_signed_in(connection):
            return self._app
        if scope["type"] == "websocket":
            return WebSocketClose(1008)
        if refusal:
            return PlainTextResponse(refusal, 403)
        if scope["method"] == "POST":
            return await self._sign_in(Request(scope, receive))
        return HTMLResponse(render("sign_in"), 401)

    def _refusal(self, connection: HTTPConnection) -> str:
        """A page that points its own name at 127.0.0.1 passes the origin test, but not the test of that name."""
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if origin is not None and origin.partition("://")[2] not in {host, self._public.netloc} - {""}:
            return f"Pages of other sites may not read this dashboard. Behind a proxy, set {variable('dashboard_url')}."
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if not (self._password or is_loopback(name) or name == self._public.hostname):
            return f"With no {variable('dashboard_password')}, this dashboard answers only as localhost or 127.0.0.1."
        return ""

    def _is_signed_in(self, connection: HTTPConnection) -> bool:
        return not self._password or self._signer.validate(connection.cookies.get(self._cookie, ""), SIGNED_IN_SECONDS)

    async def _sign_in(self, request: Request) -> Response:
        form = b""
        async for piece in request.stream():
            form += piece
            if len(form) > MOST_FORM_BYTES:
                return PlainTextResponse("That is too long for a password.", 413)
        guess = parse_qs(form.decode(errors="replace")).get("password", [""])[0]
        async with self._guessing:  # one guess at a time, however many connections try
            if not hmac.compare_digest(guess.encode(), self._password):
                await asyncio.sleep(WRONG_GUESS_SECONDS)
                return HTMLResponse(render("sign_in", wrong=True), 401)
        response = RedirectResponse("?" + request.scope["query_string"].decode("latin-1"), 303)
        secure = request.headers.get("origin", "").startswith("https:")
        ticket = self._signer.sign("signed-in").decode()
        response.set_cookie(self._cookie, ticket, SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response
