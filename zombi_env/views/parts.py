"""The fields of a view. docs/views.md explains each."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from zombi_env.move import AtticCard, CardName, Move, RoomName, SeatNumber, TermsName
from zombi_env.rules import Rules

FEWEST = 4  # players that a view may have; our own games start at 6
MAX_NAME = 40
MAX_MOVES = 1024  # 16 candidates x 15 listeners x 4 terms, the pledges and a pass
PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"
VERSION = 2

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME, pattern=PRINTABLE)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Few = Annotated[int, Field(ge=0, le=40)]
Seats = Annotated[list[SeatNumber], Field(max_length=16)]
FewBySeat = Annotated[list[Few], Field(max_length=16)]
CardBySeat = Annotated[list[CardName | None], Field(max_length=16)]
Pairs = Annotated[list[tuple[SeatNumber, SeatNumber]], Field(max_length=256)]
CountsByPair = Annotated[list[Annotated[list[Count], Field(max_length=16)]], Field(max_length=16)]
VoteKind = Literal["search", "attic", "basement", "victim"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Player(Part):
    """One seat. A player-zombie is not alive, and its room is null while it is outside."""

    name: Name | None = None
    """What table talk calls the seat."""
    team: Annotated[int, Field(ge=0, le=4)]
    """Teams are numbered from 0, with no gap."""
    alive: bool
    """False for a player-zombie."""
    room: RoomName | None
    """Where it is; null for a player-zombie outside."""
    applied: RoomName | None = None
    """The room that it asked for today, if that is known."""
    admitted: bool = False
    """Whether that application has won a place."""


class Zombies(Part):
    """Zombies in each room, player-zombies included."""

    hall: Count
    """Zombies in the hall."""
    attic: Count
    """Zombies in the attic."""
    basement: Count
    """Zombies in the basement."""


class Hand(Part):
    weapons: Few
    """The viewer's weapons."""
    ammo: Few
    """The viewer's ammo."""


class Ballot(Part):
    """A null choice is "nobody" in a block vote. `extra` is the ammo spent."""

    seat: SeatNumber
    """The voter."""
    choice: SeatNumber | None
    """The candidate."""
    extra: Few = 0
    """Extra votes, one for each ammo."""


Ballots = Annotated[list[Ballot], Field(max_length=16)]


class Asked(Part):
    seat: SeatNumber | None = Field(None, description="Who is asked; the viewer if left out.")


class PlainQuestion(Asked):
    type: Literal["claim", "whisper", "apply", "haunt"]
    """A claim, a whisper, a room to ask for, or a room to haunt."""


class SearchQuestion(Asked):
    """`drawn` are the cards still in the searcher's hands; others see a null for each."""

    type: Literal["keep", "share"]
    """Which card to keep, or which to give to whom."""
    drawn: Annotated[list[CardName | None], Field(min_length=1, max_length=3)]
    """The cards still to be placed."""


class WindowQuestion(Asked):
    type: Literal["window"]
    """A turn to shoot and give."""
    night: bool
    """False at the gathering."""


class Voting(Asked):
    kind: VoteKind
    """What the vote decides."""
    candidates: Annotated[Seats, Field(min_length=1)]
    """The seats that may be chosen."""
    round: Annotated[int, Field(ge=1, le=99)] = 1
    """1, then 2 or more for re-votes, in which the whole house votes."""
    places: Annotated[int, Field(ge=1, le=16)] | None = Field(None, exclude_if=lambda n: n is None)
    """How many this round chooses; by default, as many as there is room for."""
    blocked: SeatNumber | None = None
    """The seat that player-zombies have silenced."""
    ballots: Ballots = Field([], description="Open ballots so far, or the viewer's sealed one.")


class VoteQuestion(Voting):
    """For a block, `kind` and `candidates` are those of the survivors' vote that follows."""

    type: Literal["talk", "vote", "block"]
    """Talk before a ballot, the ballot, or whom to block from it."""


class Offer(Part):
    seat: SeatNumber
    """Who makes the offer."""
    choice: SeatNumber | None = None
    """The candidate that both would vote for. A frontend may leave it out of a truce."""
    terms: TermsName
    """What the listener gets."""


class AnswerQuestion(Voting):
    type: Literal["answer"]
    """Whether to take an offer."""
    kind: VoteKind = "victim"
    """What the vote decides. It may be left out, with the candidates, for a truce outside any."""
    candidates: Seats = []
    """The seats that may be chosen."""
    offer: Offer
    """The offer."""


Question = Annotated[
    PlainQuestion | SearchQuestion | WindowQuestion | VoteQuestion | AnswerQuestion,
    Field(discriminator="type"),
]


class Talk(Part):
    """Today's claim, whisper and truces, and this round's pledges (by seat) and deals."""

    claim: AtticCard | None = None
    """The attic card that the scout has named aloud."""
    whisper: AtticCard | None = None
    """The card that the scout has whispered, if the viewer is of its team."""
    pledges: Annotated[list[SeatNumber | None], Field(max_length=16)] = []
    """By seat, the candidate that it has pledged, or null."""
    deals: Pairs = []
    """The pairs of seats with a deal for this ballot."""
    truces: Pairs = []
    """The pairs of seats with a truce until morning."""


class LedgerLine(Part):
    claims_true: Count = 0
    """Public claims that came true."""
    claims_false: Count = 0
    """Public claims that did not."""
    pledges_kept: Count = 0
    """Ballots that matched its pledge."""
    pledges_broken: Count = 0
    """Ballots that did not."""
    team_deals_kept: Count = 0
    """Deals kept with teammates."""
    team_deals_broken: Count = 0
    """Deals broken with teammates."""
    other_deals_kept: Count = 0
    """Deals kept with other teams."""
    other_deals_broken: Count = 0
    """Deals broken with other teams."""
    broke_with: Seats = []
    """The seats that it has broken a deal with."""


class LastVote(Part):
    kind: VoteKind | Literal["block"]
    """What that vote decided."""
    ballots: Ballots
    """Its last round's ballots."""


class History(Part):
    day: Annotated[Count, Field(ge=1)]
    """Days count from 1."""
    horde: AtticCard | None = None
    """Today's attic card, once it is revealed."""
    used: Annotated[list[AtticCard], Field(max_length=6)] = []
    """The attic cards that are out of a drawn-down deck. All six mean none."""
    last_vote: LastVote | None = None
    """The latest vote that was counted."""
    ammo_spent: FewBySeat = []
    """By seat, over the whole game."""
    entered: FewBySeat = []
    """By seat, a player-zombie's rank in entering its room at Haunt."""
    gave: Pairs = []
    """The pairs of giver and receiver so far."""
    gift_to: CardBySeat = []
    """By seat, the last card that the viewer gave it."""
    gift_from: CardBySeat = []
    """By seat, the last card that the viewer got from it."""


class Cards(Part):
    """Hand sizes by seat, and how many cards of each kind a seat is publicly known to hold."""

    deck: Few
    """Cards left in the basement deck."""
    hands: FewBySeat
    """By seat, how many cards it holds."""
    weapons_shown: FewBySeat = []
    """By seat, the weapons that all know it to hold."""
    ammo_shown: FewBySeat = []
    """By seat, the ammo that all know it to hold."""


class Order(Part):
    first: SeatNumber
    """The seat that today's turns start from."""
    lap: Annotated[int, Field(ge=0, le=3)] = 0
    """The lap of talk, or of a card window."""
    again: Seats = []
    """The seats that get a second turn in this window."""
    voted: Seats = []
    """The seats whose ballots are in."""


class Habits(Part):
    """What each seat has been seen to do in this game. Our own counts stop at 127."""

    applied: Annotated[list[tuple[Count, Count, Count]], Field(max_length=16)] = []
    """By seat, the days on which it applied for the hall, the attic and the basement."""
    last_applied: Annotated[list[RoomName | None], Field(max_length=16)] = []
    """By seat, the room of the latest of those days."""
    backed: CountsByPair = []
    """By voter and candidate, its ballots at doors and for a searcher."""
    condemned: CountsByPair = []
    """By voter and candidate, its ballots for a victim."""


class Position(Part):
    """A view's fields, without the checks that are built on them."""

    version: int = VERSION
    """The version of this format."""
    seat: SeatNumber
    """The viewer, as an index into `players`."""
    players: Annotated[list[Player], Field(min_length=FEWEST, max_length=16)]
    """Every seat."""
    zombies: Zombies
    """The zombies in each room, player-zombies included."""
    hand: Hand
    """The viewer's cards."""
    question: Question | None = Field(description="Null when the game is over.")
    scout: SeatNumber | None = None
    """Today's scout."""
    forecast: AtticCard | None = None
    """Today's attic card, if the viewer is the scout."""
    rules: Rules | None = None
    """The options in force; the defaults if left out."""
    talk: Talk | None = None
    """What has been said; unknown if left out."""
    ledger: Annotated[list[LedgerLine], Field(max_length=16)] | None = None
    """By seat, words kept and broken; unknown if left out."""
    history: History | None = None
    """What has gone before; unknown if left out."""
    cards: Cards | None = None
    """What all know of the cards; unknown if left out."""
    order: Order | None = None
    """The order of turns; unknown if left out."""
    habits: Habits | None = None
    """Where seats have gone and whom they have voted for; unknown if left out."""
    legal_moves: Annotated[list[Move], Field(max_length=MAX_MOVES)] = Field(
        [], description="Worked out from the rules if left out or empty."
    )

    @property
    def asked(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""
        if self.question is None:
            return None
        return self.seat if self.question.seat is None else self.question.seat
