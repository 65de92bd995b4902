"""Small questions about a board, shared by the rules and the bots. Sets of seats are bits."""

from zombi_env.engine.chance import below
from zombi_env.engine.codes import MOST, NOBODY, NONE, Bond, Phase, Room, Task, Vote
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import count_bits, lowest_bit, matching, nth_bit
from zombi_env.engine.state import SEAT_BYTES, Board, Column, State


@rule
def has(bits: int, member: int) -> bool:
    """Return whether the bit set contains `member`."""
    return (bits >> member) & 1 == 1


@rule
def any_of(bits: int, key: int) -> int:
    """Pick a uniformly random member of a non-empty bit set, using the random `key`."""
    return nth_bit(bits, below(key, count_bits(bits)))


@rule
def seats_with(board: Board, column: int, value: int) -> int:
    """Return the bit set of the seats whose feature `column` equals `value`."""
    return matching(board.seats, column, SEAT_BYTES, board.table.players, value)


@rule
def survivors(board: Board) -> int:
    return seats_with(board, Column.alive, 1)


@rule
def player_zombies(board: Board) -> int:
    return seats_with(board, Column.alive, 0)


@rule
def in_room(board: Board, room: int) -> int:
    """Return the seats in a room, both survivors and player-zombies."""
    return seats_with(board, Column.room, room)


@rule
def survivors_in(board: Board, room: int) -> int:
    return survivors(board) & in_room(board, room)


@rule
def applicants(board: Board, room: int) -> int:
    return seats_with(board, Column.applied, room)


@rule
def members(board: Board, team: int) -> int:
    return seats_with(board, Column.team, team)


@rule
def candidates(board: Board) -> int:
    return seats_with(board, Column.candidate, 1)


@rule
def voters(board: Board) -> int:
    return seats_with(board, Column.voter, 1)


@rule
def electorate(board: Board) -> int:
    """Return who votes: those in the room in round 1, and the whole house in a re-vote."""
    table = board.table
    entitled = player_zombies(board) if table.phase == Phase.BLOCK else survivors(board)
    entitled &= seats_with(board, Column.blocked, 0)
    return entitled & in_room(board, table.room) if table.round == 1 else entitled


@rule
def blockable(board: Board) -> int:
    """The candidates in a block vote, NOBODY among them."""
    among = survivors_in(board, board.table.room) | (1 << NOBODY)
    if board.table.round == 1 or not board.house.tied_revote:
        return among
    most = tied = 0
    while among:
        choice = lowest_bit(among)
        among &= among - 1
        votes = count_bits(seats_with(board, Column.last_ballot, choice))
        if votes >= most:
            tied = (tied if votes == most else 0) | (1 << choice)
            most = votes
    return tied


@rule
def bonded(board: Board, seat: int, bond: int) -> int:
    """The seats that `seat` has this bond with."""
    bits = 0
    players = board.table.players
    for other in range(players):
        bits |= (board.bonds[seat * players + other] & bond != 0) << other
    return bits


@rule
def add_bond(board: Board, seat: int, other: int, bond: int) -> None:
    board.bonds[seat * board.table.players + other] |= bond


@rule
def end_bonds(board: Board, bond: int) -> None:
    for pair in range(board.table.players * board.table.players):
        board.bonds[pair] &= ~bond


@rule
def protected(board: Board, seat: int) -> int:
    """The candidates whom this seat's truces forbid on the ballot at hand."""
    if board.table.vote != Vote.VICTIM:
        return 0
    partners = bonded(board, seat, Bond.TRUCE)
    spared = 0
    while partners:
        spared |= members(board, board.seats[lowest_bit(partners)].team)
        partners &= partners - 1
    opposing = candidates(board) & ~members(board, board.seats[seat].team)
    return opposing & spared if opposing & ~spared else 0


@rule
def ordinary_zombies(board: Board, room: int) -> int:
    return board.table.zombies[room] - count_bits(in_room(board, room) & ~survivors(board))


@rule
def card_room(card: int) -> int:
    """Where an attic card sends its zombies."""
    return Room.ATTIC if card == 1 else Room.BASEMENT if card <= 3 else Room.HALL


@rule
def score(board: Board, team: int) -> float:
    """What the team scores if the game ends now."""
    most = own = leading = 0
    for seat in range(board.table.players):
        most = max(most, board.seats[seat].team_size)
        if board.seats[seat].team == team:
            own = board.seats[seat].team_size
    for seat in range(board.table.players):
        if board.seats[seat].team_size == most:
            leading |= 1 << board.seats[seat].team
    if most == 0 or (board.table.majority and 2 * most <= count_bits(survivors(board))):
        return 1 / board.table.teams
    return 1 / count_bits(leading) if own == most else 0.0


@rule
def next_in_order(board: Board, among: int, after: int) -> int:
    """The first of `among` later in today's order than `after` (NONE: from the start)."""
    players, first = board.table.players, board.table.first
    passed = 0 if after == NONE else board.seats[after].order + 1
    everyone = (1 << players) - 1
    among &= everyone
    later = (((among | (among << players)) >> first) & everyone) >> passed
    if not later:
        return NONE
    seat = first + passed + lowest_bit(later)
    return seat - players if seat >= players else seat


@rule
def ask(board: Board, seat: int, phase: int) -> int:
    """Give `seat` the turn with the question `phase`. The game then waits for its move."""
    board.table.turn = seat
    board.table.phase = phase
    return Task.WAIT


@rule
def set_zombies(game: State, room: int, count: int) -> None:
    game.tally.zombies[room] = count
    game.board.table.zombies[room] = min(count, MOST)


@rule
def log(game: State, kind: int, seat: int, a: int, b: int, c: int) -> None:
    """Append an event to the game's log. `Log` says what `a`, `b` and `c` mean for each kind."""
    event = game.log[game.logged]
    event.type, event.seat, event.a, event.b, event.c = kind, seat, a, b, c
    game.logged += 1
