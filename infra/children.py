"""Child processes that are restarted when they die, and that never outlive their parent."""

import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, Self

from reviewpulse.errors import UserError

log = logging.getLogger(__name__)

STOP_SECONDS = 30
YOUNG_SECONDS = 20
MOST_FAILED_STARTS = 3


class Child:
    def __init__(self, name: str, start: Callable[[], subprocess.Popen[Any]]) -> None:
        self.name, self._start = name, start
        self.process, self._since = start(), time.monotonic()
        self._failed_starts = 0.0

    @property
    def hopeless(self) -> bool:
        return self._failed_starts >= MOST_FAILED_STARTS

    def revive(self) -> None:
        if self.hopeless or (code := self.process.poll()) is None:
            return
        blame = 0.25 if code in (0, -signal.SIGKILL, -signal.SIGTERM) else 1  # someone else may have ended it
        self._failed_starts = self._failed_starts + blame if time.monotonic() - self._since < YOUNG_SECONDS else 0
        if not self.hopeless:
            log.warning("The %s stopped (exit code %d). Starting it again.", self.name, code)
            self.process, self._since = self._start(), time.monotonic()

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Children:
    """They share a process group with a shell that kills the group when its pipe from this process closes."""

    def __enter__(self) -> Self:
        self._guard = subprocess.Popen(["sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0)
        self.all: list[Child] = []
        self._locks = ExitStack()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        try:
            self._watcher.join()
            for child in reversed(self.all):
                child.stop()
        finally:
            self._guard.communicate()
            self._locks.close()

    def start(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        lock: IO[str] | None = None,
    ) -> Child:
        """The child holds the lock for as long as it lives. Its output goes to standard error."""
        if lock:
            self._locks.callback(lock.close)
        start = partial(
            subprocess.Popen,
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,
            pass_fds=[lock.fileno()] if lock else [],
            process_group=self._guard.pid,
        )
        self.all.append(child := Child(name, start))
        return child

    def check(self) -> None:
        for child in self.all:
            if child.hopeless:
                raise UserError(f"the {child.name} keeps stopping as soon as it starts; its messages say why")

    def _watch(self) -> None:
        while not self._stopping.wait(0.2):
            for child in self.all:
                child.revive()
