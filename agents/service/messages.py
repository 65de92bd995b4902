"""What the service takes and gives, as its OpenAPI schema shows it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from zombi_env.agents.service.table_talk import Language
from zombi_env.move import Move
from zombi_env.rules import MAX_SEED
from zombi_env.view import Name, View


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
