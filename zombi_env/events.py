"""A record's events: their fields, and how they are read off the engine's log."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Union

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, TypeAdapter, create_model

from zombi_env.engine.codes import NOBODY, Log, Terms, Vote
from zombi_env.game import Game
from zombi_env.move import AtticCard, CardName, Move, RoomName, SeatNumber, TermsName
from zombi_env.view import VoteKind, Zombies
from zombi_env.view_from_sight import CARDS, ROOMS, seat_or_null

Event = dict[str, Any]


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


def _members(bits: int) -> list[int | None]:
    return [seat_or_null(seat) for seat in range(NOBODY + 1) if bits >> seat & 1]


class Scribe:
    """Follows a game from its start and writes its events."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.events: list[Event] = []
        self._day = 1
        self._parts: dict[str, Any] = {}  # of events that span several log entries
        self.take_log()

    def write(self, kind: str, /, *values: Any) -> None:
        fields = zip(FIELDS[kind], values, strict=True)
        self.events.append({"type": kind, "day": self._day, **dict(fields)})

    def take_log(self) -> None:
        """Write what the game's last action caused."""
        state = self.game._state
        for entry in state.log[: state.logged]:
            self._read(entry.type, entry.seat, entry.a, entry.b, entry.c)

    def _read(self, kind: int, seat: int, a: int, b: int, c: int) -> None:
        parts, write = self._parts, self.write
        match kind:
            case Log.DEAL:
                write("deal", seat)
            case Log.DAWN:
                state = self.game._state
                self._day = state.tally.day
                if self._day == 1:
                    write("deck", [CARDS[card] for card in state.deck if card])
                write("dawn", seat)
            case Log.DRAW:
                parts["drawn"] = [CARDS[card] for card in (a, b, c) if card]
            case Log.KEEP:
                parts["kept"] = CARDS[a]
            case Log.SEARCH:
                write("search", seat, parts["drawn"], parts["kept"], CARDS[b], seat_or_null(a))
            case Log.FORECAST:
                write("forecast", seat, a)
            case Log.GIVE:
                write("give", seat, a, CARDS[b])
            case Log.SHOOT | Log.APPLY | Log.HAUNT | Log.EATEN:
                write(Log(kind).word, seat, ROOMS[a])
            case Log.CLAIM:
                write("claim", seat, a, bool(b))
            case Log.PLEDGE:
                write("pledge", seat, a)
            case Log.OFFER:
                parts["speaker"], parts["terms"] = seat, Terms(b).word
            case Log.ANSWER:
                write("offer", parts["speaker"], seat, a, parts["terms"], bool(b))
            case Log.BLOCK:
                write("block", ROOMS[a], seat_or_null(seat))
            case Log.BALLOT:
                ballot = {"seat": seat, "choice": seat_or_null(a), "votes": b}
                parts.setdefault("ballots", []).append(ballot)
            case Log.CANDIDATES:
                parts["contest"] = a, _members(c)
            case Log.LOT:
                parts["lot"] = _members(c)
            case Log.VOTE:
                outcome = parts.pop("ballots"), _members(c), parts.pop("lot", [])
                write("vote", Vote(seat).word, ROOMS[a], b, *parts["contest"], *outcome)
            case Log.OCCUPANTS:
                parts.setdefault("rooms", {})[ROOMS[a]] = _members(c)
                if len(parts["rooms"]) == 3:
                    write("move", parts.pop("rooms"))
            case Log.ZOMBIES:
                parts.setdefault("zombies", {})[ROOMS[a]] = c
            case Log.HORDE:
                write("horde", a, ROOMS[b], parts.pop("zombies"))
            case Log.END if result := self.game.result:
                write("end", list(result.evacuated), list(result.scores), result.reason)
