"""Replaying files: an import at full speed, or a simulation at a chosen pace."""

import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewpulse.errors import UserError
from reviewpulse.producers.files import Chunk, ReviewFile
from reviewpulse.producers.sender import Sender
from reviewpulse.review import DAY, Rejection, Reviews, simulated

DEMO = Path(__file__).with_name("demo") / "reviews.csv"
DEMO_SPEED = 42 * DAY / 300  # its six weeks take five minutes
TICK_SECONDS = 0.005  # reviews that fall due within one tick share a record
SECONDS_BETWEEN_PASSES = 2


@dataclass(frozen=True)
class Pace:
    rate: float | None = None  # reviews a second
    speed: float | None = None  # times real time
    loop: bool = False
    simulation: bool = False  # even at full speed

    def simulates(self, file: ReviewFile) -> bool:
        return bool(self.rate or self.speed or self.loop or self.simulation or not file.dated)


@dataclass(frozen=True)
class Step:
    """What has happened since the step before."""

    sent: int
    rejections: Sequence[Rejection]
    progress: float  # of this pass


class Replay:
    def __init__(self, files: list[ReviewFile], pace: Pace) -> None:
        if pace.speed and (undated := [file.name for file in files if not file.dated]):
            raise UserError(f"{undated[0]} has no dates, so --speed has nothing to go by: use --rate")
        self.files, self.pace = files, pace

    def steps(self, sender: Sender) -> Iterator[Step]:
        """Sends as it is iterated."""
        yield from self._one_pass(sender, first=True)
        while self.pace.loop:
            sender.wait_until_counted()
            time.sleep(SECONDS_BETWEEN_PASSES)
            yield from self._one_pass(sender, first=False)

    def _one_pass(self, sender: Sender, first: bool) -> Iterator[Step]:
        started = time.time_ns() // 1_000_000
        chunks = self._chunks()
        if self.pace.speed:
            chunks = _at_speed(chunks, self.pace.speed)
        elif self.pace.rate:
            chunks = _at_rate(chunks, self.pace.rate)
        for chunk in chunks:
            reviews, rejections = chunk.reviews, chunk.rejections if first else []
            if reviews and not reviews.times[0]:
                reviews.times = [int(time.time())] * len(reviews)
            sender.send(reviews, started)
            sender.reject(rejections)
            yield Step(len(reviews), rejections, chunk.progress)

    def _chunks(self) -> Iterator[Chunk]:
        for number, file in enumerate(self.files):
            for chunk in file.chunks():
                if self.pace.simulates(file):
                    chunk.reviews.apps = list(map(simulated, chunk.reviews.apps))
                yield Chunk(chunk.reviews, chunk.rejections, progress=(number + chunk.progress) / len(self.files))


def _at_rate(chunks: Iterator[Chunk], rate: float) -> Iterator[Chunk]:
    start, sent, progress = time.monotonic(), 0, 0.0

    def due(row: int) -> float:
        return start + (sent + row) / rate

    for chunk in chunks:
        yield from _when_due(chunk, due, progress)
        sent, progress = sent + len(chunk.reviews), chunk.progress


def _at_speed(chunks: Iterator[Chunk], speed: float) -> Iterator[Chunk]:
    """Loads every file, to put the reviews in time order."""
    loaded, rejections = Reviews(), []
    for chunk in chunks:
        loaded.extend(chunk.reviews)
        rejections += chunk.rejections
    reviews = loaded.take(sorted(range(len(loaded)), key=loaded.times.__getitem__))
    start, times = time.monotonic(), reviews.times
    yield from _when_due(Chunk(reviews, rejections), lambda row: start + (times[row] - times[0]) / speed, 0)


def _when_due(chunk: Chunk, due: Callable[[int], float], progress: float) -> Iterator[Chunk]:
    """The chunk in pieces, each at its time. `progress` is how far the pass had got before it."""
    yield Chunk(Reviews(), chunk.rejections, progress=progress)
    rows, done = range(len(chunk.reviews)), 0
    while done < len(rows):
        time.sleep(min(1, max(TICK_SECONDS, due(done) - time.monotonic())))
        ready = bisect_right(rows, time.monotonic(), lo=done, key=due)
        yield Chunk(chunk.reviews[done:ready], [], progress=progress + (chunk.progress - progress) * ready / len(rows))
        done = ready
