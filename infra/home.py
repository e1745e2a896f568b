"""The folder that holds the local stack's data, and tells other commands where its services are."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from reviewpulse.errors import UserError


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / "stack"  # passwords and reviews: for this user alone
        try:
            self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.private.chmod(0o700)  # a restored copy may have lost it
        except OSError as error:
            raise UserError(f"cannot use {folder} as REVIEWPULSE_HOME: {error.strerror}") from None
        self._addresses = self.private / "addresses.json"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Held by `run`. The system frees the lock however the process ends."""
        with self._lock("run") as lock:
            deadline = time.monotonic() + 0.5  # another command may be looking at the lock
            while not _take(lock):
                if time.monotonic() > deadline:
                    raise UserError(
                        f"`reviewpulse run` is already running on {self.folder}. "
                        "Send it files with `reviewpulse replay`, stop it, or set another REVIEWPULSE_HOME."
                    )
                time.sleep(0.02)
            self._addresses.unlink(missing_ok=True)
            try:
                yield
            finally:
                self._addresses.unlink(missing_ok=True)

    def data_lock(self) -> IO[str] | None:
        """One Redis at a time may open the data. None while another has it."""
        lock = self._lock("data")
        if _take(lock):
            return lock
        lock.close()
        return None

    def publish(self, addresses: dict[str, str]) -> None:
        draft = self._addresses.with_suffix(".new")
        draft.write_text(json.dumps(addresses))
        draft.replace(self._addresses)

    def addresses(self) -> dict[str, str]:
        """The running stack's settings, or nothing if none runs. Waits for one that is starting."""
        while True:
            with self._lock("run") as lock:
                if _take(lock, fcntl.LOCK_SH):
                    return {}
            try:
                return dict(json.loads(self._addresses.read_text()))
            except FileNotFoundError:
                time.sleep(0.05)

    def _lock(self, name: str) -> IO[str]:
        return (self.private / f"{name}.lock").open("w")


def _take(lock: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
