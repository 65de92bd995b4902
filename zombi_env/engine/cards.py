"""Cards: the search, gifts, shots and card windows."""

from zombi_env.engine.board import (
    add_bond,
    ask,
    in_room,
    log,
    next_in_order,
    ordinary_zombies,
    seats_with,
    set_zombies,
    survivors_in,
)
from zombi_env.engine.codes import NONE, Bond, Card, Log, Phase, Room, Task
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import count_bits
from zombi_env.engine.state import Board, Column, State


@rule
def add_cards(game: State, seat: int, card: int, count: int) -> None:
    if card == Card.WEAPON:
        game.secrets[seat].weapons += count
    else:
        game.secrets[seat].ammo += count
    game.board.seats[seat].cards += count


@rule
def receive_gift(game: State, seat: int, to: int, card: int) -> None:
    add_cards(game, to, card, 1)
    add_bond(game.board, seat, to, Bond.GAVE)
    game.secrets[seat].gift_to[to] = game.secrets[to].gift_from[seat] = card


@rule
def hand_over(game: State, seat: int, to: int, card: int) -> None:
    add_cards(game, seat, card, -1)
    receive_gift(game, seat, to, card)
    log(game, Log.GIVE, seat, to, card, 0)


@rule
def spend(game: State, seat: int, ammo: int) -> None:
    """Spend a seat's ammo publicly, which reveals that it holds a weapon."""
    add_cards(game, seat, Card.AMMO, -ammo)
    row = game.board.seats[seat]
    row.ammo_spent += ammo
    row.ammo_shown = max(row.ammo_shown - ammo, 0)
    row.weapons_shown = max(row.weapons_shown, 1)


@rule
def start_search(game: State, seat: int) -> int:
    table = game.board.table
    table.searching = min(table.deck, 3)
    table.deck -= table.searching
    for place in range(table.searching):
        game.drawn[place] = game.deck[place]
    for place in range(table.deck + table.searching):
        game.deck[place] = game.deck[place + table.searching] if place < table.deck else 0
    log(game, Log.DRAW, seat, game.drawn[0], game.drawn[1], game.drawn[2])
    return ask(game.board, seat, Phase.KEEP)


@rule
def remove_drawn_card(game: State, card: int) -> None:
    place = 0
    while game.drawn[place] != card:
        place += 1
    for later in range(place, 3):
        game.drawn[later] = game.drawn[later + 1] if later < 2 else 0
    game.board.table.searching -= 1


@rule
def end_search(game: State, seat: int, to: int, card: int) -> int:
    """Put the remaining drawn cards under the deck, and log the search with its gift."""
    table = game.board.table
    for place in range(table.searching):
        game.deck[table.deck] = game.drawn[place]
        game.drawn[place] = 0
        table.deck += 1
    table.searching = 0
    log(game, Log.SEARCH, seat, to, card, 0)
    return Task.GATHER


@rule
def keep_card(game: State, seat: int, card: int) -> int:
    remove_drawn_card(game, card)
    add_cards(game, seat, card, 1)
    log(game, Log.KEEP, seat, card, 0, 0)
    if game.board.table.searching and count_bits(survivors_in(game.board, Room.BASEMENT)) > 1:
        return ask(game.board, seat, Phase.SHARE)
    return end_search(game, seat, NONE, 0)


@rule
def share_card(game: State, seat: int, to: int, card: int) -> int:
    remove_drawn_card(game, card)
    receive_gift(game, seat, to, card)
    return end_search(game, seat, to, card)


@rule
def next_holder(board: Board, after: int) -> int:
    """Ask the next card holder in the card window to move, or close the window."""
    table = board.table
    while table.lap <= 2:
        due = in_room(board, table.room) & ~seats_with(board, Column.cards, 0)
        if table.lap == 2:
            due &= seats_with(board, Column.again, 1)
        holder = next_in_order(board, due, after)
        if holder != NONE:
            return ask(board, holder, Phase.WINDOW)
        table.lap += 1
        after = NONE
    table.lap = 0
    for seat in range(table.players):
        board.seats[seat].again = 0
    return Task.WINDOW_OVER


@rule
def open_window(board: Board, room: int) -> int:
    board.table.room = room
    board.table.lap = 1
    return next_holder(board, NONE)


@rule
def give_in_window(game: State, seat: int, to: int, card: int) -> None:
    hand_over(game, seat, to, card)
    giver, receiver = game.board.seats[seat], game.board.seats[to]
    # Onlookers cannot tell which card it was.
    giver.weapons_shown = max(giver.weapons_shown - 1, 0)
    giver.ammo_shown = max(giver.ammo_shown - 1, 0)
    if game.board.table.lap == 1 and receiver.order < giver.order:
        receiver.again = 1


@rule
def shoot(game: State, seat: int) -> None:
    board = game.board
    room = board.seats[seat].room
    spend(game, seat, 1)
    if ordinary_zombies(board, room) == 0:
        last = NONE
        for other in range(board.table.players):
            row = board.seats[other]
            later = last == NONE or row.entered > board.seats[last].entered
            if row.room == room and not row.alive and later:
                last = other
        board.seats[last].room, board.seats[last].entered = Room.OUTSIDE, 0
    set_zombies(game, room, game.tally.zombies[room] - 1)
    log(game, Log.SHOOT, seat, room, 0, 0)
