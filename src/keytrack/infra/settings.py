"""Settings, read from `KEYTRACK_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, HttpUrl, IPvAnyNetwork
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KEYTRACK_", env_ignore_empty=True)

    data: Path = Path("keytrack-data")
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    public_url: HttpUrl | None = None
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    s3_bucket: str | None = None
    s3_endpoint: str | None = None
    probe_port: int | None = Field(default=None, ge=1, le=65535)
    json_logs: bool = False
    queue_prefix: str = "keytrack"
    retry_seconds: float = Field(default=1, gt=0)
    lease_seconds: float = Field(default=6 * 3600, gt=0)
    market_poll_seconds: float = Field(default=3, gt=0)
    market_patience_seconds: float = Field(default=120, gt=0)
    tracker_cache_mb: int | None = Field(default=None, gt=0)
    # Whether a tracker that has the `models` extra runs detectors, and with `only`, does nothing else.
    models: Literal["on", "off", "only"] = "on"
    learning_effort: float = Field(default=1, gt=0, le=100)  # Scales the steps for which a detector learns.
    largest_upload: int = Field(default=100 * 10**9, gt=0)
    # Addresses or networks, with commas between them, that webhooks may reach although they are not public.
    private_networks: Annotated[
        tuple[IPvAnyNetwork, ...],
        NoDecode,
        BeforeValidator(lambda given: given.replace(",", " ").split() if isinstance(given, str) else given),
    ] = ()

    def link(self, path: str) -> str:
        """The address at which people reach `path`, which starts with a slash."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        base = self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        return str(base).rstrip("/") + path
