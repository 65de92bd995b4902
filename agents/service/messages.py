"""What the service takes and gives, as its OpenAPI schema shows it."""

import json
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from zombi_env.move import Move
from zombi_env.render.table_talk import Language
from zombi_env.rules import MAX_SEED
from zombi_env.views.loose import without_mark
from zombi_env.views.parts import Name
from zombi_env.views.view import MOVES_LATER, View


class MoveRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    view: View
    bot: Name | None = Field(None, description="One of /v1/bots; the first if left out.")
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = Field(
        None, description="The same request with the same seed gets the same answer."
    )
    language: Language = "en"
    budget: Annotated[int, Field(ge=1)] | None = Field(
        None, description="Rollouts for the `search` bot, up to `search_budget` in /v1/bots."
    )

    @field_validator("language", mode="before")
    @classmethod
    def _in_any_case(cls, language: object) -> object:
        return language.lower() if isinstance(language, str) else language


def read_request(body: bytes) -> MoveRequest:
    """Read in one strict pass, so that `false` is never taken for seat 0."""
    try:
        return MoveRequest.model_validate_json(without_mark(body), strict=True, context=MOVES_LATER)
    except ValidationError as error:
        if error.errors(include_input=False)[0]["type"] == "json_invalid":
            # Python's own parser reads half an emoji, so the field that holds it can be named.
            try:
                loose = json.loads(body)
            except ValueError:
                raise error from None
            MoveRequest.model_validate(loose)
        raise


class Chance(BaseModel):
    move: Move
    probability: float


class MoveReply(BaseModel):
    move: Move
    say: str = Field(description="The move in words. Everyone at the table may hear it.")
    whisper: str | None = Field(description="Words for the seat's own team, and nobody else.")
    probabilities: list[Chance] = Field(description="Every legal move, in the view's order.")


class Offered(BaseModel):
    bots: list[str] = Field(description="The first is the default.")
    search_budget: int
