"""The web server: Streamlit behind the gate, and downloads that are written as they are read."""

import threading
import tomllib
from importlib.resources import files

import streamlit as st
from redis import RedisError
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from reviewpulse.dashboard.frame import draw
from reviewpulse.dashboard.gate import Gate
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import DOWNLOAD, View
from reviewpulse.dashboard.window import select
from reviewpulse.errors import UserError
from reviewpulse.export import as_csv, review_table


def serve(site: Site, listen: str) -> None:
    def page() -> None:
        draw(site)

    def download(request: Request) -> Response:
        try:
            site.store.check_format()
            view = View.of(request.query_params.multi_items()).among(site.store.apps())
            table = review_table(site.store, select(site.store, view))
        except UserError as error:
            return PlainTextResponse(str(error), 400)
        except RedisError:
            return PlainTextResponse("Redis is down.", 503)
        headers = {"Content-Disposition": 'attachment; filename="reviews.csv"', "Cache-Control": "no-store"}
        return StreamingResponse(as_csv(table), media_type="text/csv", headers=headers)

    options = tomllib.loads(files(__package__).joinpath("streamlit.toml").read_text())
    options |= {"server.address": listen.strip("[]"), "server.port": site.settings.dashboard_port}
    threading.Thread(target=site.warm_up, daemon=True).start()
    st.App(page, routes=[Route(DOWNLOAD, download)], middleware=[Middleware(Gate, site.settings)]).run(config=options)
