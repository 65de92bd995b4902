"""Events as a frontend may send them: a record's, with less required, and a few more forms."""

import functools
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, Union

from pydantic import ConfigDict, Field, FiniteFloat, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from zombi_env.move import AtticCard, CardName, RoomName, TermsName, card_goes_to
from zombi_env.records.events import MAX_WORDS, Event
from zombi_env.views.checks import FieldError, require
from zombi_env.views.parts import Count, Few, VoteKind

MAX_EVENTS = 20_000
CARD_FOR_ROOM = {"attic": 1, "basement": 3, "hall": 5}  # where a room is named, and no number

MEANINGS = {  # for the service's schema
    "type": "The kind of event.",
    "day": "From 1. If left out, it is counted from the `dawn` events.",
    "seat": "Whom it is about.",
    "to": "Who gets the card or the offer.",
    "first": "The seat that moves first today.",
    "move": "The move, as the service gave it.",
    "text": "What was said.",
    "whisper": "Whether only the speaker's team heard it.",
    "drawn": "The cards drawn, each null if unseen.",
    "kept": "The card kept, if it was seen.",
    "given": "The card given, if it was seen.",
    "card": "The card, if it was seen or named.",
    "weapons": "How many the hand holds.",
    "ammo": "How much the hand holds.",
    "room": "The room.",
    "rooms": "Each room's survivors.",
    "choice": "The candidate.",
    "accepted": "The listener's answer.",
    "terms": "What the listener gets.",
    "paid": "False if the card is to be given later.",
    "days": "How long a truce lasts, today included.",
    "kind": "What the vote decides.",
    "ballots": "One for each voter.",
    "votes": "1, plus the ammo spent.",
    "round": "1, or more for a re-vote.",
    "places": "How many were to be chosen.",
    "candidates": "Who stood.",
    "chosen": "Whom this round settled on.",
    "lot": "Those among whom a lot was drawn.",
    "extra": "The room that drew one more zombie.",
    "zombies": "Each room's count afterwards.",
    "evacuated": "Who survived.",
    "scores": "By team.",
    "reason": "Why the game ended.",
}


def _shape(name: str, required: dict[str, Any], **optional: tuple[Any, Any]) -> Any:
    """Make the type of a JSON object. Each optional field is given as its type and its default."""
    fields = {
        key: Annotated[kind, Field(description=MEANINGS[key])] for key, kind in required.items()
    } | {
        key: NotRequired[Annotated[kind, Field(default=default, description=MEANINGS[key])]]
        for key, (kind, default) in optional.items()
    }
    return with_config(ConfigDict(extra="forbid"))(TypedDict(name, fields))  # type: ignore[operator]


@functools.cache
def events_type(players: int) -> Any:
    """Return the type of a list of events, at a table of this size."""
    seat: Any = Annotated[int, Field(ge=0, lt=players)]
    who, both, anyone = {"seat": seat}, {"seat": seat, "to": seat}, (seat | None, None)
    card, room, seen = (CardName | None, None), (RoomName | None, None), (AtticCard | None, None)
    several = Annotated[list[seat | None], Field(max_length=players + 1)], None
    seats = Annotated[list[seat], Field(max_length=players)]
    votes = Annotated[int, Field(ge=1, le=41)], 1
    ballot = _shape("HeardBallot", who | {"choice": seat | None}, votes=votes)
    ballots = Annotated[list[ballot], Field(max_length=players)]  # type: ignore[valid-type]
    kinds: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
        "deal": (who, {}),
        "dawn": ({}, {"first": anyone}),
        "act": (who | {"move": dict[str, str | int | None]}, {}),
        "say": (
            who | {"text": Annotated[str, Field(max_length=MAX_WORDS)]},
            {"whisper": (bool, False)},
        ),
        "search": (
            who,
            {
                "drawn": (Annotated[list[CardName | None], Field(max_length=3)], []),
                "kept": card,
                "given": card,
                "to": anyone,
            },
        ),
        "forecast": (who, {"card": seen}),
        "give": (both, {"card": card}),
        "show": (who | {"weapons": Few, "ammo": Few}, {}),
        "shoot": (who, {"room": room}),
        "claim": (who, {"card": seen, "room": room, "whisper": (bool, False)}),
        "apply": (who | {"room": RoomName}, {}),
        "pledge": (who | {"choice": seat | None}, {}),
        "offer": (
            both | {"accepted": bool},
            {
                "choice": anyone,
                "terms": (TermsName, "request"),
                "paid": (bool, True),
                "days": (Annotated[int, Field(ge=1, le=1000)], 1),
            },
        ),
        "block": ({"seat": seat | None}, {"room": room}),
        "vote": (
            {"kind": VoteKind | Literal["block"], "ballots": ballots},
            {
                "room": room,
                "round": (Count, None),
                "places": (Count, None),
                "candidates": several,
                "chosen": several,
                "lot": several,
            },
        ),
        "move": ({"rooms": dict[RoomName, seats]}, {}),
        "horde": (
            {},
            {"card": seen, "room": room, "extra": room, "zombies": (dict[RoomName, Count], {})},
        ),
        "haunt": (who, {"room": room}),
        "eaten": (who, {"room": room}),
        "end": (
            {},
            {
                "evacuated": (seats, []),
                "scores": (Annotated[list[FiniteFloat], Field(max_length=5)], []),
                "reason": (str, ""),
            },
        ),
    }
    day = Annotated[int, Field(ge=1, le=10**9)], None
    shapes = tuple(
        _shape(f"{name.title()}Event", {"type": Literal[name]} | required, day=day, **optional)
        for name, (required, optional) in kinds.items()
    )
    event: Any = Annotated[Union[shapes], Field(discriminator="type")]  # noqa: UP007
    return Annotated[list[event], Field(max_length=MAX_EVENTS, fail_fast=True)]


@functools.cache
def _reader(players: int) -> TypeAdapter[list[Event]]:
    return TypeAdapter(events_type(players))


def read_events(events: Sequence[Event], players: int) -> list[Event]:
    """Return checked copies, with every field. Raises FieldError, as for `events.12.seat`."""
    if isinstance(events, list | tuple) and len(events := list(events)) > MAX_EVENTS:
        raise FieldError("events", f"has more than the limit of {MAX_EVENTS:,}")
    try:
        read = _reader(players).validate_python(events, strict=True)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        index, _, *path = (*first["loc"], "", "")  # the second step names the event's type
        path = ["type"] if first["type"].startswith("union_tag") else path
        steps = (str(step)[:60] for step in ("events", index, *path) if step != "")
        field = ".".join(step for step in steps if "[" not in step)
        beyond = first["type"] == "less_than"
        raise FieldError(
            field, f"no such seat among {players} players" if beyond else first["msg"][:300]
        ) from None
    day, dawned = 1, False
    for index, event in enumerate(read):
        require((event["day"] or day) >= day, f"events.{index}.day", f"comes after day {day}")
        day = event["day"] = event["day"] or day + (dawned and event["type"] == "dawn")
        dawned = dawned or event["type"] != "deal"
        if event["type"] in ("claim", "horde", "offer", "give", "vote"):
            _complete(event, f"events.{index}")
    return read


def _complete(event: Event, place: str) -> None:
    """Fill in what follows from an event's other fields, and refuse one that says nothing."""
    kind = event["type"]
    if kind == "claim" and not (event["card"] or event["room"]):
        raise FieldError(f"{place}.card", "a claim names a card or a room")
    if kind in ("claim", "horde"):
        agree = not event["card"] or event["room"] in (None, card_goes_to(event["card"]))
        require(agree, f"{place}.room", "is not where that card sends the zombies")
        event["card"], event["room"] = (
            (event["card"], None)
            if event["card"]
            else (CARD_FOR_ROOM.get(event["room"]), event["room"])
        )
    elif kind == "vote":
        voters = {ballot["seat"] for ballot in event["ballots"]}
        require(len(voters) == len(event["ballots"]), f"{place}.ballots", "has a seat twice")
        named = sorted({ballot["choice"] for ballot in event["ballots"]} - {None})
        event["candidates"] = event["candidates"] or named
    elif event["seat"] == event["to"]:
        raise FieldError(f"{place}.to", "must be another seat")
