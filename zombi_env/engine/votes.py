"""Votes: the block, ballots, the count, the re-vote and the lot."""

from zombi_env.engine.board import (
    any_of,
    ask,
    blockable,
    candidates,
    electorate,
    end_bonds,
    has,
    in_room,
    log,
    next_in_order,
    player_zombies,
    seats_with,
    voters,
)
from zombi_env.engine.cards import spend
from zombi_env.engine.chance import Purpose, mix
from zombi_env.engine.codes import NOBODY, NONE, Bond, Log, Phase, Talk, Task, Vote
from zombi_env.engine.habits import note_ballot
from zombi_env.engine.jit.decorators import rule
from zombi_env.engine.jit.primitives import count_bits, lowest_bit
from zombi_env.engine.state import Board, Column, State
from zombi_env.engine.talk import judge_promises


@rule
def nominate(board: Board, kind: int, room: int, among: int, places: int) -> int:
    """Set up a vote of this `kind` in `room`, for `places` places among the seats `among`."""
    board.table.vote, board.table.room, board.table.places = kind, room, places
    for seat in range(board.table.players):
        board.seats[seat].candidate = (among >> seat) & 1
    return Task.CALL_VOTE


@rule
def settle(game: State, chosen: int) -> None:
    """Give places in the survivors' vote to those chosen."""
    table = game.board.table
    while chosen:
        game.winner = lowest_bit(chosen)
        chosen &= chosen - 1
        row = game.board.seats[game.winner]
        row.candidate = 0
        table.places -= 1
        if table.vote == Vote.ATTIC or table.vote == Vote.BASEMENT:
            row.admitted = 1


@rule
def call_vote(game: State) -> int:
    """Start the vote, or admit all the candidates if there are enough places for them."""
    board, table = game.board, game.board.table
    if count_bits(candidates(board)) <= table.places:
        settle(game, candidates(board))
        return Task.VOTE_OVER
    table.round = 1
    haunted = in_room(board, table.room) & player_zombies(board)
    table.phase = Phase.BLOCK if haunted else Phase.VOTE
    return Task.ROUND


@rule
def start_round(board: Board) -> int:
    table = board.table
    entitled = electorate(board)
    for seat in range(table.players):
        board.seats[seat].voter = (entitled >> seat) & 1
    first = next_in_order(board, entitled, NONE)
    if table.phase == Phase.BLOCK:
        return ask(board, first, Phase.BLOCK)
    table.lap = 0 if table.talk == Talk.NONE else 1
    return ask(board, first, Phase.TALK if table.lap else Phase.VOTE)


@rule
def reveal_ballot(game: State, seat: int) -> None:
    row, secrets = game.board.seats[seat], game.secrets[seat]
    row.ballot, row.extra = secrets.ballot, secrets.extra
    if row.extra:
        spend(game, seat, row.extra)
    if row.ballot != NOBODY:
        game.board.seats[row.ballot].votes += 1 + row.extra


@rule
def cast_ballot(game: State, seat: int, choice: int, extra: int) -> int:
    board = game.board
    game.secrets[seat].ballot, game.secrets[seat].extra = choice, extra
    board.seats[seat].voted = 1
    if not board.table.sealed:
        reveal_ballot(game, seat)
    waiting = voters(board) & seats_with(board, Column.voted, 0)
    if not waiting:
        return Task.COUNT
    return ask(board, next_in_order(board, waiting, NONE), board.table.phase)


@rule
def votes_for(board: Board, choice: int) -> int:
    if choice != NOBODY:
        return board.seats[choice].votes
    return count_bits(seats_with(board, Column.ballot, NOBODY))


@rule
def most_voted(board: Board, among: int) -> int:
    most, tied = -1, 0
    while among:
        choice = lowest_bit(among)
        among &= among - 1
        votes = votes_for(board, choice)
        if votes >= most:
            tied = (tied if votes == most else 0) | (1 << choice)
            most = votes
    return tied


@rule
def choose(game: State, kind: int, among: int, places: int) -> int:
    """Return this round's winners: all above a tie for the last place, plus any drawn by lot."""
    table = game.board.table
    log(game, Log.CANDIDATES, 0, places, 0, among)
    chosen = 0
    tied = most_voted(game.board, among)
    while count_bits(chosen | tied) <= places:
        chosen |= tied
        tied = most_voted(game.board, among & ~chosen)
    if table.round == 2 and count_bits(chosen) < places:
        log(game, Log.LOT, 0, 0, 0, tied)
        key = mix(mix(mix(game.seed, Purpose.LOT), game.tally.day), table.vote)
        key = mix(mix(key, table.room), kind)
        while count_bits(chosen) < places:
            key = mix(key, 0)
            chosen |= 1 << any_of(tied & ~chosen, key)
    log(game, Log.VOTE, kind, table.room, table.round, chosen)
    return chosen


@rule
def clear_round(game: State, held: int) -> None:
    """Put the ballots away. If a vote of kind `held` was held, they become the last ballots."""
    board = game.board
    board.table.last_vote = held or board.table.last_vote
    for seat in range(board.table.players):
        row = board.seats[seat]
        if held:
            row.last_ballot, row.last_extra, row.last_votes = row.ballot, row.extra, row.votes
        row.pledge = row.ballot = game.secrets[seat].ballot = NONE
        row.voter = row.voted = row.committed = row.pledges = row.votes = 0
        row.extra = game.secrets[seat].extra = 0
    end_bonds(board, Bond.DEAL)


@rule
def apply_block(game: State, choice: int) -> int:
    table = game.board.table
    if choice != NOBODY:
        game.board.seats[choice].blocked = 1
    log(game, Log.BLOCK, choice, table.room, 0, 0)
    table.round, table.phase = 1, Phase.VOTE
    return Task.ROUND


@rule
def count(game: State) -> int:
    """Reveal and count a round's ballots, then apply the result or start a re-vote."""
    board, table = game.board, game.board.table
    blocking = table.phase == Phase.BLOCK
    kind = Vote.BLOCK if blocking else table.vote
    entitled = voters(board)
    if blocking and count_bits(entitled) == 1:  # a lone player-zombie needs no vote
        choice = game.secrets[lowest_bit(entitled)].ballot
        clear_round(game, 0)
        return apply_block(game, choice)

    seat = next_in_order(board, entitled, NONE)
    while seat != NONE:
        if table.sealed:
            reveal_ballot(game, seat)
        row = board.seats[seat]
        log(game, Log.BALLOT, seat, row.ballot, 1 + row.extra, kind)
        if not blocking:
            judge_promises(game, seat, row.ballot)
            note_ballot(board, seat, row.ballot)
        seat = next_in_order(board, entitled, seat)

    among = blockable(board) if blocking else candidates(board)
    chosen = choose(game, kind, among, 1 if blocking else table.places)
    tied = most_voted(board, among & ~chosen)
    clear_round(game, kind)
    if blocking and chosen:
        return apply_block(game, NOBODY if has(chosen, NOBODY) else lowest_bit(chosen))
    settle(game, chosen)
    if board.house.tied_revote and not blocking:
        nominate(board, table.vote, table.room, tied, table.places)
    table.round = 2
    return Task.ROUND if table.places else Task.VOTE_OVER


@rule
def close_vote(board: Board) -> None:
    board.table.vote = board.table.round = board.table.places = 0
    for seat in range(board.table.players):
        board.seats[seat].candidate = board.seats[seat].blocked = 0
