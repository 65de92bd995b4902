"""A record's events: their fields, and the seats that they name."""

import functools
import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Union

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, TypeAdapter, create_model

from zombi_env.errors import IllegalMoveError
from zombi_env.move import AtticCard, CardName, Move, RoomName, SeatNumber, TermsName
from zombi_env.views.from_sight import ROOMS
from zombi_env.views.parts import VoteKind, Zombies

Event = dict[str, Any]

MAX_WORDS = 280  # characters
Words = Annotated[str, Field(min_length=1, max_length=MAX_WORDS)]
SPOKEN = ("claim", "whisper", "talk", "answer")  # the questions whose answers may carry words


def read_words(say: object, asked: str) -> str:
    """Validate the speech that goes with a move, and return it as one line ("" for none)."""
    if say is not None and not isinstance(say, str):
        raise IllegalMoveError(f"words must be a string, not {say!r:.60}")
    if say and len(say) > MAX_WORDS:
        raise IllegalMoveError(f"words may have {MAX_WORDS} characters, not {len(say):,}")
    words = " ".join((say or "").encode(errors="replace").decode().split())
    if words and asked not in SPOKEN:
        raise IllegalMoveError(
            f"words go with a claim, a whisper, talk or an answer, and the question is {asked!r}"
        )
    return words


class _Ballot(BaseModel):
    seat: SeatNumber
    choice: SeatNumber | None
    votes: int


_SEAT: dict[str, Any] = {"seat": SeatNumber}
_CHOICES = list[SeatNumber | None]
FIELDS: dict[str, dict[str, Any]] = {
    "deal": _SEAT,
    "deck": {"cards": list[CardName]},
    "dawn": {"first": SeatNumber},
    "act": _SEAT | {"move": Move},
    "say": _SEAT | {"text": Words, "whisper": bool},
    "search": _SEAT
    | {
        "drawn": list[CardName],
        "kept": CardName,
        "given": CardName | None,
        "to": SeatNumber | None,
    },
    "forecast": _SEAT | {"card": AtticCard},
    "give": _SEAT | {"to": SeatNumber, "card": CardName},
    "shoot": _SEAT | {"room": RoomName},
    "claim": _SEAT | {"card": AtticCard, "whisper": bool},
    "apply": _SEAT | {"room": RoomName},
    "pledge": _SEAT | {"choice": SeatNumber},
    "offer": _SEAT | {"to": SeatNumber, "choice": SeatNumber, "terms": TermsName, "accepted": bool},
    "block": {"room": RoomName, "seat": SeatNumber | None},
    "vote": {
        "kind": VoteKind | Literal["block"],
        "room": RoomName,
        "round": Literal[1, 2],
        "places": int,
        "candidates": _CHOICES,
        "ballots": list[_Ballot],
        "chosen": _CHOICES,
        "lot": _CHOICES,
    },
    "move": {"rooms": Annotated[dict[RoomName, list[SeatNumber]], Field(min_length=3)]},
    "horde": {"card": AtticCard, "extra": RoomName | None, "zombies": Zombies},
    "haunt": _SEAT | {"room": RoomName | None},
    "eaten": _SEAT | {"room": RoomName},
    "end": {
        "evacuated": list[SeatNumber],
        "scores": list[FiniteFloat],
        "reason": Literal["hall_empty", "day_limit"],
    },
}


@functools.cache
def event_schema() -> TypeAdapter[Any]:
    models = []
    for kind, own in FIELDS.items():
        fields: dict[str, Any] = {"type": Literal[kind], "day": Annotated[int, Field(ge=1)], **own}
        models.append(create_model(kind, __config__=ConfigDict(extra="allow"), **fields))
    event: Any = Annotated[Union[tuple(models)], Field(discriminator="type")]  # noqa: UP007
    return TypeAdapter(event)


def seats_named(event: Event) -> Iterator[int | None]:
    for name, value in event.items():
        if name in ("seat", "to", "choice", "first"):
            yield value
        elif name in ("candidates", "chosen", "lot", "evacuated", *ROOMS) and type(value) is list:
            yield from value
        elif name in ("move", "rooms", "ballots"):
            for inner in value if name == "ballots" else [value]:
                yield from seats_named(inner)


def as_told(events: list[Event]) -> list[Event]:
    """Reorder events for reading, so that an offer comes before the words that answer it."""
    told = list(events)
    for at, (words, offer) in enumerate(itertools.pairwise(events)):
        if (words["type"], offer["type"]) == ("say", "offer") and words["seat"] == offer["to"]:
            told[at : at + 2] = offer, words
    return told
