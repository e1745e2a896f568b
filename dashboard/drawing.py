"""Putting templates on the page, and keeping parts of it current."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import streamlit as st
from redis import RedisError, ResponseError

from reviewpulse.dashboard.markup import render
from reviewpulse.dashboard.view import View
from reviewpulse.errors import UserError
from reviewpulse.store import trouble

REFRESH_SECONDS = 1


def show(template: str, **values: Any) -> None:
    st.html(render(template, **values))


def go(page: str, view: View) -> None:
    st.switch_page(st.session_state["pages"][page], query_params=view.query())


@contextmanager
def trouble_shown() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        show("redis_down", down=not isinstance(error, ResponseError), trouble=trouble(error))
    except UserError as error:
        show("refusal", reason=str(error))


def refreshing[**Arguments](part: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Draws this part again each second, and leaves the rest of the page alone."""

    @wraps(part)
    def guarded(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        with trouble_shown():
            part(*arguments, **named)

    return st.fragment(guarded, run_every=REFRESH_SECONDS)
