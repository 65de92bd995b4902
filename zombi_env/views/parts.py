"""The fields of a view. docs/views.md explains each."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from zombi_env.move import AtticCard, CardName, Move, RoomName, SeatNumber, TermsName
from zombi_env.rules import Rules

MAX_NAME = 40
MAX_MOVES = 1024  # 16 candidates x 15 listeners x 4 terms, the pledges and a pass
PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"
VERSION = 1

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME, pattern=PRINTABLE)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Few = Annotated[int, Field(ge=0, le=40)]
Seats = Annotated[list[SeatNumber], Field(max_length=16)]
FewBySeat = Annotated[list[Few], Field(max_length=16)]
CardBySeat = Annotated[list[CardName | None], Field(max_length=16)]
Pairs = Annotated[list[tuple[SeatNumber, SeatNumber]], Field(max_length=256)]
VoteKind = Literal["search", "attic", "basement", "victim"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Player(Part):
    """One seat. A player-zombie is not alive, and its room is null while it is outside."""

    name: Name | None = None
    team: Annotated[int, Field(ge=0, le=4)]
    alive: bool
    room: RoomName | None
    applied: RoomName | None = None
    admitted: bool = False


class Zombies(Part):
    """Zombies in each room, player-zombies included."""

    hall: Count
    attic: Count
    basement: Count


class Hand(Part):
    weapons: Few
    ammo: Few


class Ballot(Part):
    """A null choice is "nobody" in a block vote. `extra` is the ammo spent."""

    seat: SeatNumber
    choice: SeatNumber | None
    extra: Few = 0


Ballots = Annotated[list[Ballot], Field(max_length=16)]


class Asked(Part):
    seat: SeatNumber | None = Field(None, description="Who is asked; the viewer if left out.")


class PlainQuestion(Asked):
    type: Literal["claim", "whisper", "apply", "haunt"]


class SearchQuestion(Asked):
    """`drawn` are the cards still in the searcher's hands; others see a null for each."""

    type: Literal["keep", "share"]
    drawn: Annotated[list[CardName | None], Field(min_length=1, max_length=3)]


class WindowQuestion(Asked):
    type: Literal["window"]
    night: bool


class Voting(Asked):
    kind: VoteKind
    candidates: Annotated[Seats, Field(min_length=1)]
    round: Annotated[int, Field(ge=1, le=2)] = 1
    blocked: SeatNumber | None = None
    ballots: Ballots = Field([], description="Open ballots so far, or the viewer's sealed one.")


class VoteQuestion(Voting):
    """For a block, `kind` and `candidates` are those of the survivors' vote that follows."""

    type: Literal["talk", "vote", "block"]


class Offer(Part):
    seat: SeatNumber
    choice: SeatNumber
    terms: TermsName


class AnswerQuestion(Voting):
    type: Literal["answer"]
    offer: Offer


Question = Annotated[
    PlainQuestion | SearchQuestion | WindowQuestion | VoteQuestion | AnswerQuestion,
    Field(discriminator="type"),
]


class Talk(Part):
    """Today's claim, whisper and truces, and this round's pledges (by seat) and deals."""

    claim: AtticCard | None = None
    whisper: AtticCard | None = None
    pledges: Annotated[list[SeatNumber | None], Field(max_length=16)] = []
    deals: Pairs = []
    truces: Pairs = []


class LedgerLine(Part):
    claims_true: Count = 0
    claims_false: Count = 0
    pledges_kept: Count = 0
    pledges_broken: Count = 0
    team_deals_kept: Count = 0
    team_deals_broken: Count = 0
    other_deals_kept: Count = 0
    other_deals_broken: Count = 0
    broke_with: Seats = []


class LastVote(Part):
    kind: VoteKind | Literal["block"]
    ballots: Ballots


class History(Part):
    day: Annotated[Count, Field(ge=1)]
    horde: AtticCard | None = None
    used: Annotated[list[AtticCard], Field(max_length=5)] = []
    last_vote: LastVote | None = None
    ammo_spent: FewBySeat = []
    entered: FewBySeat = []
    gave: Pairs = []
    gift_to: CardBySeat = []
    gift_from: CardBySeat = []


class Cards(Part):
    """Hand sizes by seat, and how many cards of each kind a seat is publicly known to hold."""

    deck: Few
    hands: FewBySeat
    weapons_shown: FewBySeat = []
    ammo_shown: FewBySeat = []


class Order(Part):
    first: SeatNumber
    lap: Annotated[int, Field(ge=0, le=3)] = 0
    again: Seats = []
    voted: Seats = []


class Position(Part):
    """A view's fields, without the checks that are built on them."""

    version: int = VERSION
    seat: SeatNumber
    players: Annotated[list[Player], Field(min_length=6, max_length=16)]
    zombies: Zombies
    hand: Hand
    question: Question | None = Field(description="Null when the game is over.")
    scout: SeatNumber | None = None
    forecast: AtticCard | None = None
    rules: Rules | None = None
    talk: Talk | None = None
    ledger: Annotated[list[LedgerLine], Field(max_length=16)] | None = None
    history: History | None = None
    cards: Cards | None = None
    order: Order | None = None
    legal_moves: Annotated[list[Move], Field(max_length=MAX_MOVES)] = Field(
        [], description="Worked out from the rules if left out or empty."
    )

    @property
    def asked(self) -> int | None:
        """The seat whose turn it is."""
        if self.question is None:
            return None
        return self.seat if self.question.seat is None else self.question.seat
