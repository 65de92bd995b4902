"""The fixed norm inside a policy that has manners. It narrows the legal actions, in training too.

docs/champion.md states it. Policy files depend on it, so a change needs a new version of them.
"""

from typing import NamedTuple

import numpy as np

from zombi_env.arrays import Bytes, Flags, Ints
from zombi_env.compiled import (
    BOARD_BYTES,
    NONE,
    PASS,
    Action,
    Bond,
    Ledger,
    Part,
    Phase,
    Sight,
    Step,
    Vote,
    as_sight,
    bonded,
    candidates,
    copy_bytes,
    entry,
    has,
    lowest_bit,
    members,
    protected,
    rule,
    seat_actions,
    strays,
    truces_broken,
)

DEAL_GUILT = 4  # a broken deal with another team, in broken pledges
PLEDGES_PER_PARDON, MOST_PARDONS = 6, 4
OUTLAWED, CLEARLY_MORE = 3, 2  # the guilt that makes an outlaw, and its lead over any other team
AMENDS = 12  # deals to keep for each one broken, before a betrayed team deals again


@rule
def breaking(sight: Sight) -> int:
    """The ballots that break a pledge or a truce, and the pledges that would break a truce."""
    table = sight.table
    if table.draft.step != Step.FIRST or (table.phase != Phase.VOTE and table.phase != Phase.TALK):
        return 0
    seats, left = 0, candidates(sight)
    while left:
        choice = lowest_bit(left)
        left &= left - 1
        voting = table.phase == Phase.VOTE
        if (voting and strays(sight, table.me, choice)) or truces_broken(sight, table.me, choice):
            seats |= 1 << choice
    return seat_actions(sight, seats)


@rule
def sanctions(sight: Sight) -> tuple[int, int]:
    """Two bit sets of seats: those to make no deal with, and the one team to vote against."""
    ours = members(sight, sight.seats[sight.table.me].team)
    suspects = shunned = worst = most = second = 0
    for seat in range(sight.table.players):
        ledger = sight.seats[seat].ledger
        if ledger[Ledger.PLEDGES_BROKEN] or ledger[Ledger.OTHER_DEALS_BROKEN]:
            suspects |= 1 << seat
    suspects &= ~ours
    while suspects:
        left = team = members(sight, sight.seats[lowest_bit(suspects)].team)
        suspects &= ~team
        guilt = pledges_kept = owed = wronged = 0
        while left:
            seat = lowest_bit(left)
            left &= left - 1
            ledger = sight.seats[seat].ledger
            broken = ledger[Ledger.OTHER_DEALS_BROKEN]
            guilt += ledger[Ledger.PLEDGES_BROKEN] + DEAL_GUILT * broken
            pledges_kept += ledger[Ledger.PLEDGES_KEPT]
            owed += AMENDS * broken - ledger[Ledger.OTHER_DEALS_KEPT]
            wronged |= bonded(sight, seat, Bond.BROKE) if broken else 0
        guilt -= min(pledges_kept // PLEDGES_PER_PARDON, MOST_PARDONS)
        if wronged & ours and owed > 0:
            shunned |= team
        second = max(second, min(guilt, most))
        if guilt > most:
            worst, most = team, guilt
    outlaws = worst if most >= OUTLAWED and most >= second + CLEARLY_MORE else 0
    return shunned | outlaws, outlaws


@rule
def narrowed(legal: int, wanted: int) -> int:
    """The legal actions that are wanted, or all if a frontend's house rules leave none of them."""
    return legal & wanted or legal


@rule
def truthful(sight: Sight) -> int:
    """The actions allowed to a scout: whisper only the true card, and claim no used one."""
    table = sight.table
    if not table.forecast:
        return PASS
    if table.phase == Phase.WHISPER:
        return 1 << (Action.CARD_1 + table.forecast - 1)
    wanted = PASS
    for card in range(6):
        wanted |= (1 - table.used[card]) << (Action.CARD_1 + card)
    return wanted


@rule
def mannerly(sight: Sight) -> int:
    """The legal actions that the norm leaves."""
    table, legal = sight.table, sight.legal
    phase, step = table.phase, table.draft.step
    if phase == Phase.CLAIM or phase == Phase.WHISPER:
        return narrowed(legal, truthful(sight))
    if not Phase.TALK <= phase <= Phase.VOTE or step == Step.TERMS or step == Step.EXTRA:
        return legal
    if phase != Phase.VOTE and not table.knows[Part.TALK]:
        return narrowed(legal, PASS)  # it gives no word that its next view would not show it
    shunned, outlaws = sanctions(sight)
    if step == Step.OFFER_TO:
        return narrowed(legal, ~seat_actions(sight, shunned))
    running = candidates(sight)
    fair_game = running & ~protected(sight, table.me)
    choices = (fair_game & outlaws if table.vote == Vote.VICTIM else running & ~outlaws) or running
    if phase == Phase.ANSWER:
        known = table.offer_from != NONE and table.offer_choice != NONE
        welcome = known and has(choices, table.offer_choice) and not has(shunned, table.offer_from)
        return legal if welcome else narrowed(legal, PASS)
    return narrowed(narrowed(legal, ~breaking(sight)), PASS | seat_actions(sight, choices))


class Choices(NamedTuple):
    """What manners leave of some sights. The last three have a row for each that is `free`."""

    forced: Ints  # for every sight, the only action left, or NONE
    free: Ints  # the sights with more than one
    seen: Bytes  # as the game gave them, for a network to read
    narrow: Bytes  # with the masks of manners


@entry
def _apply_manners(sights: Bytes, exempt: Flags, out: Choices) -> int:
    count = 0
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        legal = sight.legal if exempt[index] else mannerly(sight)
        out.forced[index] = NONE if legal & (legal - 1) else lowest_bit(legal)
        if out.forced[index] == NONE:
            copy_bytes(out.seen[count], 0, sights[index], 0, BOARD_BYTES)
            copy_bytes(out.narrow[count], 0, sights[index], 0, BOARD_BYTES)
            as_sight(out.narrow[count]).legal, out.free[count] = legal, index
            count += 1
    return count


def with_manners(sights: Bytes, exempt: Flags) -> Choices:
    """Apply manners to the sights that are not exempt."""
    forced, free = np.empty((2, len(sights)), np.int64)
    seen, narrow = np.empty((2, *sights.shape), np.int8)
    count = _apply_manners(sights, exempt, Choices(forced, free, seen, narrow))
    return Choices(forced, free[:count], seen[:count], narrow[:count])
