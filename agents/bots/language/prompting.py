"""The settings that decide what a model is asked, wherever it runs."""

import math
import pkgutil
import warnings
from typing import Any, Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from zombi_env.agents.bots.language.prompt import Prompter
from zombi_env.agents.bots.language.tokens import estimate_tokens
from zombi_env.agents.interface.delegate import Delegate, Kind
from zombi_env.agents.interface.guard import OutageError
from zombi_env.agents.interface.names import unlabelled
from zombi_env.errors import BotError, explain, one_of
from zombi_env.sections import Typed

DEFAULT_WINDOW = 4096  # tokens; Ollama silently cuts a prompt that is longer
TEMPLATE_TOKENS = 48  # what a server's chat template adds to a prompt


class Prompting(Typed):
    """The table of keys in docs/language-models.md repeats these descriptions."""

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
    max_tokens: int | None = Field(None, ge=1, description="The most tokens in a reply.")
    max_completion_tokens: int | None = Field(
        None, ge=1, description="The same limit, under the name that some servers require."
    )
    questions: tuple[Kind, ...] | None = Field(
        None,
        min_length=1,
        description="The only [kinds of question](#fewer-questions) that the model gets.",
    )
    delegate: str = Field("champion", description="The bot that answers the other kinds.")
    keep_prompts: bool = Field(
        False, description="Write each prompt and reply beside the game's record."
    )

    @field_validator("questions", mode="before")
    @classmethod
    def _read_kinds(cls, given: Any) -> Any:
        """Take a list or a text with commas, in any order and letter case."""
        listed = given.split(",") if isinstance(given, str) else given
        if not isinstance(listed, list | tuple | set):
            return given
        named = {one_of("a question", str(each).strip(), get_args(Kind)) for each in listed}
        return tuple(kind for kind in get_args(Kind) if kind in named)

    @model_validator(mode="after")
    def _refuse_an_idle_delegate(self) -> Self:
        if "delegate" in self.model_fields_set and not self.questions:
            raise ValueError("a delegate needs `questions`, the kinds that the model still gets")
        return self

    def prompter(self) -> Prompter:
        return Prompter(self.language, self.prompt, bool(self.questions))

    def load_delegate(self, seed: int | None) -> Delegate | None:
        """Raises BotError for a bot that would need the turns which the model takes."""
        if not self.questions:
            return None
        if unlabelled(self.delegate).strip().lower().endswith(".toml"):
            raise BotError("a delegate cannot be another seat file")
        # By name, since `load` is built on the bots.
        bot = pkgutil.resolve_name("zombi_env.agents.loading:load")(self.delegate, seed)
        if bot.has_memory:
            raise BotError(
                f"the delegate {self.delegate} has memory, and would miss the model's turns"
            )
        return Delegate(self.delegate, bot, self.questions)

    def prompt_budget(self, least: int) -> int:
        """Return the tokens that prompts are cut to, in a game whose turns need `least`."""
        window = self.context_window or DEFAULT_WINDOW
        reply = self.max_completion_tokens or self.max_tokens or window // 8
        if self.context_window and least + TEMPLATE_TOKENS + min(reply, window // 8) > window:
            raise OutageError(
                f"context_window = {window} cannot hold the rules, a turn of this game and a "
                f"reply; it needs {math.ceil((least + TEMPLATE_TOKENS) * 8 / 7)}"
            )
        if least + TEMPLATE_TOKENS > window:  # such a `prompt` was written for a larger window
            window += estimate_tokens(self.prompt)
            warnings.warn(
                f"the seat's prompt cannot fit {DEFAULT_WINDOW} tokens, so the model is taken "
                f"to have a window of {window}; set context_window",
                stacklevel=1,
            )
        # A long reply takes its room from the history, up to half of the window.
        return max(window - min(reply, window // 2) - TEMPLATE_TOKENS, least)


def make_prompting(settings: dict[str, Any]) -> Prompting:
    try:
        return Prompting.model_validate(settings)
    except ValidationError as error:
        raise BotError(explain(error)) from None
