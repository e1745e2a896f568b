import time

from reviewpulse.review import HOUR
from reviewpulse.store.sources import SourceState
from tests.pipeline import eventually
from tests.producers.stores.fake_stores import Listed

NOW = int(time.time())


def test_watch_survives_a_failing_source_and_a_restart_and_logs_no_secret(pipeline, stores, config, store, tmp_path):
    stores.publish(*(Listed(number, NOW - HOUR - number) for number in range(60)))
    command = "watch", "--config", config("app_store", "google_play", app_store_connect={"id": 404, "name": "Wrong"})
    pipeline.start_worker()
    watch = pipeline.start(*command)
    eventually(lambda: len(store.sources.last_polls()) == 2 and store.sources.failing())
    assert pipeline.total() == 120
    [failing] = store.sources.failing()
    assert (failing.app, failing.reason) == ("Wrong", "HTTP 404 Not Found: check the app's id")
    assert failing.reason in pipeline.run("status", check=False).stdout

    watch.kill()
    stores.publish(Listed(99, NOW - 60))
    with (tmp_path / "log").open("w") as log:
        watch = pipeline.start(*command, env={"REVIEWPULSE_LOG_LEVEL": "debug"}, stderr=log)
    eventually(lambda: sum(state.cursor == NOW - 60 for state in store.sources.watched()) == 2)
    assert pipeline.total() == 122
    assert store.sources.failing()[0].failing_since == failing.failing_since

    watch.terminate()
    assert watch.wait() == 0
    assert store.sources.watched() == []
    logged = (tmp_path / "log").read_text()
    assert "com.example.tune: 1 new or edited" in logged
    assert stores.tokens and not any(secret in logged for secret in [*stores.tokens, "PRIVATE KEY", "It crashes"])


def test_a_watch_that_died_shows_as_failing_until_its_app_is_forgotten(store):
    store.sources.save(SourceState(name="feed", app="Tune", kind="feed", polled=NOW - HOUR, heard=NOW - HOUR))
    [state] = store.sources.failing()
    assert (state.failing_since, state.reason) == (NOW - HOUR, "`watch` is not running")
    assert store.sources.last_polls() == {"Tune": NOW - HOUR}
    store.sources.forget("Tune")
    assert store.sources.watched() == []
