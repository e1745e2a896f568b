import signal

import psutil
import pytest

from reviewpulse.errors import UserError
from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.producers.replay import Pace, Replay
from reviewpulse.producers.sender import Sender
from reviewpulse.review import Rejection, Review, Reviews
from reviewpulse.settings import Settings
from tests.pipeline import broker_process, eventually, write_reviews


class Recorder:
    def __init__(self):
        self.reviews = Reviews()

    def send(self, reviews, started):
        self.reviews.extend(reviews)

    def reject(self, rejections):
        pass


def replayed(path, **pace):
    list(Replay(open_files([path], ReadOptions()), Pace(**pace)).steps(recorder := Recorder()))
    return recorder.reviews


@pytest.mark.parametrize("pace", [{"rate": 50_000}, {"speed": 1e6}])
def test_a_paced_replay_sends_the_same_reviews_to_the_simulated_app(tmp_path, pace):
    file = write_reviews(tmp_path / "reviews.csv", 2000)
    imported, simulated = replayed(file), replayed(file, **pace)
    assert (set(imported.apps), set(simulated.apps)) == ({"App"}, {"App (simulated)"})
    assert (simulated.ids, simulated.times) == (imported.ids, imported.times)


def test_a_newest_first_file_replays_in_time_order_under_speed(tmp_path):
    (tmp_path / "a.csv").write_text("time,text\n2025-01-03,third\n2025-01-02,second\n2025-01-01,first\n")
    assert replayed(tmp_path / "a.csv", speed=1e7).texts == ["first", "second", "third"]


def test_a_file_with_no_dates_is_a_simulation_on_the_replay_clock(tmp_path):
    (tmp_path / "notes.csv").write_text("text\nGood\nGood\n")
    reviews = replayed(tmp_path / "notes.csv")
    assert (reviews.apps, len(set(reviews.ids))) == (["notes (simulated)"] * 2, 2)
    assert min(reviews.times) > 1.7e9
    with pytest.raises(UserError, match="use --rate"):
        replayed(tmp_path / "notes.csv", speed=2)


def test_each_pass_of_a_loop_starts_from_empty_and_leaves_real_counts_alone(pipeline, tmp_path):
    file = write_reviews(tmp_path / "reviews.csv", 300)
    with file.open("a") as end:
        end.write("App,yesterday,1,secret\n")
    pipeline.start_worker()
    said = pipeline.run("replay", file).stderr
    assert "reviews.csv line 302" in said
    assert "secret" not in said
    pipeline.start("replay", file, "--loop", "--rate", 300)

    def simulated():
        return pipeline.store.reviews.count("App (simulated)")

    eventually(lambda: simulated() == 300)
    eventually(lambda: 0 < simulated() < 300)
    assert pipeline.store.apps() == ["App (simulated)", "App"]
    assert (pipeline.store.reviews.count("App"), pipeline.store.health.rejected_count()) == (300, 1)


def test_the_producer_waits_rather_than_overrun_the_embedded_broker():
    reviews = Reviews.of(Review("A", str(row), 10**9, 1, "", "x" * 40_000) for row in range(1000))

    def waiting():
        raise TimeoutError

    with broker_process() as (_, address):
        for most in (12e6, 0):  # a second producer finds the first one's records still there
            with pytest.raises(TimeoutError), Sender(Settings(kafka=address), waiting) as sender:
                sender.send(reviews)
            assert most * 0.5 <= sender.accepted * 40_000 <= max(most, 1e6)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_with_the_broker_down_the_producer_gives_up_and_says_how_far_it_got(fault):
    reviews = Reviews.of(Review("A", str(row), 10**9, 1, "", "Good") for row in range(1500))
    with (
        broker_process() as (broker, address),
        pytest.raises(UserError, match="accepted the first 1,500 reviews"),
        Sender(Settings(kafka=address, kafka_patience=2)) as sender,
    ):
        sender.send(reviews)
        sender.flush()
        broker.send_signal(fault)
        eventually(lambda: psutil.Process(broker.pid).status() in ("stopped", "zombie"))
        sender.send(reviews)


def test_an_error_is_not_hidden_by_records_that_are_still_unanswered():
    with (
        broker_process() as (broker, address),
        pytest.raises(UserError, match="a bad file"),
        Sender(Settings(kafka=address, kafka_patience=2)) as sender,
    ):
        broker.send_signal(signal.SIGSTOP)
        eventually(lambda: psutil.Process(broker.pid).status() == "stopped")
        sender.reject([Rejection("a.csv, line 2", "no text")])
        raise UserError("a bad file")
