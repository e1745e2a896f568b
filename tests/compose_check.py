"""`make compose-test`: a file goes through Apache Kafka and three workers, and the total is right. Needs Docker."""

import json
import os
import subprocess
import time

ROWS = 100_000
COMPOSE = ["docker", "compose", "--project-name", "reviewpulse-test", "--env-file", os.devnull]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("REVIEWPULSE_")}
ENVIRONMENT |= {"KAFKA_HOST_PORT": "29092", "REVIEWPULSE_DASHBOARD_PORT": "28501"}


def compose(*arguments, **options):
    return subprocess.run([*COMPOSE, *arguments], env=ENVIRONMENT, check=True, text=True, **options).stdout


def wait_for(what, condition):
    deadline = time.monotonic() + 180
    while True:
        status = json.loads(compose("exec", "-T", "dashboard", "reviewpulse", "status", "--json", capture_output=True))
        if condition(status):
            return status
        if time.monotonic() > deadline:
            compose("logs", "worker")
            raise SystemExit(f"Gave up waiting for {what}: {status}")
        time.sleep(1)


def main():
    rows = (f"2025-01-{row % 28 + 1:02}T12:00:00Z,{row % 5 + 1},Review {row} cannot log in\n" for row in range(ROWS))
    file = "time,stars,text\n" + "".join(rows)
    try:
        compose("up", "--build", "--wait", "--scale", "worker=3", "worker", "dashboard")
        wait_for("three workers", lambda status: sum(bool(each["partitions"]) for each in status["workers"]) == 3)
        for _ in range(2):
            compose("run", "--rm", "-T", "replay", "-", "--app", "Test", input=file)
            status = wait_for("the backlog to clear", lambda status: status["lag"] == 0)
            assert status["total"] == ROWS, status
        print(f"Three workers counted {ROWS:,} reviews exactly once.")
    finally:
        compose("down", "--volumes")


if __name__ == "__main__":
    main()
