"""The evening and the night: horde, haunt, the meal and the end."""

from zombi_env.engine.board import (
    ask,
    card_room,
    in_room,
    log,
    next_in_order,
    player_zombies,
    set_zombies,
    survivors_in,
)
from zombi_env.engine.cards import open_window
from zombi_env.engine.codes import NONE, Ledger, Log, Phase, Room, Task, Vote
from zombi_env.engine.day import draw_attic_card
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import count_bits, lowest_bit
from zombi_env.engine.state import Board, State
from zombi_env.engine.talk import add_to_ledger
from zombi_env.engine.votes import nominate


@rule
def most_crowded(board: Board) -> int:
    """The room with strictly the most survivors, or NONE."""
    most, crowded = 0, NONE
    for room in range(3):
        crowd = count_bits(survivors_in(board, room))
        if crowd >= most:
            crowded = room if crowd > most else NONE
            most = crowd
    return crowded


@rule
def evict_player_zombies(board: Board, room: int) -> None:
    inside = player_zombies(board) & in_room(board, room)
    while inside:
        row = board.seats[lowest_bit(inside)]
        inside &= inside - 1
        row.room, row.entered = Room.OUTSIDE, 0


@rule
def ask_next_haunter(board: Board, after: int) -> int:
    seat = next_in_order(board, player_zombies(board), after)
    return Task.NEXT_ROOM if seat == NONE else ask(board, seat, Phase.HAUNT)


@rule
def horde(game: State) -> int:
    """Reveal the attic card, score the scout's claim, add the zombies, and start the haunt."""
    board, table = game.board, game.board.table
    card = game.forecast or draw_attic_card(game)
    table.horde, table.room, game.forecast = card, NONE, 0
    if table.claim:
        add_to_ledger(
            game, table.scout, Ledger.CLAIMS_TRUE if table.claim == card else Ledger.CLAIMS_FALSE
        )
    if table.drawn_down:
        table.used[card - 1] = 1
        used = 0
        for place in range(6):
            used += table.used[place]
        for place in range(6 if used == 6 else 0):
            table.used[place] = 0
    crowded = most_crowded(board)
    for room in range(3):
        arrivals = (card if room == card_room(card) else 0) + (1 if room == crowded else 0)
        set_zombies(game, room, game.tally.zombies[room] + arrivals)
        log(game, Log.ZOMBIES, 0, room, 0, game.tally.zombies[room])
        evict_player_zombies(board, room)
    log(game, Log.HORDE, 0, card, crowded, 0)
    return ask_next_haunter(board, NONE)


@rule
def haunt(game: State, seat: int, room: int) -> int:
    """Put a player-zombie in the room that it chose, and ask the next one."""
    board = game.board
    if room != Room.OUTSIDE:
        last = 0
        for other in range(board.table.players):
            last = max(last, board.seats[other].entered)
        board.seats[seat].room, board.seats[seat].entered = room, last + 1
    log(game, Log.HAUNT, seat, room, 0, 0)
    return ask_next_haunter(board, seat)


@rule
def next_room(game: State) -> int:
    """Move the night on to the next room (attic, basement, hall), then to dawn or the end."""
    board, table = game.board, game.board.table
    if table.room == Room.HALL:
        table.night, table.room = 0, NONE
        if survivors_in(board, Room.HALL) and game.tally.day < game.tally.max_days:
            return Task.DAWN
        log(game, Log.END, 0, 0, 0, 0)
        return ask(board, NONE, Phase.OVER)
    table.night = 1
    room = Room.ATTIC
    if table.room != NONE:
        room = Room.BASEMENT if table.room == Room.ATTIC else Room.HALL
    table.room = room
    if table.zombies[room] and survivors_in(board, room):
        return open_window(board, room)
    return Task.NEXT_ROOM


@rule
def attack(board: Board) -> int:
    """Start a victim vote if zombies outnumber the survivors in the current room."""
    room = board.table.room
    trapped = survivors_in(board, room)
    if board.table.zombies[room] > count_bits(trapped):
        return nominate(board, Vote.VICTIM, room, trapped, 1)
    return Task.NEXT_ROOM


@rule
def eat_victim(game: State, seat: int) -> int:
    board = game.board
    victim, room = board.seats[seat], board.table.room
    victim.alive = victim.cards = victim.weapons_shown = victim.ammo_shown = 0
    game.secrets[seat].weapons = game.secrets[seat].ammo = 0
    for other in range(board.table.players):
        if board.seats[other].team == victim.team:
            board.seats[other].team_size -= 1
    evict_player_zombies(board, room)
    set_zombies(game, room, 0)
    log(game, Log.EATEN, seat, room, 0, 0)
    return Task.NEXT_ROOM
