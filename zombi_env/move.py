"""A whole move, and the actions that make it."""

import functools
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from zombi_env.compiled import Action, Card, Phase, Room, Terms
from zombi_env.engine.actions import BEFORE_CARDS
from zombi_env.errors import IllegalMoveError, explain

SeatNumber = Annotated[int, Field(ge=0, le=15)]
AtticCard = Annotated[int, Field(ge=1, le=6)]
RoomName = Literal["hall", "attic", "basement"]
CardName = Literal["weapon", "ammo"]
TermsName = Literal["request", "ammo", "weapon", "truce"]
MoveType = Literal[
    "pass", "keep", "give", "shoot", "claim", "whisper", "apply",
    "pledge", "offer", "accept", "decline", "vote", "block", "haunt",
]  # fmt: skip

NEEDS = {
    "keep": {"card"},
    "give": {"to", "card"},
    "claim": {"card"},
    "whisper": {"card"},
    "apply": {"room"},
    "pledge": {"choice"},
    "offer": {"choice", "to", "terms"},
    "vote": {"choice"},
}
MAY_HAVE = {"vote": {"extra"}, "block": {"choice"}, "haunt": {"room"}}
ANSWERS = {
    "keep": ("keep",),
    "share": ("give",),
    "window": ("shoot", "give"),
    "talk": ("pledge", "offer"),
    "answer": ("accept", "decline"),
}  # any other question is answered by the move of its own name


def _optional_field() -> Any:
    """Declare a field that defaults to None, and is then left out of JSON."""
    return Field(default=None, exclude_if=lambda value: value is None)


def card_goes_to(card: int) -> RoomName:
    return "attic" if card == 1 else "basement" if card <= 3 else "hall"


class Move(BaseModel):
    """One whole decision, such as `Move(type="vote", choice=3)`. Its type decides its fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    type: MoveType
    """The kind of move."""
    choice: SeatNumber | None = _optional_field()
    """The seat that is pledged, voted for or blocked."""
    to: SeatNumber | None = _optional_field()
    """The seat that gets a card or an offer."""
    terms: TermsName | None = _optional_field()
    """What an offer gives in return."""
    card: CardName | AtticCard | None = _optional_field()
    """The card kept or given, or the attic card claimed."""
    room: RoomName | None = _optional_field()
    """The room applied for or haunted."""
    extra: int = Field(default=0, ge=0, le=32, exclude_if=lambda value: value == 0)
    """Ammo spent on extra votes."""

    @field_validator("choice", "to", "card", "extra", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("true and false are not numbers")
        return value

    # An "after" validator would run again for each ready-made move in each view.
    def model_post_init(self, context: Any, /) -> None:
        given = {name for name, value in vars(self).items() if value is not None} - {"type"}
        given -= set() if self.extra else {"extra"}
        needs = NEEDS.get(self.type, set())
        if missing := needs - given:
            raise ValueError(f"a {self.type} move needs {', '.join(sorted(missing))}")
        if stray := given - needs - MAY_HAVE.get(self.type, set()):
            raise ValueError(f"a {self.type} move has no {', '.join(sorted(stray))}")
        numbered = self.type in ("claim", "whisper")
        if self.card is not None and isinstance(self.card, int) != numbered:
            allowed = "1 to 6" if numbered else "weapon or ammo"
            raise ValueError(f"the card of a {self.type} move is {allowed}")

    def __str__(self) -> str:
        fields = [f"{name}={value}" for name, value in self.model_dump().items() if name != "type"]
        return " ".join([self.type, *fields])

    def __repr__(self) -> str:
        return f"Move({', '.join(f'{k}={v!r}' for k, v in self.model_dump().items())})"


def read_move(move: object) -> Move:
    """Return `move` as a Move, parsing it if it is a dict."""
    try:
        return move if isinstance(move, Move) else Move.model_validate(move)
    except ValidationError as error:
        raise IllegalMoveError(f"not a move: {explain(error)}") from None


def find_move(move: Move, among: list[Move]) -> Move | None:
    """The listed move that equals this one. Comparing models is slow, and mostly needless."""
    if id(move) in map(id, among):
        return move
    return next((each for each in among if vars(each) == vars(move)), None)


@functools.lru_cache(maxsize=2**16)
def to_actions(move: Move, seat: int, players: int, holds_cards: bool) -> tuple[int, ...]:
    """The actions by which `seat` makes a move."""
    actions = [Action.SEAT + (s - seat) % players for s in (move.choice, move.to) if s is not None]
    if move.room is not None:
        actions.append(Action.HALL + Room[move.room.upper()])
    elif isinstance(move.card, int):
        actions.append(Action.CARD_1 + move.card - 1)
    elif move.card or move.terms:
        actions.append(BEFORE_CARDS + Terms[str(move.card or move.terms).upper()])
    elif move.extra or move.type == "shoot":
        actions.append(Action.SEAT + players + max(move.extra, 1) - 1)
    elif move.type == "accept":
        actions.append(int(Action.ACCEPT))
    elif not actions or move.type == "pledge" or (move.type == "vote" and holds_cards):
        actions.append(int(Action.PASS))
    return tuple(actions)


@functools.lru_cache(maxsize=2**16)
def from_actions(actions: tuple[int, ...], phase: int, seat: int, players: int) -> Move:
    """The move that these legal actions make."""
    spending, last = Action.SEAT + players, actions[-1]
    named = [(seat + a - Action.SEAT) % players for a in actions if Action.SEAT <= a < spending]
    room = Room(last - Action.HALL).word if Action.HALL <= last <= Action.BASEMENT else None
    match Phase(phase):
        case Phase.ANSWER:
            return Move(type="accept" if last == Action.ACCEPT else "decline")
        case Phase.VOTE:
            return Move(type="vote", choice=named[0], extra=max(last - spending + 1, 0))
        case Phase.BLOCK:
            return Move(type="block", choice=named[0] if named else None)
        case Phase.APPLY | Phase.HAUNT as asked:
            return Move(type=asked.word, room=room)
        case _ if actions == (Action.PASS,):
            return Move(type="pass")
        case Phase.TALK if len(named) == 1:
            return Move(type="pledge", choice=named[0])
        case Phase.TALK:
            terms = Terms(last - BEFORE_CARDS).word
            return Move(type="offer", choice=named[0], to=named[1], terms=terms)
        case Phase.CLAIM | Phase.WHISPER as asked:
            return Move(type=asked.word, card=last - Action.CARD_1 + 1)
        case Phase.KEEP:
            return Move(type="keep", card=Card(last - BEFORE_CARDS).word)
    if named:
        return Move(type="give", to=named[0], card=Card(last - BEFORE_CARDS).word)
    return Move(type="shoot")
