"""A Redis for one home: durable, on loopback, and behind a password that only this user can read."""

import asyncio
import json
import logging
import re
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path
from redis import RedisError

from reviewpulse.errors import UserError
from reviewpulse.infra.children import Children
from reviewpulse.store import DURABLE, Store

log = logging.getLogger(__name__)

OLDEST_MAJOR = 7
DOWNLOAD = "redis-server 8.*"


def start_redis(children: Children, folder: Path, lock: IO[str]) -> str:
    """Returns its URL once it has loaded its data."""
    port, password, log_file = free_port(), secrets.token_hex(16), folder / "redis.log"
    log_file.write_text("")
    options = DURABLE | {
        "bind": "127.0.0.1",
        "port": str(port),
        "requirepass": password,
        "dir": str(folder),
        "logfile": str(log_file),
        "loglevel": "warning",
        "save": "",
    }
    configuration = folder / "redis.conf"
    lines = (f"{name} {json.dumps(value, ensure_ascii=False)}\n" for name, value in options.items())
    configuration.write_text("".join(lines), encoding="utf-8")
    child = children.start(f"Redis server (log: {log_file})", [redis_server(), str(configuration)], lock=lock)
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    with Store(url).redis as redis:
        while not child.hopeless:
            try:
                redis.ping()
                return url
            except RedisError:
                time.sleep(0.01)
    raise UserError(f"Redis does not start: see {log_file}")


def redis_server() -> str:
    """The one on PATH if it is recent enough, else conda-forge's, downloaded once."""
    if found := shutil.which("redis-server"):
        version = re.search(r"v=(\d+)", subprocess.run([found, "--version"], capture_output=True, text=True).stdout)
        if version and int(version[1]) >= OLDEST_MAJOR:
            return found
    prefix = user_cache_path("reviewpulse") / "redis"
    if not (prefix / "complete").exists():
        log.warning("Downloading Redis from conda-forge into %s", prefix)
        try:
            asyncio.run(_download(prefix))
        except Exception as error:  # rattler's errors share no base class
            raise UserError(f"cannot download Redis ({error}). Put redis-server 7 or later on PATH.") from None
        (prefix / "complete").touch()
    return str(prefix / "bin" / "redis-server")


async def _download(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [DOWNLOAD], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
