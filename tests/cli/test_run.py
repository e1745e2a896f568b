import json
import os
import signal
import socket
import subprocess
from collections import Counter
from contextlib import contextmanager

import psutil
import pytest
from redis import AuthenticationError, Redis

from reviewpulse.infra.home import Home
from reviewpulse.infra.local_redis import free_port
from reviewpulse.store import Store
from tests.pipeline import PROGRAM, eventually, reviewpulse, write_reviews


@contextmanager
def running(*arguments, port=None):
    env = os.environ | {"REVIEWPULSE_DASHBOARD_PORT": str(port or free_port())}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "run", *map(str, arguments)], env=env, text=True, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def store_of(home):
    return Store(eventually(Home(home).addresses)["redis"])


def descendants(run):
    return psutil.Process(run.pid).children(recursive=True)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_and_a_second_import_change_no_count(tmp_path, home):
    file = write_reviews(tmp_path / "reviews.csv", 60_000)
    with running(file, "--headless") as run:
        store = store_of(home)
        eventually(lambda: store.reviews.count("App"), pause=0.005)
        next(child for child in descendants(run) if "worker" in child.cmdline()).kill()
        assert store.reviews.count("App") < 60_000
        output, said = run.communicate()
    summary = json.loads(output)
    assert "Starting it again" in said
    assert (summary["read"], summary["rejected"], summary["total"]) == (60_000, 0, 60_000)

    labels = [json.loads(line) for line in reviewpulse("classify", file).stdout.splitlines()]
    assert Counter(summary["sentiment"]) == Counter(each["sentiment"] for each in labels)
    assert summary["issues"] == Counter(each["issue"] for each in labels)

    again = json.loads(reviewpulse("run", file, "--headless").stdout)
    status = json.loads(reviewpulse("status", "--json").stdout)
    for key in ("total", "sentiment", "issues", "alerts"):
        assert summary[key] == again[key] == status[key]


def test_the_demo_runs_privately_takes_replays_and_stops_on_ctrl_c(tmp_path, home):
    port = free_port()
    with running(port=port) as run:
        assert run.stdout.readline().split()[-1] == f"http://127.0.0.1:{port}"
        store = store_of(home)
        eventually(lambda: "Tunelark (simulated)" in store.apps())
        reviewpulse("replay", write_reviews(tmp_path / "reviews.csv", 100))
        assert store.reviews.count("App") == 100
        assert "already running" in reviewpulse("run", "--headless", check=False).stderr

        processes = [psutil.Process(run.pid), *descendants(run)]
        listening = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        connection = store.redis.connection_pool.connection_kwargs
        with pytest.raises(AuthenticationError):
            Redis("127.0.0.1", connection["port"], retry=None).ping()
        shown = [reviewpulse("status").stdout, reviewpulse("status", "--json").stdout]
        assert connection["password"] not in str([shown, [process.cmdline() for process in processes]])
        assert Home(home).private.stat().st_mode & 0o077 == 0

        run.send_signal(signal.SIGINT)
        assert run.wait(40) == 0
        assert all(map(gone, processes))
        assert "Traceback" not in run.stderr.read()


def test_a_killed_run_leaves_no_child_and_frees_its_home(home):
    with running() as run:
        eventually(lambda: len(descendants(run)) >= 4)
        children = descendants(run)
    eventually(lambda: all(map(gone, children)), seconds=5)
    assert json.loads(reviewpulse("status", "--json").stdout)["total"] == 0


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy, running(port=busy.getsockname()[1]) as run:
        assert "REVIEWPULSE_DASHBOARD_PORT" in run.stderr.read()
        assert run.wait() == 1


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["run", "missing.csv"], {}, "missing.csv"),
        (["run", "--headless", "--loop"], {}, "--loop"),
        (["run", "--model", "nowhere"], {}, "nowhere"),
        (["run"], {"REVIEWPULSE_DASHBOARD_ADDRESS": "0.0.0.0"}, "PASSWORD"),
        (["status"], {"REVIEWPULSE_DASHBOARD_PORT": "many"}, "REVIEWPULSE_DASHBOARD_PORT"),
        (["status"], {"REVIEWPULSE_REDIS": "redis://127.0.0.1/0?ssl_ca_certs=x"}, "rediss://"),
        (["replay", "--demo"], {"REVIEWPULSE_KAFKA": "127.0.0.1:90x2"}, "HOST:PORT"),
        (["replay", "--demo"], {}, "no stack is running"),
        (["replay", "--demo", "--rate", "0"], {}, "above 0"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(arguments, settings, cause):
    result = reviewpulse(*arguments, env=settings, check=False)
    assert result.returncode != 0
    assert cause in result.stderr
