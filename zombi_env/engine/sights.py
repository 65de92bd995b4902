"""Work on a sight without its game: drafting a move, listing moves, hiding optional parts."""

from zombi_env.engine.actions import PASS, extend, legal_actions
from zombi_env.engine.board import end_bonds, has
from zombi_env.engine.codes import NONE, Action, Bond, Ledger, Part, Phase, Step
from zombi_env.engine.jit import Code, entry, rule
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.observe import read_observation, write_board, write_mask
from zombi_env.engine.primitives import clear_bytes, lowest_bit
from zombi_env.engine.state import Sight, as_sight
from zombi_env.engine.votes import electorate

MAX_MOVES = 1024  # 16 candidates x 15 listeners x 4 terms, the pledges and a pass
COLUMNS = len(Ledger)


class Handicap(Code):
    """Bits of what a seat is denied. The first five hide a Part of its view."""

    DEAF = 1 << Part.TALK
    BARE = 31  # all five
    MUTE = 32
    NO_DEALS = 64


@rule
def forget(sight: Sight, parts: int) -> None:
    """Leave the sight as a view without these optional parts would give it."""
    table = sight.table
    for part in range(5):
        if has(parts, part):
            table.knows[part] = 0
    if has(parts, Part.TALK):
        table.claim = table.whisper = 0
        end_bonds(sight, Bond.DEAL | Bond.TRUCE)
    if has(parts, Part.LEDGER):
        end_bonds(sight, Bond.BROKE)
    if has(parts, Part.HISTORY):
        table.day = table.days_left = table.horde = table.last_vote = 0
        clear_bytes(table.used, 6)
        end_bonds(sight, Bond.GAVE)
    if has(parts, Part.CARDS):
        table.deck = 0
    if has(parts, Part.ORDER):
        table.first = table.lap = 0
    for seat in range(table.players):
        row = sight.seats[seat]
        if has(parts, Part.TALK):
            row.pledge, row.committed, row.pledges = NONE, 0, 0
        if has(parts, Part.LEDGER):
            clear_bytes(row.ledger, COLUMNS)
        if has(parts, Part.HISTORY):
            row.last_ballot = NONE
            row.last_extra = row.last_votes = row.ammo_spent = row.entered = 0
            row.gift_to = row.gift_from = 0
        if has(parts, Part.CARDS):
            row.weapons_shown = row.ammo_shown = 0
            row.cards = row.cards if seat == table.me else 0
        if has(parts, Part.ORDER):
            row.order = row.again = row.voted = 0


@rule
def hinder(sight: Sight, handicap: int) -> None:
    """Apply a handicap. Every legal action that it leaves is legal in the game."""
    phase = sight.table.phase
    dealing = phase == Phase.ANSWER or sight.table.draft.step == Step.OFFER_TO
    speaking = phase == Phase.TALK or phase == Phase.CLAIM or phase == Phase.WHISPER
    muted = handicap & Handicap.MUTE and (dealing or speaking)
    if sight.legal & PASS and (muted or (handicap & Handicap.NO_DEALS and dealing)):
        sight.legal = PASS
    if handicap & Handicap.BARE:
        forget(sight, handicap)


@entry
def read_sights(observations: Bytes, masks: Bytes, handicaps: Ints, sights: Bytes) -> None:
    for index in range(len(observations)):
        sight = as_sight(sights[index])
        read_observation(observations[index], masks[index], sight)
        hinder(sight, int(handicaps[index]))


@entry
def write_sights(sights: Bytes, observations: Bytes, masks: Bytes) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        write_board(sight, sight.table.me, observations[index])
        write_mask(sight.legal, masks[index])


@entry
def complete(row: Bytes) -> None:
    """Fill in what follows from the rest: the voters and the legal actions."""
    sight = as_sight(row)
    entitled = electorate(sight) if sight.table.vote else 0
    for seat in range(sight.table.players):
        sight.seats[seat].voter = (entitled >> seat) & 1
    sight.legal = legal_actions(sight)


@rule
def follow(sight: Sight, action: int) -> int:
    """Draft an action, and give the actions that may follow it (none if the move is whole)."""
    return legal_actions(sight) if extend(sight, sight.table.draft, action) else 0


@entry
def list_moves(row: Bytes, moves: Ints) -> int:
    """Write each legal move as its actions, plus one each, a byte apiece. Gives their number."""
    sight = as_sight(row)
    draft = sight.table.draft
    found = 0
    for first in range(Action.SEAT + 3 * sight.table.players):
        if not has(sight.legal, first):
            continue
        seconds = follow(sight, first)
        if not seconds:
            moves[found] = first + 1
            found += 1
        step, choice, to = draft.step, draft.choice, draft.to
        while seconds:
            second = lowest_bit(seconds)
            seconds &= seconds - 1
            thirds = follow(sight, second)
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
