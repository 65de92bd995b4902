"""What the service takes and gives, as its OpenAPI schema shows it."""

import json
import re
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, ValidationError, field_validator

from zombi_env.compiled import MAX_PLAYERS
from zombi_env.move import Move
from zombi_env.records.events import Event
from zombi_env.records.heard import events_type, read_events
from zombi_env.records.with_events import after_hearing
from zombi_env.render.table_talk import Language, Reaction
from zombi_env.views.parts import Name
from zombi_env.views.view import View, json_text

if TYPE_CHECKING:
    Events = list[Event]
else:  # for the schema: `read_request` checks them, since only then is the table's size known
    Events = SkipValidation[events_type(MAX_PLAYERS)]


class Message(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class ViewRequest(Message):
    model_config = ConfigDict(extra="forbid")

    view: View
    """What the seat knows."""
    events: Events | None = None
    """What the seat has heard so far. The view's missing optional fields are worked out from it."""
    seed: Annotated[int, Field(ge=0, lt=2**128)] | None = None
    """The same request with the same seed gets the same answer."""
    language: Language = "en"
    """Of the words in the reply. A locale such as ru_RU or en-GB is taken too."""

    @field_validator("language", mode="before")
    @classmethod
    def _language_of_locale(cls, locale: object) -> object:
        return re.split("[-_.]", locale.lower())[0] if isinstance(locale, str) else locale


class MoveRequest(ViewRequest):
    bot: Name | None = None
    """One of /v1/bots; the first if left out."""
    budget: Annotated[int, Field(ge=1)] | None = None
    """Rollouts for the `search` bot, up to `search_budget` in /v1/bots."""


class HintRequest(MoveRequest):
    move: Move | None = None
    """The move to explain; the bot's likeliest if left out."""


class ReactionRequest(ViewRequest):
    event: Reaction
    """What has just happened to the seat."""


Kind = TypeVar("Kind", bound=ViewRequest)


def read_request(kind: type[Kind], body: bytes) -> Kind:
    """Read strictly, so that `false` is never taken for seat 0, and hear the events."""
    try:
        asked = kind.model_validate_json(json_text(body), strict=True)
    except ValidationError as error:
        if error.errors(include_input=False)[0]["type"] == "json_invalid":
            # Python's own parser reads half an emoji, so the field that holds it can be named.
            try:
                loose = json.loads(body)
            except ValueError:
                raise error from None
            kind.model_validate(loose)
        raise
    if asked.events is not None:
        asked.events = read_events(asked.events, len(asked.view.players))
        asked.view = after_hearing(asked.view, asked.events)
    return asked


class Chance(Message):
    move: Move
    """A legal move."""
    probability: float
    """The bot's chance of making it."""


class MoveReply(Message):
    move: Move
    """The move made. It may be secret."""
    say: str = Field(description="The move in words. Everyone at the table may hear it.")
    routine: bool = Field(description="Whether `say` only words a plain move. A chat may skip it.")
    whisper: str | None = Field(description="Words for the seat's own team, and nobody else.")
    probabilities: list[Chance] = Field(description="Every legal move, in the view's order.")


class Offered(Message):
    bots: list[str] = Field(description="The first is the default.")
    search_budget: int
    """The most rollouts that a move of `search` may take."""


class HintReply(Message):
    move: Move
    """The move that is explained."""
    hint: str
    """For that seat's eyes alone: it may use the seat's secrets."""


class ReactionReply(Message):
    say: str
    """Words that everyone at the table may hear."""
