"""Set-up: teams, the smaller teams' weapons, and the basement deck."""

from ctypes import sizeof

from zombi_env.engine.board import any_of, log, members
from zombi_env.engine.chance import Purpose, mix, shuffle
from zombi_env.engine.codes import MAX_PLAYERS, NONE, Card, Log, Part, Room
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import clear_bytes, copy_bytes
from zombi_env.engine.state import (
    HOUSE_BYTES,
    STATE_BYTES,
    Board,
    Ending,
    State,
    Table,
    scratch_state,
)

OPTION_BYTES = Table.knows.offset  # type: ignore[attr-defined]
TEAM_BYTES = sizeof(dict(State._fields_)["team_sizes"])  # type: ignore[arg-type]
ENDING_BYTES = sizeof(Ending)
PARTS = len(Part)


@rule
def blank_board(board: Board) -> None:
    """Turn a zeroed board into one on which nothing has happened."""
    table = board.table
    table.turn = table.room = table.scout = table.offer_from = table.offer_choice = NONE
    table.me = table.draft.choice = table.draft.to = NONE
    for part in range(PARTS):
        table.knows[part] = 1
    for seat in range(MAX_PLAYERS):
        row = board.seats[seat]
        row.seat = seat
        row.applied = row.pledge = row.ballot = row.last_ballot = NONE


@rule
def wipe(game: State) -> None:
    """Forget everything but the options, and how the last game ended."""
    old = scratch_state()
    copy_bytes(old, 0, game, 0, STATE_BYTES)
    clear_bytes(game, STATE_BYTES)
    copy_bytes(game.board.house, 0, old.board.house, 0, HOUSE_BYTES + OPTION_BYTES)
    copy_bytes(game.team_sizes, 0, old.team_sizes, 0, TEAM_BYTES)
    copy_bytes(game.ending, 0, old.ending, 0, ENDING_BYTES)
    game.drawn_seating = old.drawn_seating
    game.tally.max_days = old.tally.max_days
    game.draft.choice = game.draft.to = NONE
    blank_board(game.board)
    for seat in range(MAX_PLAYERS):
        game.secrets[seat].ballot = NONE


@rule
def set_up(game: State, seed: int) -> None:
    wipe(game)
    game.seed = seed
    board, table = game.board, game.board.table

    lots = game.deck  # free until the deck is made
    seat = largest = 0
    for team in range(table.teams):
        largest = max(largest, game.team_sizes[team])
        for _ in range(game.team_sizes[team]):
            lots[seat] = team
            seat += 1
    if game.drawn_seating:
        shuffle(lots, table.players, seed, Purpose.SEATING)
    for seat in range(table.players):
        row = board.seats[seat]
        row.team, row.team_size = lots[seat], game.team_sizes[lots[seat]]
        row.alive, row.room = 1, Room.HALL

    weapons = table.players // 2
    for team in range(table.teams):
        if game.team_sizes[team] < largest:
            holder = any_of(members(board, team), mix(mix(seed, Purpose.WEAPON), team))
            game.secrets[holder].weapons = 1
            board.seats[holder].cards = board.seats[holder].weapons_shown = 1
            weapons -= 1
            log(game, Log.DEAL, holder, 0, 0, 0)

    table.deck = weapons + 2 * table.players
    for place in range(table.deck):
        game.deck[place] = Card.WEAPON if place < weapons else Card.AMMO
    shuffle(game.deck, table.deck, seed, Purpose.DECK)
