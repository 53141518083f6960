"""Settings, read from `DESCENT_LAB_*` environment variables."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    TypeAdapter,
    field_validator,
    model_validator,
)

PREFIX = "DESCENT_LAB_"


def _home() -> Path:
    try:
        return Path.home()
    except RuntimeError:  # A container's account may have none. It can still do all but store.
        return Path("/nonexistent")


def _origin(site: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^/*?#@]+/?", site):
        raise ValueError(
            f"Give each site whole and with no path, as in https://example.org, not {site}"
        )
    return str(TypeAdapter(HttpUrl).validate_python(site)).rstrip("/")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data_dir: Path = Field(default_factory=lambda: _home() / ".descent-lab")
    lessons_dir: Path | None = None
    public_url: str | None = None
    allowed_origins: tuple[str, ...] = ()  # Other sites whose pages may call the API.
    redis_url: str | None = None
    upload_mb: int = Field(256, gt=0)
    store_mb: int = Field(10_240, gt=0)
    warm_up: bool = True  # Compile every model and rule in the background, once for each install.

    @property
    def address(self) -> str:
        """Where a browser finds the server, with no slash at the end."""
        return (self.public_url or f"http://127.0.0.1:{self.port}").rstrip("/")

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _as_browsers_write_them(cls, given: Any) -> list[str]:
        sites = given.replace(",", " ").split() if isinstance(given, str) else given
        return [_origin(site) for site in sites]

    @model_validator(mode="before")
    @classmethod
    def _from_environment(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What is given wins, and an empty variable counts as unset."""
        found = {name.upper(): value for name, value in os.environ.items() if value}
        names = {name: PREFIX + name.upper() for name in cls.model_fields}
        return {name: found[key] for name, key in names.items() if key in found} | given
