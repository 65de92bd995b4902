"""The features for a vote: how the count stands, and whom each voter has tended to choose."""

from zombi_env.agents.bots.neural.features import CAP, TableFeatures, as_seat_features, row_of
from zombi_env.arrays import Bytes
from zombi_env.compiled import (
    NONE,
    Ledger,
    Sight,
    Vote,
    candidates,
    has,
    inlined,
    lowest_bit,
)


@inlined
def describe_support(sight: Sight, rivals: int, out: TableFeatures, rows: Bytes) -> None:
    """Count each other voter's ballot if I have seen it, and else its pledge."""
    table, me = sight.table, sight.seats[sight.table.me]
    for seat in range(table.players):
        row, its = sight.seats[seat], as_seat_features(rows[row_of(sight, seat)])
        if row.teammate and 0 <= row.last_ballot < table.players and table.round == 2:
            as_seat_features(rows[row_of(sight, row.last_ballot)]).last_votes_from_us += 1
        if not row.voter or seat == table.me:
            continue
        its.voted, its.kept_pledges = row.voted, min(row.ledger[Ledger.PLEDGES_KEPT] // 2, 4)
        out.ours_later += row.teammate and row.order > me.order
        out.theirs_later += not row.teammate and row.order > me.order
        if row.pledge != NONE:
            its.pledged_to_me = row.pledge == table.me
            its.pledged_to_rival = has(rivals, row.pledge)
            own = sight.seats[row.pledge].team == row.team
            as_seat_features(rows[row_of(sight, row.pledge)]).pledges_from_its_own += own
        seen = 0 <= row.ballot < table.players
        choice, votes = (row.ballot, 1 + row.extra) if seen else (row.pledge, 1)
        if choice == NONE:
            out.ours_unknown += row.teammate
            out.theirs_unknown += not row.teammate
            continue
        its.voted_for_us = seen and sight.seats[choice].teammate
        chosen = as_seat_features(rows[row_of(sight, choice)])
        chosen.support = min(chosen.support + 2 * votes, 2 * CAP)
        chosen.our_support += 2 * row.teammate


@inlined
def describe_margins(sight: Sight, rows: Bytes) -> None:
    """How far each candidate's support is from that of the one it must beat for a place."""
    running = left = candidates(sight)
    while left:
        its = as_seat_features(rows[row_of(sight, lowest_bit(left))])
        others = running & ~(1 << lowest_bit(left))
        left &= left - 1
        first = second = third = 0
        while others:
            support = as_seat_features(rows[row_of(sight, lowest_bit(others))]).support
            others &= others - 1
            third = max(third, min(second, support))
            second = max(second, min(first, support))
            first = max(first, support)
        bar = first if sight.table.places <= 1 else second if sight.table.places == 2 else third
        its.behind = min(max(bar - its.support, 0), CAP)
        its.ahead_by = min(max(its.support - bar, 0), CAP)


@inlined
def describe_past_ballots(sight: Sight, focus: int, rows: Bytes) -> None:
    """Whom each other voter has chosen before, and what it has to hold against my team."""
    table = sight.table
    for seat in range(table.players):
        row, habits = sight.seats[seat], sight.habits[seat]
        its = as_seat_features(rows[row_of(sight, seat)])
        for other in range(table.players if row.teammate else 0):
            theirs = as_seat_features(rows[row_of(sight, other)])
            ballots = habits.condemned[other] * sight.seats[other].alive
            theirs.we_condemned_it = min(theirs.we_condemned_it + ballots, 8)
        if not row.voter or seat == table.me:
            continue
        its.i_condemned_it = min(2 * sight.habits[table.me].condemned[seat], 8)
        its.i_backed_it = min(sight.habits[table.me].backed[seat], 8)
        past = habits.condemned if table.vote == Vote.VICTIM else habits.backed
        total = us = own = 0
        for other in range(table.players):
            total += past[other]
            us += past[other] * sight.seats[other].teammate
            own += past[other] * (sight.seats[other].team == row.team)
        if not total:
            continue
        eighth = 8 / (total + 1)  # one ballot says little
        its.chose_me, its.chose_itself = int(eighth * past[table.me]), int(eighth * past[seat])
        its.chose_us, its.chose_its_own = int(eighth * us), int(eighth * own)
        its.chose_focus = int(eighth * past[focus]) if focus != NONE else 0
        left = candidates(sight)
        while left:
            chosen = as_seat_features(rows[row_of(sight, lowest_bit(left))])
            share = past[lowest_bit(left)]
            left &= left - 1
            chosen.favoured_by_us += int(eighth * share) * row.teammate
            chosen.favoured_by_them += int(eighth * share / 2) * (1 - row.teammate)


@inlined
def describe_vote(sight: Sight, rivals: int, focus: int, out: TableFeatures, rows: Bytes) -> None:
    describe_support(sight, rivals, out, rows)
    describe_margins(sight, rows)
    describe_past_ballots(sight, focus, rows)
    if focus != NONE:
        out.focus_behind = as_seat_features(rows[row_of(sight, focus)]).behind
        out.focus_pledged = sight.seats[sight.table.me].pledge == focus
