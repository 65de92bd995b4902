"""What keeps talk meaningful. These costs and this noise are the trainer's, never the game's."""

from zombi_env.agents.neural.features import as_table_features
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import (
    ATTIC_CARDS,
    NONE,
    PASS,
    Action,
    Phase,
    Sight,
    Step,
    as_sight,
    candidates,
    count_bits,
    entry,
    has,
    lowest_bit,
    rule,
    seat_actions,
    strays,
    truces_broken,
)

DEFECTOR = (
    256  # a handicap bit that only the trainer reads: this team pays no cost and has no noise
)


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
def lying(sight: Sight) -> int:
    table = sight.table
    if table.phase != Phase.CLAIM and table.phase != Phase.WHISPER:
        return 0
    return ATTIC_CARDS & ~(1 << (Action.CARD_1 + table.forecast - 1))


@rule
def withholding(sight: Sight) -> int:
    """A pass by a seat that has not pledged, or by the scout."""
    table = sight.table
    unpledged = table.draft.step == Step.FIRST and sight.seats[table.me].pledge == NONE
    return PASS if table.phase == Phase.CLAIM or (table.phase == Phase.TALK and unpledged) else 0


@rule
def dissenting(sight: Sight) -> int:
    """With one place at stake and teammates' pledges heard, all that does not join one of them."""
    table, backed = sight.table, 0
    free = table.draft.step == Step.FIRST and sight.seats[table.me].pledge == NONE
    if not free or table.places != 1 or (table.phase != Phase.VOTE and table.phase != Phase.TALK):
        return 0
    for seat in range(table.players):
        if sight.seats[seat].teammate and sight.seats[seat].pledge != NONE:
            backed |= 1 << sight.seats[seat].pledge
    return sight.legal & ~seat_actions(sight, backed) if backed else 0


@entry
def add_pledge_noise(sights: Bytes, share: float, tables: Bytes, probabilities: Floats) -> None:
    """Make a share of pledges at random. Without surprises a teammate has no need to listen."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        pledges = sight.legal & ~PASS
        pledging = sight.table.phase == Phase.TALK and sight.table.draft.step == Step.FIRST
        if pledging and pledges and not as_table_features(tables[index]).defector:
            for action in range(probabilities.shape[1]):
                uniform = 1 / count_bits(pledges) if has(pledges, action) else 0.0
                probabilities[index, action] += share * (uniform - probabilities[index, action])


@entry
def mark_defectors(sights: Bytes, asked: Ints, handicaps: Ints, tables: Bytes) -> None:
    """One network plays both parts, so the cheat is always as skilled as those it cheats."""
    for index in range(len(sights)):
        handicap = handicaps[asked[index], as_sight(sights[index]).table.me]
        as_table_features(tables[index]).defector = handicap & DEFECTOR != 0
