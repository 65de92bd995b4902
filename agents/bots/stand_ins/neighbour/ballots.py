"""Whom a survivor wants elected, how it votes, and the ammo that it adds."""

from zombi_env.agents.bots.stand_ins.neighbour.opinions import idol, lead, own_team, regard
from zombi_env.agents.bots.stand_ins.neighbour.temperament import (
    Trait,
    level,
    mood,
    slips,
    unit,
    vice,
)
from zombi_env.compiled import (
    NONE,
    Room,
    Sight,
    Vote,
    any_of,
    candidates,
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    protected,
    rule,
    seat_action,
    spend_action,
    voters,
)

LOYALTY = 6.0  # what being on its team counts for; a grudge is about 1
TRUCE = 4.0  # sparing a team that it has a truce with
THREAT = 1.2  # each survivor of a victim's team
UNITY = 2.0  # each teammate who has named the same victim
DEFERENCE = 2.5  # in a re-vote, the first in order of its team's candidates
MOST_EXTRA = 3  # ammo that it will add to a victim ballot


@rule
def intention(sight: Sight, voter: int) -> int:
    """A voter's open ballot, or else its pledge, or else its ballot in the tied round."""
    row, table = sight.seats[voter], sight.table
    if row.ballot != NONE:
        return row.ballot
    if row.pledge == NONE and table.round == 2 and table.last_vote == table.vote:
        standing = row.last_ballot != NONE and sight.seats[row.last_ballot].candidate
        return row.last_ballot if standing else NONE
    return row.pledge


@rule
def backers(sight: Sight, choice: int) -> int:
    """The other voters who seem to be voting for a candidate, or for NONE, the undeclared."""
    others, found = voters(sight) & ~(1 << sight.table.me), 0
    while others:
        voter = lowest_bit(others)
        others &= others - 1
        found |= (intention(sight, voter) == choice) << voter
    return found


@rule
def earliest(sight: Sight, among: int) -> int:
    """The first of these seats in today's order."""
    later = among >> sight.table.first << sight.table.first
    return lowest_bit(later or among)


@rule
def wish(sight: Sight, temperament: int, choice: int) -> float:
    """How much it wants this candidate elected."""
    table, row, team = sight.table, sight.seats[choice], own_team(sight)
    behind, feeling = backers(sight, choice), regard(sight, temperament, choice)
    ours, theirs = count_bits(behind & team), count_bits(behind & ~team)
    conformity, today = level(temperament, Trait.CONFORMITY), mood(sight, temperament)
    worth = level(temperament, Trait.WHIM) * unit(today, Trait.LIKING + choice)
    if table.vote == Vote.VICTIM:
        if has(team, choice):  # if one of them must go, then the one with least to lose
            skin = 6 * level(temperament, Trait.SELFISHNESS) - 1 if choice == table.me else 0.0
            return worth - 2 * LOYALTY - 0.4 * row.cards - feeling - skin
        worth += THREAT * row.team_size + 0.15 * min(row.cards, 4) - feeling
        worth += (UNITY + conformity) * ours + (0.2 + 0.8 * conformity) * theirs
        for mate in range(table.players):  # a team's old target needs no discussion
            worth += 0.5 * (has(team, mate) and sight.habits[mate].condemned[choice] > 0)
        faithful = unit(today, Trait.FAITHLESSNESS) >= vice(temperament, Trait.FAITHLESSNESS)
        return worth - (TRUCE if faithful and has(protected(sight, table.me), choice) else 0.0)
    trap = table.vote == Vote.ATTIC and table.zombies[Room.ATTIC] > 1
    if trap and not candidates(sight) & team:  # the winner is likely to be eaten
        return worth + row.team_size - feeling
    if not has(team, choice):
        return worth + feeling - 0.7 * row.team_size + conformity * min(ours + theirs, 2)
    worth += LOYALTY + 0.3 * feeling
    if choice == table.me:
        worth += 0.3 + 3 * vice(temperament, Trait.SELFISHNESS)
    if table.places > 1:  # with several places, votes go furthest when they are spread
        return worth - 0.8 * (ours + theirs)
    if table.round == 2:  # teammates who split their votes settle on one of them
        worth += DEFERENCE * (choice == earliest(sight, candidates(sight) & team))
    return worth + (1 + conformity) * (ours + theirs)


@rule
def favourite(sight: Sight, temperament: int, among: int) -> int:
    leader = idol(sight, temperament)
    cue = NONE if leader == NONE else intention(sight, leader)
    best, most = NONE, -1e9
    while among:
        choice = lowest_bit(among)
        among &= among - 1
        worth = wish(sight, temperament, choice)
        worth += level(temperament, Trait.CONFORMITY) if choice == cue else 0.0
        if worth > most:
            best, most = choice, worth
    return best


@rule
def vote(sight: Sight, temperament: int, key: int) -> int:
    me, among = sight.seats[sight.table.me], legal_seats(sight)
    choice = favourite(sight, temperament, among)
    if slips(temperament, key):  # it may lose the thread, but knows which side it is on
        side = own_team(sight) if has(own_team(sight), choice) else ~own_team(sight)
        return seat_action(sight, any_of(among & side, key))
    if me.pledge != NONE and me.pledge != choice and has(among, me.pledge):
        gain = wish(sight, temperament, choice) - wish(sight, temperament, me.pledge)
        temptation = 0.03 + vice(temperament, Trait.FAITHLESSNESS)
        if not me.committed:  # a plain pledge is easier to go back on than a deal
            temptation += 0.15 + vice(temperament, Trait.LYING)
        if unit(key, 0) >= temptation * gain / 2:
            choice = me.pledge
    return seat_action(sight, choice)


@rule
def extra_votes(sight: Sight, temperament: int, key: int) -> int:
    """Add the ammo that should carry the vote, if the vote is worth it."""
    table, team, choice = sight.table, own_team(sight), sight.table.draft.choice
    undeclared, standing = backers(sight, NONE), candidates(sight)
    thrift = level(temperament, Trait.THRIFT)
    if table.vote == Vote.VICTIM:
        feared = standing & team
        keen = not has(team, choice) and unit(key, 0) > 0.25 * thrift
    else:
        feared = standing & ~team
        splurge = 0.3 * (1 - thrift) ** 2 + (0.1 if lead(sight) < 0 else 0.0)
        keen = has(team, choice) and table.places == 1 and unit(key, 0) < splurge
    if not keen or not feared or not table.weapons:
        return spend_action(sight, 0)
    against = 0
    while feared:
        other = lowest_bit(feared)
        feared &= feared - 1
        against = max(against, count_bits(backers(sight, other)), sight.seats[other].votes)
    hostile = 0.5 + 0.5 * level(temperament, Trait.CAUTION)  # the share of undeclared rivals
    against += int(hostile * count_bits(undeclared & ~team) + 0.5)
    support = 1 + count_bits(backers(sight, choice)) + count_bits(undeclared & team) // 2
    needed = max(0, against + 1 - support)
    if needed > table.ammo + 1:  # hopeless, but its cards are lost anyway if it is eaten
        doomed = table.vote == Vote.VICTIM and count_bits(backers(sight, table.me)) > 1
        needed = table.ammo if doomed else 0
    limit = MOST_EXTRA if table.vote == Vote.VICTIM else 1
    return spend_action(sight, min(needed, table.ammo, limit))
