"""A game as one fixed-size record: a public board, and the secrets beside it."""

from ctypes import Structure, sizeof
from typing import Annotated, Any

from zombi_env.engine.codes import MAX_PLAYERS, MAX_TEAMS, Action, Ledger, Part
from zombi_env.engine.jit.decorators import Code
from zombi_env.engine.jit.structs import Int8, Int32, Int64, maker, reader, struct

DECK_SLOTS = 40
LOG_SLOTS = 64  # one move causes at most about 50 events


@struct
class Draft(Structure):
    """The actions so far of a move that takes several."""

    step: Int8
    choice: Int8
    to: Int8


@struct
class Table(Structure):
    """The table's features. docs/observations.md explains each one."""

    players: Int8
    teams: Int8
    sealed: Int8
    talk: Int8
    talk_rounds: Int8
    binding: Int8
    majority: Int8
    drawn_down: Int8
    knows: Annotated[list[Int8], len(Part)]
    day: Int8
    days_left: Int8
    first: Int8
    turn: Int8
    phase: Int8
    night: Int8
    room: Int8
    lap: Int8
    zombies: Annotated[list[Int8], 3]
    deck: Int8
    searching: Int8
    used: Annotated[list[Int8], 6]
    horde: Int8
    scout: Int8
    claim: Int8
    vote: Int8
    round: Int8
    places: Int8
    last_vote: Int8
    offer_from: Int8
    offer_choice: Int8
    offer_terms: Int8
    # Blank on the game's own board; `look` fills them in for one seat.
    me: Int8
    weapons: Int8
    ammo: Int8
    forecast: Int8
    whisper: Int8
    drawn: Annotated[list[Int8], 3]
    draft: Draft


@struct
class Seat(Structure):
    """One seat's features."""

    seat: Int8
    order: Int8
    team: Int8
    team_size: Int8
    alive: Int8
    room: Int8
    applied: Int8
    admitted: Int8
    entered: Int8
    cards: Int8
    weapons_shown: Int8
    ammo_shown: Int8
    ammo_spent: Int8
    again: Int8
    candidate: Int8
    voter: Int8
    blocked: Int8
    pledge: Int8
    committed: Int8
    pledges: Int8
    voted: Int8
    ballot: Int8
    extra: Int8
    votes: Int8
    last_ballot: Int8
    last_extra: Int8
    last_votes: Int8
    ledger: Annotated[list[Int8], len(Ledger)]
    # Blank on the game's own board, as above.
    teammate: Int8
    gift_to: Int8
    gift_from: Int8


@struct
class HouseRules(Structure):
    """Options that the observation has no place for. Each is 0 by default."""

    sealed_applications: Int8
    tied_revote: Int8
    no_ledger: Int8


@struct
class Habits(Structure):
    """What one seat has been seen to do in this game. No observation holds it."""

    applied: Annotated[list[Int8], 3]  # days on which it applied for each room
    last_applied: Int8  # the room of the latest of those days, plus 1
    backed: Annotated[list[Int8], MAX_PLAYERS]  # its ballots for each seat, at a door or to search
    condemned: Annotated[list[Int8], MAX_PLAYERS]  # its ballots for each seat to be eaten


@struct
class Board(Structure):
    """All that is public. With one seat's secrets and legal actions added, it is a sight."""

    legal: Int64
    house: HouseRules
    table: Table
    seats: Annotated[list[Seat], MAX_PLAYERS]
    bonds: Annotated[list[Int8], MAX_PLAYERS**2]  # at a * players + b
    habits: Annotated[list[Habits], MAX_PLAYERS]


@struct
class Tally(Structure):
    """Public counts in full, where the board's stop at 127."""

    day: Int64
    max_days: Int64
    zombies: Annotated[list[Int32], 3]
    ledger: Annotated[list[Int32], MAX_PLAYERS * len(Ledger)]


@struct
class Secrets(Structure):
    """What one seat alone knows."""

    weapons: Int8
    ammo: Int8
    ballot: Int8
    extra: Int8
    gift_to: Annotated[list[Int8], MAX_PLAYERS]
    gift_from: Annotated[list[Int8], MAX_PLAYERS]
    application: Int8  # while it is sealed: its room, plus 1


@struct
class LogEntry(Structure):
    type: Int8
    seat: Int8
    a: Int8
    b: Int8
    c: Int32


@struct
class Ending(Structure):
    """By seat, how the latest game ended. It outlasts the start of the next one."""

    teams: Annotated[list[Int8], MAX_PLAYERS]
    evacuated: Annotated[list[Int8], MAX_PLAYERS]


@struct
class State(Structure):
    seed: Int64
    draft: Draft
    forecast: Int8
    whisper: Int8
    drawn: Annotated[list[Int8], 3]
    winner: Int8  # of the vote just counted
    drawn_seating: Int8
    team_sizes: Annotated[list[Int8], MAX_TEAMS]
    logged: Int8
    board: Board
    secrets: Annotated[list[Secrets], MAX_PLAYERS]
    deck: Annotated[list[Int8], DECK_SLOTS]  # top first
    tally: Tally
    ending: Ending
    log: Annotated[list[LogEntry], LOG_SLOTS]  # what the last action caused


Sight = Board

# Where each of a seat's features lies in its row, as `Column.alive`.
Column: Any = Code("Column", {name: getattr(Seat, name).offset for name, *_ in Seat._fields_})  # type: ignore[call-arg, arg-type]

HOUSE_BYTES = sizeof(HouseRules)
TABLE_BYTES = sizeof(Table)
SEAT_BYTES = sizeof(Seat)
HABIT_BYTES = sizeof(Habits)
SECRET_BYTES = sizeof(Secrets)
BOARD_BYTES = sizeof(Board)
STATE_BYTES = sizeof(State)
SEATS_OFFSET: int = vars(Board)["seats"].offset
HABITS_OFFSET: int = vars(Board)["habits"].offset

as_state = reader(State)
as_sight = reader(Board)
scratch_sight = maker(Board)
scratch_state = maker(State)


def observation_size(players: int) -> int:
    return TABLE_BYTES + players * SEAT_BYTES + players * players


def action_count(players: int) -> int:
    return Action.SEAT + 3 * players


def state_size(players: int) -> int:
    return observation_size(players) + 4 * players + 5 + players // 2 + 2 * players
