"""What a seat can be denied, beyond the rules' secrets. Sights and views both pass through here."""

from zombi_env.arrays import Bytes
from zombi_env.engine.actions import PASS
from zombi_env.engine.board import electorate, end_bonds, has
from zombi_env.engine.codes import NONE, Bond, Ledger, Part, Phase, Step, Talk, Vote
from zombi_env.engine.jit.decorators import Code, entry, rule
from zombi_env.engine.jit.primitives import clear_bytes
from zombi_env.engine.state import HABIT_BYTES, HOUSE_BYTES, Sight, as_sight

COLUMNS = len(Ledger)
UNTOLD = 128  # a further bit: a view's optional fields that belong to no Part are blank
NO_PLEDGES = 512  # another: no pledges, and so no deals, but the scout may still make its claim


class Handicap(Code):
    """What a seat is denied in a match. Members combine with `|`.

    `DEAF` hides the talk, `FORGETFUL` the habits, and `BARE` all the optional parts of a view.
    `MUTE` bars all talk, and `NO_DEALS` bars offers and acceptances.
    """

    DEAF = 1 << Part.TALK
    BARE = 31  # one bit for each Part
    MUTE = 32
    NO_DEALS = 64
    FORGETFUL = 2048


WITHOUT_HABITS = Handicap.FORGETFUL | 1 << Part.HISTORY  # either bit hides them


@rule
def forget_ledger(sight: Sight) -> None:
    sight.table.knows[Part.LEDGER] = 0
    end_bonds(sight, Bond.BROKE)
    for seat in range(sight.table.players):
        clear_bytes(sight.seats[seat].ledger, COLUMNS)


@rule
def forget(sight: Sight, parts: int) -> None:
    """Blank the features of a sight that belong to these optional parts (a bit set of Part)."""
    table = sight.table
    for part in range(5):
        if has(parts, part):
            table.knows[part] = 0
    if has(parts, Part.TALK):
        table.claim = table.whisper = 0
        end_bonds(sight, Bond.DEAL | Bond.TRUCE)
    if has(parts, Part.LEDGER):
        forget_ledger(sight)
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
def drop_loose_fields(sight: Sight) -> None:
    """Hide the optional fields that belong to no Part, and assume the default rules."""
    table = sight.table
    clear_bytes(sight.house, HOUSE_BYTES)
    table.sealed, table.talk, table.talk_rounds = 1, Talk.PUBLIC, 1
    table.binding = table.majority = table.drawn_down = 0
    if table.phase != Phase.CLAIM and table.phase != Phase.WHISPER:
        table.scout = NONE
    table.forecast, table.round = 0, min(table.round, 1)
    if table.vote == Vote.BASEMENT:
        table.places = 3
    at_door = table.vote == Vote.ATTIC or table.vote == Vote.BASEMENT
    for seat in range(table.players):
        row = sight.seats[seat]
        row.ballot = NONE
        row.admitted = row.blocked = row.extra = row.votes = 0
        if not (at_door and row.candidate):
            row.applied = NONE
    entitled = electorate(sight) if table.vote else 0
    for seat in range(table.players):
        sight.seats[seat].voter = (entitled >> seat) & 1


@rule
def unbarred(sight: Sight, legal: int, handicap: int) -> int:
    """Return the bit set `legal` without the actions that the handicap forbids."""
    phase = sight.table.phase
    dealing = phase == Phase.ANSWER or sight.table.draft.step == Step.OFFER_TO
    barred_by = 0
    if dealing:
        barred_by = Handicap.MUTE | NO_PLEDGES | Handicap.NO_DEALS
    elif phase == Phase.TALK:
        barred_by = Handicap.MUTE | NO_PLEDGES
    elif phase == Phase.CLAIM or phase == Phase.WHISPER:
        barred_by = Handicap.MUTE
    return PASS if handicap & barred_by and legal & PASS else legal


@rule
def hinder(sight: Sight, handicap: int) -> None:
    """Apply a handicap. Every legal action that it leaves is legal in the game."""
    sight.legal = unbarred(sight, sight.legal, handicap)
    if handicap & Handicap.BARE:
        forget(sight, handicap)
    if handicap & WITHOUT_HABITS:
        clear_bytes(sight.habits, sight.table.players * HABIT_BYTES)
    if handicap & UNTOLD:
        drop_loose_fields(sight)


@entry
def hinder_sight(row: Bytes, handicap: int) -> None:
    hinder(as_sight(row), handicap)
