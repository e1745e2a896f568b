"""Every setting. The field `kafka_user` is the environment variable REVIEWPULSE_KAFKA_USER."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
from platformdirs import user_data_dir

from reviewpulse.errors import UserError

Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]
Url = Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://\S+\Z")]


def variable(field: str) -> str:
    return f"REVIEWPULSE_{field.upper()}"


class Settings(msgspec.Struct, frozen=True, kw_only=True, rename=variable):
    home: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    models: str = ""  # what `--model` takes, separated by semicolons

    redis: str = ""

    kafka: str = ""
    topic: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9._-]{1,200}\Z")] = "reviews"
    kafka_tls: bool = False
    kafka_ca_file: str = ""
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_user: str = ""
    kafka_password: str = ""
    kafka_patience: Annotated[int, msgspec.Meta(ge=1)] = 60  # seconds for which a producer retries

    stall_seconds: Annotated[int, msgspec.Meta(ge=1)] = 30  # of work without progress, before a worker is unhealthy
    metrics_address: str = "127.0.0.1"
    metrics_port: Port | None = None

    dashboard_address: str = "127.0.0.1"
    dashboard_port: Port = 8501
    dashboard_password: str = ""
    dashboard_url: Url = ""  # where alerts link to, if not this machine

    sensitivity: Annotated[float, msgspec.Meta(ge=0.25, le=4)] = 1.0
    slack_webhook: Url = ""
    webhook: Url = ""
    alert_simulations: bool = False

    @classmethod
    def from_environment(cls) -> Self:
        """An empty variable counts as unset, because Compose passes unset ones that way."""
        try:
            return msgspec.convert({name: value for name, value in os.environ.items() if value}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"a setting is wrong: {error}".replace("$.", "")) from None

    def __repr__(self) -> str:
        return "Settings(...)"  # several are secrets

    @property
    def home_folder(self) -> Path:
        return Path(self.home or user_data_dir("reviewpulse")).expanduser().resolve()

    @property
    def model_choices(self) -> list[str]:
        return [choice for choice in self.models.split(";") if choice]

    @property
    def group(self) -> str:
        """The workers' consumer group."""
        return f"reviewpulse-{self.topic}"
