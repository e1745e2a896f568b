"""reviewpulse run"""

import json
import signal
import socket
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress

from redis import RedisError

from reviewpulse.cli.model_options import add_model_option, chosen_models
from reviewpulse.cli.replay import add_replay_options, announce, follow, planned
from reviewpulse.cli.source_options import add_sources, watch_arguments
from reviewpulse.cli.terminal import say
from reviewpulse.dashboard.address import check_address, url_of
from reviewpulse.errors import UserError
from reviewpulse.infra.stack import Stack, local_stack
from reviewpulse.producers.replay import Replay, Step
from reviewpulse.producers.sender import Sender
from reviewpulse.settings import Settings
from reviewpulse.store import Store, explained


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--headless", action="store_true", help="no dashboard: count the files, print a summary, exit")
    add_model_option(parser)
    add_replay_options(parser)
    add_sources(parser)


def main(arguments: Namespace) -> None:
    settings, watch = Settings.from_environment(), watch_arguments(arguments)
    if arguments.headless and (arguments.loop or watch):
        raise UserError("--headless waits for the end, and --loop and watching a store have none")
    start = time.perf_counter()
    replay = planned(arguments, looped_demo=not arguments.headless) if arguments.files or not watch else None
    opening_seconds = time.perf_counter() - start
    models = [f"--model={model}" for model in _checked(chosen_models(arguments))]
    if not arguments.headless:
        check_address(settings)
        _check_port(settings)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # as under nohup
            signal.signal(number, signal.default_int_handler)
    with local_stack(settings) as stack:
        store, since = Store(stack.settings.redis), time.time()
        with explained():
            store.check_format()
        stack.start("worker", *models)
        if arguments.headless and replay:
            _count(stack, store, replay, since, opening_seconds)
            return
        with suppress(KeyboardInterrupt):
            stack.start("dashboard", "--quiet", *models)
            if watch:
                stack.start("watch", *watch)
            _serve(stack, replay)
        say("Stopping.")


def _count(stack: Stack, store: Store, replay: Replay, since: float, opening_seconds: float) -> None:
    from reviewpulse.store.summary import summarise

    announce(replay)
    with Sender(stack.settings, stack.children.check) as sender:
        _wait(stack, lambda: any(each.partitions and each.time > since for each in store.health.workers()))
        start = time.perf_counter()
        sent, rejected = follow(replay.steps(sender))
        sender.wait_until_counted()
        seconds = opening_seconds + time.perf_counter() - start
    _wait(stack, store.redis.ping)
    with explained():
        run = {"read": sent + rejected, "rejected": rejected, "seconds": round(seconds, 4)}
        print(json.dumps(run | summarise(store, stack.settings)), flush=True)


def _serve(stack: Stack, replay: Replay | None) -> None:
    settings = stack.settings
    _wait(stack, lambda: _answers(settings.dashboard_address, settings.dashboard_port))
    print(f"The dashboard is at {url_of(settings)}", flush=True)
    say("Ctrl-C stops everything. The counts are kept.")
    if replay:
        announce(replay)
        with Sender(settings, stack.children.check) as sender:
            sent, rejected = follow(_checking(stack, replay.steps(sender)))
            sender.wait_until_counted()
        say(f"Counted {sent:,} reviews; rejected {rejected:,}.")
    _wait(stack, lambda: False, pause=0.5)


def _checking(stack: Stack, steps: Iterator[Step]) -> Iterator[Step]:
    for step in steps:
        stack.children.check()
        yield step


def _wait(stack: Stack, done: Callable[[], bool], pause: float = 0.02) -> None:
    while True:
        with suppress(RedisError):  # it is being restarted
            if done():
                return
        stack.children.check()
        time.sleep(pause)


def _checked(models: list[str]) -> list[str]:
    if models:
        from reviewpulse.models.serving import Classifier

        Classifier(models)
    return models


def _check_port(settings: Settings) -> None:
    address, port = settings.dashboard_address, settings.dashboard_port
    try:
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except OSError as error:
        raise UserError(
            f"the dashboard cannot listen on {address}:{port} ({error.strerror}): set REVIEWPULSE_DASHBOARD_PORT"
        ) from None


def _answers(address: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((address, port), timeout=1):
        return True
    return False
