"""One shape for every refusal: a sentence, and the field at fault."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from zombi_env.errors import ZombiError
from zombi_env.records.file import FormError
from zombi_env.views.checks import FieldError
from zombi_env.views.parts import FEWEST, PRINTABLE

MAX_PROBLEMS = 5
BAD_INPUT = RequestValidationError, FieldError, FormError, ZombiError


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, in English.")
    field: str | None = Field(None, description="The first field at fault, such as view.hand.ammo.")
    line: int | None = Field(
        None, description="For the page: the line of a record that is at fault."
    )


def refuse(status: int, detail: str, field: str | None = None, **more: Any) -> Response:
    # json escapes to ASCII, so even a lone surrogate in a field's name can be sent.
    body = json.dumps({"detail": detail, "field": field} | more)
    return Response(body, status, media_type="application/json")


def _field_and_message(error: Mapping[str, Any]) -> tuple[str, str]:
    """Put one of pydantic's errors into the dotted path and the words that a client is shown."""
    place, cause = list(error["loc"]), error.get("ctx", {}).get("error")
    if place[:1] == ["body"]:
        del place[0]
    if error["type"] == "json_invalid":
        return "body", f"is not JSON: {cause}"
    for union in "question", "card":  # after each, pydantic's path names a type
        if union in place[:-1]:
            del place[place.index(union) + 1]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "string_pattern_mismatch" and error["ctx"]["pattern"] == PRINTABLE:
        message = "cannot hold a line break or other control character"
    if place == ["view", "players"] and error["type"] in ("too_long", "too_short"):
        message = (
            f"a view has {FEWEST} to 16 players. From a larger table, leave out the eaten, then "
            "those in other rooms, and number the rest from 0"
        )
    if place[:2] + place[3:] == ["view", "players", "team"] and error["type"] == "less_than_equal":
        message = "a view has at most 5 teams, numbered from 0. Send the smallest others as one"
    if isinstance(cause, FieldError):
        place, message = [*place, cause.field], cause.reason
    return ".".join(str(step)[:60] for step in place) or "body", message[:300]


def refuse_fields(errors: Sequence[Mapping[str, Any]]) -> Response:
    """Return a 422 for pydantic's errors, with the first few of them in its `detail`."""
    # A newer view has fields that we do not know, and its version explains them all.
    # So does a table that is too large, for its seats.
    newer = [error for error in errors if error["loc"][-2:] == ("view", "version")]
    newer = newer or [error for error in errors if error["loc"][-2:] == ("view", "players")]
    problems = [_field_and_message(error) for error in (newer or errors)[:MAX_PROBLEMS]]
    detail = "; ".join(f"{field}: {message}" for field, message in problems)
    return refuse(422, detail, problems[0][0])


async def refuse_bad_input(_: Request, error: Exception) -> Response:
    """Return a 422 for one of BAD_INPUT. It is the app's handler for those errors."""
    if isinstance(error, RequestValidationError):
        return refuse_fields(error.errors())
    if isinstance(error, FormError):
        return refuse(422, str(error), error.code, line=error.line)
    return refuse(422, str(error), error.field if isinstance(error, FieldError) else None)
