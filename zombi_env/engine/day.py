"""The day, from dawn to the doors."""

from zombi_env.engine.board import (
    any_of,
    applicants,
    ask,
    end_bonds,
    log,
    next_in_order,
    survivors,
    survivors_in,
)
from zombi_env.engine.cards import open_window
from zombi_env.engine.chance import Purpose, draw, mix
from zombi_env.engine.codes import MOST, NONE, Bond, Log, Phase, Room, Talk, Task, Vote
from zombi_env.engine.habits import note_applications
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import lowest_bit
from zombi_env.engine.state import Board, State
from zombi_env.engine.votes import nominate


@rule
def set_first(board: Board, first: int) -> None:
    board.table.first = first
    for seat in range(board.table.players):
        board.seats[seat].order = (seat - first) % board.table.players


@rule
def dawn(game: State) -> int:
    """Start a day: pick the first seat, clear yesterday's state, and elect any searcher."""
    board, table, tally = game.board, game.board.table, game.tally
    tally.day += 1
    table.day, table.days_left = min(tally.day, MOST), min(tally.max_days - tally.day, MOST)
    set_first(board, draw(game.seed, Purpose.FIRST_SEAT, tally.day, 0, table.players))
    log(game, Log.DAWN, table.first, 0, 0, 0)
    table.scout = NONE
    table.claim = table.horde = game.whisper = 0
    end_bonds(board, Bond.TRUCE)
    for seat in range(table.players):
        board.seats[seat].applied, board.seats[seat].admitted = NONE, 0
    occupants = survivors_in(board, Room.BASEMENT)
    if occupants and table.deck:
        return nominate(board, Vote.SEARCH, Room.BASEMENT, occupants, 1)
    return Task.GATHER


@rule
def draw_attic_card(game: State) -> int:
    unused = 0
    for place in range(6):
        unused |= (1 - game.board.table.used[place]) << place
    return 1 + any_of(unused, mix(mix(game.seed, Purpose.ATTIC), game.tally.day))


@rule
def gather(game: State) -> int:
    """Show the scout the attic card, return survivors to the hall, and open a card window."""
    board = game.board
    lookout = survivors_in(board, Room.ATTIC)
    if lookout:
        board.table.scout = lowest_bit(lookout)
        game.forecast = draw_attic_card(game)
        log(game, Log.FORECAST, board.table.scout, game.forecast, 0, 0)
    for seat in range(board.table.players):
        if board.seats[seat].alive:
            board.seats[seat].room = Room.HALL
    return open_window(board, Room.HALL)


@rule
def ask_scout(board: Board) -> int:
    """Ask the scout for a claim. Without a scout or talk, go on to the applications."""
    board.table.room = NONE
    if board.table.scout == NONE or board.table.talk == Talk.NONE:
        return Task.APPLY
    return ask(board, board.table.scout, Phase.CLAIM)


@rule
def show_application(game: State, seat: int, room: int) -> None:
    game.board.seats[seat].applied, game.secrets[seat].application = room, 0
    log(game, Log.APPLY, seat, room, 0, 0)


@rule
def next_applicant(game: State) -> int:
    """Ask the next survivor to pick a room. After the last, reveal any sealed applications."""
    board = game.board
    unseen, sealed = survivors(board) & applicants(board, NONE), 0
    for seat in range(board.table.players):
        sealed |= (game.secrets[seat].application != 0) << seat
    if unseen & ~sealed:
        return ask(board, next_in_order(board, unseen & ~sealed, NONE), Phase.APPLY)
    seat = next_in_order(board, sealed, NONE)
    while seat != NONE:
        show_application(game, seat, game.secrets[seat].application - 1)
        seat = next_in_order(board, sealed, seat)
    return Task.DOORS


@rule
def apply_for_room(game: State, seat: int, room: int) -> int:
    if game.board.house.sealed_applications:
        game.secrets[seat].application = room + 1
    else:
        show_application(game, seat, room)
    return Task.APPLY


@rule
def vote_at_door(board: Board, room: int) -> int:
    if room == Room.ATTIC:
        return nominate(board, Vote.ATTIC, Room.HALL, applicants(board, room), 1)
    return nominate(board, Vote.BASEMENT, Room.HALL, applicants(board, room), 3)


@rule
def move_admitted(game: State) -> int:
    board = game.board
    for seat in range(board.table.players):
        if board.seats[seat].admitted:
            board.seats[seat].room = board.seats[seat].applied
    note_applications(board)
    for room in range(3):
        log(game, Log.OCCUPANTS, 0, room, 0, survivors_in(board, room))
    return Task.HORDE
