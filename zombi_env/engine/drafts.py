"""Work on a sight without its game: drafting a move, listing moves, and conversions."""

from zombi_env.arrays import Bytes, Ints
from zombi_env.engine.actions import extend, legal_actions
from zombi_env.engine.board import electorate, has
from zombi_env.engine.codes import NONE, Action, Step
from zombi_env.engine.jit.decorators import entry, rule
from zombi_env.engine.jit.primitives import lowest_bit
from zombi_env.engine.observe import read_observation, write_board, write_mask
from zombi_env.engine.secrecy.handicaps import unbarred
from zombi_env.engine.state import Sight, as_sight


@entry
def read_sights(observations: Bytes, masks: Bytes, sights: Bytes) -> None:
    for index in range(len(observations)):
        read_observation(observations[index], masks[index], as_sight(sights[index]))


@entry
def write_sights(sights: Bytes, observations: Bytes, masks: Bytes) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        write_board(sight, sight.table.me, observations[index])
        write_mask(sight.legal, masks[index])


@entry
def complete(row: Bytes) -> None:
    """Fill in a sight's derived fields: the voters and the legal actions."""
    sight = as_sight(row)
    entitled = electorate(sight) if sight.table.vote else 0
    for seat in range(sight.table.players):
        sight.seats[seat].voter = (entitled >> seat) & 1
    sight.legal = legal_actions(sight)


@entry
def begin_move(row: Bytes, action: int) -> None:
    sight = as_sight(row)
    extend(sight, sight.table.draft, action)


@rule
def follow(sight: Sight, action: int, handicap: int) -> int:
    """Draft an action, and give the actions that may follow it (none if the move is whole)."""
    if not extend(sight, sight.table.draft, action):
        return 0
    return unbarred(sight, legal_actions(sight), handicap)


@entry
def list_moves(row: Bytes, handicap: int, moves: Ints) -> int:
    """Write each legal move to `moves`, a byte per action (plus 1), and return their count."""
    sight = as_sight(row)
    draft = sight.table.draft
    found, firsts = 0, unbarred(sight, sight.legal, handicap)
    for first in range(Action.SEAT + 3 * sight.table.players):
        if not has(firsts, first):
            continue
        seconds = follow(sight, first, handicap)
        if not seconds:
            moves[found] = first + 1
            found += 1
        step, choice, to = draft.step, draft.choice, draft.to
        while seconds:
            second = lowest_bit(seconds)
            seconds &= seconds - 1
            thirds = follow(sight, second, handicap)
            if not thirds:
                moves[found] = (first + 1) | ((second + 1) << 8)
                found += 1
            while thirds:
                moves[found] = (first + 1) | ((second + 1) << 8) | ((lowest_bit(thirds) + 1) << 16)
                thirds &= thirds - 1
                found += 1
            draft.step, draft.choice, draft.to = step, choice, to
        draft.step, draft.choice, draft.to = Step.FIRST, NONE, NONE
    return found
