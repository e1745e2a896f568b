"""What can be checked of docker-compose.yml with no Docker engine."""

import re
import subprocess
import sys
from pathlib import Path

import yaml
from msgspec.structs import fields

from reviewpulse.infra.local_redis import free_port
from reviewpulse.settings import Settings
from reviewpulse.store import DURABLE
from tests.pipeline import eventually

TEXT = re.sub(r"\$\{\w+:-(.*?)}", r"\1", (Path(__file__).parents[2] / "docker-compose.yml").read_text())
SERVICES = yaml.safe_load(TEXT)["services"]


def test_only_loopback_is_published():
    assert {port.split(":")[0] for service in SERVICES.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_every_variable_is_a_setting():
    assert set(re.findall(r"REVIEWPULSE_\w+", TEXT)) <= {field.encode_name for field in fields(Settings)}


def test_redis_confirms_only_what_is_on_disk():
    assert all(f"--{name} {value}" in " ".join(SERVICES["redis"]["command"]) for name, value in DURABLE.items())


def test_each_service_works_with_its_own_command_environment_and_health_check(pipeline):
    """Only addresses differ from the file."""
    text = TEXT.replace("0.0.0.0", "127.0.0.1").replace("9108", str(free_port())).replace("8501", str(free_port()))
    services = [yaml.safe_load(text)["services"][name] for name in ("worker", "dashboard", "replay")]
    for service in services:
        environment = {name: str(value or "") for name, value in service["environment"].items()}
        pipeline.start(*service.get("entrypoint", [])[1:], *service["command"], env=environment | pipeline.env)
    eventually(lambda: pipeline.total() > 5)
    for service in services[:2]:
        check = [sys.executable, *service["healthcheck"]["test"][2:]]
        eventually(lambda check=check: subprocess.run(check, stderr=subprocess.DEVNULL).returncode == 0, pause=0.5)
