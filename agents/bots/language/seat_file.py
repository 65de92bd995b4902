"""A language model's seat, as a TOML file."""

import hashlib
import os
import re
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator
from pydantic_core import to_json

from zombi_env.agents.bots.language.prompting import Prompting
from zombi_env.agents.bots.shipped import LATEST
from zombi_env.errors import BotError, explain
from zombi_env.files import check_version, read_toml

VERSION = 1
MAX_BYTES = 65_536
SAMPLING = "temperature", "top_p", "max_tokens", "max_completion_tokens", "seed", "reasoning_effort"


class SeatFile(Prompting):
    """The table of keys in docs/language-models.md repeats these descriptions."""

    base_url: str = Field(
        description="The server's address. No proxy is used, and no redirect is followed."
    )
    model: str = Field(min_length=1, description="The model's name on that server.")
    api_key_env: str | None = Field(
        None, description="The environment variable that holds the API key. No other key is sent."
    )
    temperature: float | None = Field(None, ge=0, description="The sampling temperature.")
    top_p: float | None = Field(None, gt=0, le=1, description="The share for nucleus sampling.")
    seed: int | None = Field(None, description="The seed of the server's sampling.")
    reasoning_effort: str | None = Field(None, description='How long to reason, such as "low".')
    concurrency: int = Field(8, ge=1, le=64, description="The games played at once, up to 64.")
    timeout: float = Field(
        600,
        gt=0,
        le=86_400,
        description="Seconds for one request, from connecting to the reply's last byte.",
    )
    retries: int = Field(4, ge=0, le=20, description="Further tries after an outage or a timeout.")
    max_requests: int | None = Field(
        None, ge=1, description="A cap on requests, retries included, for one start of a command."
    )
    max_total_tokens: int | None = Field(
        None,
        ge=1,
        description="A cap on tokens, reasoning included. Requests under way may overshoot it.",
    )
    version: int = Field(VERSION, description="The file's format. A newer one is refused.")

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, address: str) -> str:
        """Accept an http(s) address that holds no secret, and trim it to the API's root."""
        parts = urlsplit(address.strip())
        if "@" in parts.netloc or parts.query:
            raise ValueError("it cannot hold a password or a query; name a key by api_key_env")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must look like http://127.0.0.1:8000/v1")
        return address.strip().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str) -> str:
        """Require that the variable is set, to a key that an HTTP header can carry."""
        if not os.environ.get(name, "").strip():  # it is not quoted, as it may be the key itself
            raise ValueError("it must name an environment variable that is set, and holds the key")
        if not os.environ[name].strip().isascii() or not os.environ[name].strip().isprintable():
            raise ValueError("the key in that variable has a character that no header can carry")
        return name

    @property
    def account(self) -> str:
        """The name under which a store counts what this seat has spent."""
        return self.model_dump_json()

    @property
    def digest(self) -> str:
        """A hash of the keys that decide the seat's play. A model's name alone does not."""
        deciding = ["base_url", "model", "language", "prompt", "context_window", *SAMPLING]
        deciding += ["questions", "delegate"] if self.questions else []
        keys = dict(self) | {"delegate": LATEST.get(self.delegate.lower(), self.delegate)}
        fields = to_json({name: keys[name] for name in deciding})
        return hashlib.sha256(fields).hexdigest()[:16]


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
