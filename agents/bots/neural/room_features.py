"""The features for choosing a room: each room's risk, the scout's record, and where seats go."""

from zombi_env.agents.bots.neural.features import CAP, TableFeatures, as_seat_features, mark, row_of
from zombi_env.arrays import Bytes
from zombi_env.compiled import (
    NONE,
    Ledger,
    Phase,
    Room,
    Sight,
    Vote,
    applicants,
    card_room,
    count_bits,
    inlined,
    rule,
    survivors,
)

SHELTERED = 4  # the places in the attic and the basement


@inlined
def told_card(sight: Sight) -> int:
    return sight.table.forecast or sight.table.whisper or sight.table.claim


@rule
def add_risk(sight: Sight, room: int, crowd: int, rest: int, at: int, out: TableFeatures) -> None:
    """Write the risk to `crowd` survivors in a room, when the fullest other room has `rest`."""
    spare = crowd - sight.table.zombies[room] - (crowd > rest)
    for card in range(1, 7 if crowd > 0 else 0):
        fatal = (card if card_room(card) == room else 0) > spare
        out.risk[at] += fatal and not sight.table.used[card - 1]
        out.told_risk[at] |= fatal and card == told_card(sight)


@inlined
def describe_risks(sight: Sight, out: TableFeatures) -> None:
    """Risks for the attic, each crowd in the basement and the hall, and the queues that I see."""
    alive = survivors(sight)
    count = count_bits(alive)
    add_risk(sight, Room.ATTIC, 1, count - 1, 0, out)
    for crowd in range(1, 4):
        add_risk(sight, Room.BASEMENT, crowd, max(count - crowd - 1, 1), crowd, out)
    for away in range(SHELTERED + 1):
        add_risk(sight, Room.HALL, count - away, max(away - 1, 1), 4 + away, out)

    attic = min(count_bits(alive & applicants(sight, Room.ATTIC)), 1)
    basement = min(count_bits(alive & applicants(sight, Room.BASEMENT)), 3)
    hall, joined = count - attic - basement, min(basement + 1, 3)
    add_risk(sight, Room.HALL, hall, max(attic, basement), 9, out)
    add_risk(sight, Room.BASEMENT, joined, count - attic - joined, 10, out)
    add_risk(sight, Room.BASEMENT, basement, hall, 11, out)
    mark(out.survivors, count - 1)


@inlined
def describe_likes(sight: Sight, out: TableFeatures, rows: Bytes) -> None:
    """Where the survivors whose applications I have not seen have tended to go."""
    for seat in range(sight.table.players):
        row, habits = sight.seats[seat], sight.habits[seat]
        its = as_seat_features(rows[row_of(sight, seat)])
        if not row.alive or row.applied != NONE:
            continue
        days = habits.applied[0] + habits.applied[1] + habits.applied[2]
        out.days_seen = max(out.days_seen, min(days, CAP))
        mark(its.last_applied, habits.last_applied - 1)
        its.unplaced = seat != sight.table.me
        expected = out.expected_ours if row.teammate else out.expected_theirs
        for room in range(3):
            its.likes[room] = 8 * habits.applied[room] // (days + 1)  # one day says little
            expected[room] += its.unplaced * (its.likes[room] + 1) // 2


@inlined
def describe_choice_of_room(sight: Sight, out: TableFeatures, rows: Bytes) -> None:
    table = sight.table
    at_door = table.vote == Vote.ATTIC or table.vote == Vote.BASEMENT
    if table.phase != Phase.APPLY and table.phase != Phase.CLAIM and not at_door:
        return
    describe_risks(sight, out)
    if not at_door:
        describe_likes(sight, out, rows)
    if told_card(sight):
        mark(out.told_room, card_room(told_card(sight)))
        out.whispered = table.whisper > 0
    if table.claim and table.scout != NONE:
        ledger = sight.seats[table.scout].ledger
        its = as_seat_features(rows[row_of(sight, table.scout)])
        out.scout_true = its.true_claims = min(ledger[Ledger.CLAIMS_TRUE], 6)
        out.scout_false = its.false_claims = min(3 * ledger[Ledger.CLAIMS_FALSE], CAP)
