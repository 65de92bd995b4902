"""Whom to vote for, how much ammo to add, and whom to block."""

from ctypes import Structure
from typing import Annotated

from zombi_env.agents.bots.scripted.base import my_team
from zombi_env.agents.bots.scripted.odds import usable_ammo
from zombi_env.agents.bots.scripted.rooms import door_quota
from zombi_env.agents.bots.scripted.style import (
    Style,
    keeps_pledges,
    pledged_by,
    talks_honestly,
    traitors,
)
from zombi_env.compiled import (
    MAX_PLAYERS,
    NOBODY,
    NONE,
    Int32,
    Sight,
    Vote,
    candidates,
    count_bits,
    has,
    lowest_bit,
    maker,
    protected,
    rule,
    struct,
    voters,
)

# Terms of a candidate's worth. One more survivor in its team counts 1.
OWN = 100.0
TEAM_PLEDGE = 20.0
GRUDGE = 2.5
VICTIM_CARD = 0.24
BANDWAGON = 0.36
BLOCK_AMMO = 0.91

ATTIC_PRICE = 1  # the most ammo that it pays for the attic
DOOR_RESERVE = 4  # the ammo that it will not spend at the basement door
OUTBID = 0.84  # the votes added against a victim, for each ammo that opponents may hold


@struct
class Poll(Structure):
    """The votes that each candidate can expect."""

    votes: Annotated[list[Int32], MAX_PLAYERS]


scratch_poll = maker(Poll)


@rule
def candidate_worth(sight: Sight, team: int, seat: int) -> float:
    """Return how much a team wants this candidate to win the vote, by public facts alone."""
    row = sight.seats[seat]
    if sight.table.vote != Vote.VICTIM:
        return OWN if row.team == team else -1.0 * row.team_size
    if row.team == team:
        return -OWN - row.cards
    return row.team_size + VICTIM_CARD * min(row.cards, 6)


@rule
def team_favourite(sight: Sight, team: int, among: int) -> int:
    """Return the one of these candidates that is worth most to a team, or NONE."""
    best, most = NONE, -9 * OWN
    while among:
        seat = lowest_bit(among)
        among &= among - 1
        if candidate_worth(sight, team, seat) > most:
            best, most = seat, candidate_worth(sight, team, seat)
    return best


@rule
def predict_votes(sight: Sight, style: int, among: int, poll: Poll) -> None:
    """Fill `poll` with these voters' votes: by ballot if seen, else by pledge, else by interest."""
    running = candidates(sight)
    for seat in range(sight.table.players):
        poll.votes[seat] = 0
    while among and running:
        row = sight.seats[lowest_bit(among)]
        among &= among - 1
        if 0 <= row.ballot < NOBODY:
            poll.votes[row.ballot] += 1 + row.extra
        elif row.pledge != NONE and keeps_pledges(sight, style, row.seat):
            poll.votes[row.pledge] += 1
        else:
            poll.votes[team_favourite(sight, row.team, running)] += 1


@rule
def spread_door_ballots(sight: Sight, ours: int, backed: int) -> int:
    """Return the teammate to vote for, so that the team splits its ballots to get most inside."""
    table, electorate = sight.table, voters(sight)
    team = my_team(sight) & electorate
    quota = door_quota(count_bits(team), count_bits(electorate), table.places)
    count = min(count_bits(ours), quota)
    slate = 0
    for _ in range(count):
        slate |= 1 << lowest_bit(ours & backed & ~slate or ours & ~slate)
    for _ in range(count_bits(team & ((1 << table.me) - 1)) % count):
        slate &= slate - 1
    return lowest_bit(slate)


@rule
def best_candidate(sight: Sight, style: int, among: int) -> int:
    """Return the best of these candidates, by worth, pledges, grudges and truces."""
    table, team = sight.table, my_team(sight)
    victim = table.vote == Vote.VICTIM
    if victim and style == Style.MARTYR and has(among, table.me):
        return table.me
    backed = spared = 0
    if talks_honestly(style):
        backed = pledged_by(sight, style, team & ~(1 << table.me))
        spared = protected(sight, table.me)
    if table.places > 1 and among & team:
        return spread_door_ballots(sight, among & team, backed)
    poll, grudges = scratch_poll(), traitors(sight, style)
    predict_votes(sight, style, voters(sight) & ~team if victim else 0, poll)
    best, most = NONE, -9 * OWN
    among = among & ~spared or among
    while among:
        seat = lowest_bit(among)
        among &= among - 1
        worth = candidate_worth(sight, sight.seats[table.me].team, seat)
        worth += BANDWAGON * poll.votes[seat]
        if has(backed, seat):
            worth += TEAM_PLEDGE
        if has(grudges, seat):
            worth += GRUDGE if victim else -GRUDGE
        if worth > most:
            best, most = seat, worth
    return best


@rule
def extra_votes(sight: Sight, style: int) -> int:
    """Return the ammo to add to its ballot: just enough to save a teammate or to elect one."""
    table, team = sight.table, my_team(sight)
    choice, ammo = table.draft.choice, usable_ammo(sight, 1 << table.me)
    victim = table.vote == Vote.VICTIM
    if ammo == 0 or has(team, choice) == victim:
        return ammo if style == Style.MARTYR and choice == table.me else 0
    if table.places > 1:
        return 1 if ammo > DOOR_RESERVE else 0
    poll, opponents = scratch_poll(), voters(sight) & ~team
    predict_votes(sight, style, opponents, poll)
    feared = 0
    for seat in range(table.players):
        if has(team, seat) == victim:
            feared = max(feared, poll.votes[seat])
    short = feared + 1 - poll.votes[choice] - count_bits(voters(sight) & team)
    if not victim:
        return short if table.vote == Vote.ATTIC and 0 < short <= ATTIC_PRICE else 0
    if feared == 0 or short > usable_ammo(sight, voters(sight) & team) + 1:
        return 0
    return max(0, min(short + int(OUTBID * usable_ammo(sight, opponents) + 0.5), ammo))


@rule
def seat_to_block(sight: Sight, style: int, among: int) -> int:
    """Return the most dangerous opponent among these seats, or NONE."""
    among, grudges = among & ~my_team(sight), traitors(sight, style)
    best, most = NONE, -OWN
    for seat in range(sight.table.players):
        if has(among, seat):
            worth = sight.seats[seat].team_size + BLOCK_AMMO * usable_ammo(sight, 1 << seat)
            worth += GRUDGE if has(grudges, seat) else 0.0
            if worth > most:
                best, most = seat, worth
    return best
