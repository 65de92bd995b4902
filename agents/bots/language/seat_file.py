"""A language model's seat, as a TOML file."""

import hashlib
import math
import os
import re
import warnings
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from zombi_env.agents.bots.language.tokens import estimate_tokens
from zombi_env.agents.interface.guard import OutageError
from zombi_env.errors import BotError, explain
from zombi_env.files import check_version, read_toml
from zombi_env.sections import Typed

VERSION = 1
MAX_BYTES = 65_536
DEFAULT_WINDOW = 4096  # tokens; Ollama silently cuts a prompt that is longer
TEMPLATE_TOKENS = 48  # what a server's chat template adds to a prompt
SAMPLING = {
    "temperature",
    "top_p",
    "max_tokens",
    "max_completion_tokens",
    "seed",
    "reasoning_effort",
}


class SeatFile(Typed):
    """The table of keys in docs/language-models.md repeats these descriptions."""

    base_url: str = Field(
        description="The server's address. No proxy is used, and no redirect is followed."
    )
    model: str = Field(min_length=1, description="The model's name on that server.")
    api_key_env: str | None = Field(
        None, description="The environment variable that holds the API key. No other key is sent."
    )
    language: Literal["en", "ru"] = Field("en", description='The prompt\'s language: "en" or "ru".')
    prompt: str = Field(
        "",
        max_length=20_000,
        description="Your own text, of up to 20,000 characters. It follows the rules.",
    )
    context_window: int | None = Field(
        None,
        ge=1,
        description="The tokens that a prompt and its reply may take together. Unset, it is 4,096.",
    )
    temperature: float | None = Field(None, ge=0, description="The sampling temperature.")
    top_p: float | None = Field(None, gt=0, le=1, description="The share for nucleus sampling.")
    max_tokens: int | None = Field(None, ge=1, description="The most tokens in a reply.")
    max_completion_tokens: int | None = Field(
        None, ge=1, description="The same limit, under the name that some servers require."
    )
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
    keep_prompts: bool = Field(
        False, description="Write each prompt and reply beside the game's record."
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

    def prompt_budget(self, least: int) -> int:
        """Return the tokens that prompts are cut to, in a game whose turns need `least`."""
        window = self.context_window or DEFAULT_WINDOW
        reply = self.max_completion_tokens or self.max_tokens or window // 8
        if self.context_window and least + TEMPLATE_TOKENS + min(reply, window // 8) > window:
            raise OutageError(
                f"context_window = {window} cannot hold the rules, a turn of this game and a reply "
                f"from {self.model}; it needs {math.ceil((least + TEMPLATE_TOKENS) * 8 / 7)}"
            )
        if least + TEMPLATE_TOKENS > window:  # such a `prompt` was written for a larger window
            window += estimate_tokens(self.prompt)
            warnings.warn(
                f"the seat's prompt cannot fit {DEFAULT_WINDOW} tokens, so {self.model} is taken "
                f"to have a window of {window}; set context_window",
                stacklevel=1,
            )
        # A long reply takes its room from the history, up to half of the window.
        return max(window - min(reply, window // 2) - TEMPLATE_TOKENS, least)

    @property
    def account(self) -> str:
        """The name under which a store counts what this seat has spent."""
        return self.model_dump_json()

    @property
    def digest(self) -> str:
        """A hash of the keys that decide the seat's play. A model's name alone does not."""
        deciding = {"base_url", "model", "language", "prompt", "context_window", *SAMPLING}
        return hashlib.sha256(self.model_dump_json(include=deciding).encode()).hexdigest()[:16]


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
