"""A language model's seat, as a TOML file. docs/language-models.md explains each key."""

import hashlib
import os
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from zombi_env.errors import BotError, explain
from zombi_env.files import check_version, read_toml
from zombi_env.sections import Typed

VERSION = 1
MAX_BYTES = 65_536
# The variables by which a command tells its workers of the run that they are part of.
REPLIES, RESUMING, RUN = "ZOMBI_REPLIES", "ZOMBI_RESUMING", "ZOMBI_RUN"
SAMPLING = {
    "temperature",
    "top_p",
    "max_tokens",
    "max_completion_tokens",
    "seed",
    "reasoning_effort",
}
Positive = Annotated[int, Field(ge=1)]


class SeatFile(Typed):
    version: int = VERSION
    base_url: str
    model: Annotated[str, Field(min_length=1)]
    api_key_env: str | None = None
    language: Literal["en", "ru"] = "en"
    prompt: Annotated[str, Field(max_length=20_000)] = ""
    temperature: Annotated[float, Field(ge=0)] | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    max_tokens: Positive | None = None
    max_completion_tokens: Positive | None = None
    seed: int | None = None
    reasoning_effort: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=64)] = 8
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 600
    retries: Annotated[int, Field(ge=0, le=20)] = 4
    max_requests: Positive | None = None
    max_total_tokens: Positive | None = None
    keep_prompts: bool = False

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, address: str) -> str:
        parts = urlsplit(address.strip())
        if "@" in parts.netloc or parts.query:
            raise ValueError("it cannot hold a password or a query; name a key by api_key_env")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must look like http://127.0.0.1:8000/v1")
        return address.strip().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str) -> str:
        if not os.environ.get(name, "").strip():  # it is not quoted, as it may be the key itself
            raise ValueError("it must name an environment variable that is set, and holds the key")
        if not os.environ[name].strip().isascii() or not os.environ[name].strip().isprintable():
            raise ValueError("the key in that variable has a character that no header can carry")
        return name

    @property
    def digest(self) -> str:
        """Of all that decides its play."""
        deciding = self.model_dump_json(include={"model", "language", "prompt", *SAMPLING})
        return hashlib.sha256(deciding.encode()).hexdigest()[:16]


def is_seat_file(spec: str) -> bool:
    return spec.lower().endswith(".toml") and "://" not in spec


def read_seat(path: str) -> SeatFile:
    settings = read_toml(path, MAX_BYTES, BotError)
    lowered = {key.lower(): value for key, value in settings.items()}
    check_version("seat file", lowered.get("version", VERSION), VERSION, BotError)
    if "api_key" in lowered:
        raise BotError(
            f"{path}: keep the key out of the file, and name its variable in api_key_env"
        )
    name = str(lowered.get("language")).strip().lower()
    if re.fullmatch(r"english|russian|(en|ru)[-_].*", name):
        settings = {k: name[:2] if k.lower() == "language" else v for k, v in settings.items()}
    try:
        return SeatFile.model_validate(settings)
    except ValidationError as error:
        raise BotError(f"{path}: {explain(error, quoting=False)}") from None
