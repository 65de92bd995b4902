"""From sights to the seat network's features."""

import numpy as np

from zombi_env.agents.bots.neural.features import (
    CAP,
    SEAT_WIDTH,
    TABLE_WIDTH,
    SeatFeatures,
    TableFeatures,
    as_seat_features,
    as_table_features,
    mark,
    row_of,
)
from zombi_env.agents.bots.neural.manners import sanctions
from zombi_env.agents.bots.neural.room_features import describe_choice_of_room
from zombi_env.agents.bots.neural.vote_features import describe_vote
from zombi_env.arrays import Bytes
from zombi_env.compiled import (
    NONE,
    Bond,
    Card,
    Ledger,
    Part,
    Phase,
    Seat,
    Sight,
    Talk,
    Vote,
    applicants,
    as_sight,
    candidates,
    clear_bytes,
    count_bits,
    entry,
    has,
    in_room,
    inlined,
    legal_seats,
    lowest_bit,
    members,
    protected,
    score,
    survivors,
    voters,
)


@inlined
def breach(row: Seat, kept: int) -> int:
    """From 0 to 4, how often the seat broke its word of the kind in this ledger column."""
    broken = row.ledger[kept + 1]
    return min(1 + 4 * broken // (broken + row.ledger[kept] + 1), 4) if broken > 0 else 0


@inlined
def focus_of(sight: Sight) -> int:
    table = sight.table
    choice = max(table.draft.choice, table.offer_choice)
    return sight.seats[table.me].pledge if choice == NONE else choice


@inlined
def partner_of(sight: Sight) -> int:
    return max(sight.table.draft.to, sight.table.offer_from)


@inlined
def rivals_of(sight: Sight) -> int:
    """The seats of the largest other teams."""
    most = rivals = 0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        if not row.teammate and row.team_size >= most:
            rivals = (rivals if row.team_size == most else 0) | (1 << seat)
            most = row.team_size
    return rivals


@inlined
def firsts(sight: Sight, seats: int) -> int:
    """Those of these seats that none of their team among them comes before in today's order."""
    found, left = seats, seats
    while left:
        row = sight.seats[lowest_bit(left)]
        left &= left - 1
        for other in range(sight.table.players):
            them = sight.seats[other]
            found &= ~(((them.team == row.team) & (them.order > row.order)) << other)
    return found


@inlined
def describe_standing(sight: Sight, seat: int, rivals: int, out: SeatFeatures) -> None:
    table, row, me = sight.table, sight.seats[seat], sight.seats[sight.table.me]
    out.teammate, out.me, out.alive = row.teammate, seat == table.me, row.alive
    out.team_size, out.rival = row.team_size, has(rivals, seat)
    out.ahead, out.level = row.team_size > me.team_size, row.team_size == me.team_size
    out.number, out.order = 8 * seat // table.players, 8 * row.order // table.players
    out.later, out.with_me = row.order > me.order, row.room == me.room
    out.scout = seat == table.scout
    mark(out.room, row.room)
    mark(out.applied, row.applied)
    out.holds_cards, out.cards = row.cards > 0, min(row.cards, CAP)
    out.armed, out.ammo_shown = row.weapons_shown > 0, min(row.ammo_shown, CAP)
    out.candidate, out.voter, out.committed = row.candidate, row.voter, row.committed
    out.votes, out.last_votes = min(row.votes, CAP), min(row.last_votes, CAP)
    out.breaks_pledges = breach(row, Ledger.PLEDGES_KEPT)
    out.breaks_deals = breach(row, Ledger.OTHER_DEALS_KEPT)
    out.lies = breach(row, Ledger.CLAIMS_TRUE)
    mine = sight.bonds[table.me * table.players + seat]
    out.deal, out.truce = mine & Bond.DEAL != 0, mine & Bond.TRUCE != 0
    out.gave_to_me = sight.bonds[seat * table.players + table.me] & Bond.GAVE != 0
    mark(out.my_gift, row.gift_to - 1)


@inlined
def describe_seats(sight: Sight, rivals: int, rows: Bytes) -> None:
    """A row for each seat, from one's own round the table, as the actions name them."""
    table, players = sight.table, sight.table.players
    alive, standing, voting = survivors(sight), candidates(sight), voters(sight)
    spared, nameable = protected(sight, table.me), legal_seats(sight)
    focus, partner, most = focus_of(sight), partner_of(sight), 1
    ours, first_candidates = members(sight, sight.seats[table.me].team), firsts(sight, standing)
    for seat in range(players):
        most = max(most, sight.seats[seat].pledges)
    for place in range(players):
        seat = table.me + place - (players if table.me + place >= players else 0)
        row, out = sight.seats[seat], as_seat_features(rows[place])
        describe_standing(sight, seat, rivals, out)
        team, left = members(sight, row.team), ours
        backers = against = by_us = 0
        while left:
            teammate = lowest_bit(left)
            left &= left - 1
            backers += sight.seats[teammate].pledge == seat
            against |= sight.bonds[seat * players + teammate]
            by_us |= sight.bonds[teammate * players + seat]
        up_to_it = team & ((2 << seat) - 1)
        out.lowest_alive = up_to_it & alive == 1 << seat
        out.lowest_candidate = up_to_it & standing == 1 << seat
        out.first_candidate = has(first_candidates, seat)
        out.team_voters = count_bits(team & voting)
        out.team_candidates = count_bits(team & standing)
        out.pledges_from_us, out.pledges_from_them = backers, max(row.pledges - backers, 0)
        out.most_pledged, out.my_pledge = row.pledges == most, sight.seats[table.me].pledge == seat
        if row.pledge != NONE:
            out.pledged, out.pledged_to_focus = 1, row.pledge == focus
            out.pledged_to_us = sight.seats[row.pledge].teammate
            out.pledged_to_its_own = has(team, row.pledge)
        out.focus, out.partner = seat == focus, seat == partner
        out.team_of_focus = focus != NONE and has(team, focus)
        if 0 <= row.last_ballot < players:
            out.last_chose_us = sight.seats[row.last_ballot].teammate
        out.protected, out.nameable = has(spared, seat), has(nameable, seat)
        out.betrayed_us, out.betrayed_by_us = against & Bond.BROKE != 0, by_us & Bond.BROKE != 0


@inlined
def describe_rooms(sight: Sight, team: int, rivals: int, out: TableFeatures) -> None:
    table, alive = sight.table, survivors(sight)
    by_day = table.phase == Phase.APPLY or table.vote == Vote.ATTIC or table.vote == Vote.BASEMENT
    for room in range(3):
        crowd = alive & (applicants(sight, room) if by_day else in_room(sight, room))
        excess = table.zombies[room] - count_bits(crowd)
        out.zombies[room], out.clear[room] = min(table.zombies[room], CAP), not table.zombies[room]
        out.crowd[room], out.ours[room] = count_bits(crowd), count_bits(crowd & team)
        out.rivals[room] = count_bits(crowd & rivals)
        out.excess[room] = min(max(excess, 0), CAP)
        out.outnumbered[room] = excess > 0 and crowd != 0
        if room == table.room and table.night:
            out.can_save = table.weapons > 0 and 0 < excess <= table.ammo
    undecided = alive & applicants(sight, NONE) if by_day else 0
    out.undecided, out.ours_undecided = count_bits(undecided), count_bits(undecided & team)


@inlined
def describe_question(sight: Sight, team: int, rivals: int, out: TableFeatures) -> None:
    table = sight.table
    mark(out.phase, table.phase - 1)
    mark(out.step, table.draft.step - 1)
    mark(out.vote, table.vote - 1)
    mark(out.room, table.room)
    mark(out.terms, table.offer_terms - 1)
    out.revote, out.places, out.night = table.round == 2, table.places, table.night
    out.last_lap = table.lap >= (2 if table.phase == Phase.WINDOW else table.talk_rounds)
    standing, voting = candidates(sight), voters(sight)
    out.our_voters, out.their_voters = count_bits(voting & team), count_bits(voting & ~team)
    out.our_candidates = count_bits(standing & team)
    out.their_candidates = count_bits(standing & ~team)
    for seat in range(table.players):
        out.unheard += has(voting, seat) and sight.seats[seat].pledge == NONE
    focus, partner = focus_of(sight), partner_of(sight)
    if focus != NONE:
        out.focus_ours, out.focus_rival = has(team, focus), has(rivals, focus)
        out.focus_pledges = sight.seats[focus].pledges
    if partner != NONE:
        out.partner_ours, out.partner_rival = has(team, partner), has(rivals, partner)


@inlined
def describe_cards(sight: Sight, out: TableFeatures) -> None:
    table = sight.table
    out.armed, out.spare_weapon = table.weapons > 0, table.weapons > 1
    out.ammo, out.deck = min(table.ammo, CAP), min(table.deck // 3, CAP)
    out.usable = out.ammo if table.weapons else 0
    for place in range(3):
        out.drawn[0] += table.drawn[place] == Card.WEAPON
        out.drawn[1] += table.drawn[place] == Card.AMMO
    for card in range(6):
        out.used[card] = table.used[card]
    if table.scout != NONE and not table.night and table.phase != Phase.HAUNT:
        scout = sight.seats[table.scout]
        out.scouting, out.doubt = table.forecast > 0, breach(scout, Ledger.CLAIMS_TRUE)
        if scout.teammate:
            mark(out.word, (table.forecast or table.whisper or table.claim) - 1)
        else:
            mark(out.claim, table.claim - 1)


@inlined
def describe_table(sight: Sight, rivals: int, out: TableFeatures) -> None:
    table, me = sight.table, sight.seats[sight.table.me]
    team = members(sight, me.team)
    describe_rooms(sight, team, rivals, out)
    describe_question(sight, team, rivals, out)
    describe_cards(sight, out)
    rival_size, teams_alive = sight.seats[lowest_bit(rivals)].team_size if rivals else 0, 0
    for seat in range(table.players):
        teams_alive |= sight.seats[seat].alive << sight.seats[seat].team
    mark(out.team_size, me.team_size - 1)
    mark(out.rival_size, rival_size - 1)
    mark(out.lead, min(max(me.team_size - rival_size, -2), 2) + 2)
    out.others, out.teams_alive = count_bits(survivors(sight) & ~team), count_bits(teams_alive)
    out.score, out.players = int(6 * score(sight, me.team)), max(table.players - 6, 0)
    out.day, out.last_day = min(table.day // 2, CAP), table.day > 0 and table.days_left == 0
    out.open_ballots, out.binding, out.majority = not table.sealed, table.binding, table.majority
    out.silent, out.whispers = table.talk == Talk.NONE, table.talk == Talk.WHISPERS
    for part in range(5):
        out.unknown[part] = not table.knows[part]


@inlined
def describe_company(sight: Sight, out: TableFeatures, rows: Bytes) -> None:
    """What tells strangers, cheats and house rules from one's own kind of table."""
    table, me = sight.table, sight.seats[sight.table.me]
    shunned, hunted = sanctions(sight)
    speakers = rank = 0
    for place in range(table.players):
        seat = table.me + place - (table.players if table.me + place >= table.players else 0)
        row, its = sight.seats[seat], as_seat_features(rows[place])
        broken = row.ledger[Ledger.PLEDGES_BROKEN]
        speaks = row.pledge != NONE or broken > 0 or row.ledger[Ledger.PLEDGES_KEPT] > 0
        speakers += speaks and place > 0
        rank += row.teammate and row.alive and seat < table.me
        its.distrusted, its.outlaw = has(shunned, seat), has(hunted, seat)
        its.never_pledges = not speaks and table.knows[Part.LEDGER] and table.last_vote > 0
        mark(its.its_gift, row.gift_from - 1)
        if 0 <= row.last_ballot < table.players:
            its.agreed_with_me = row.last_ballot == me.last_ballot
            its.last_chose_its_own = sight.seats[row.last_ballot].team == row.team
        if row.pledge != NONE and not broken:
            as_seat_features(rows[row_of(sight, row.pledge)]).honest_pledges += 1
        if table.phase == Phase.APPLY and row.alive and row.applied == NONE:
            out.unseen += row.order < me.order
            out.ours_unseen += row.teammate and row.order < me.order
    mark(out.rank, rank)
    mark(out.last_vote, table.last_vote - 1)
    out.nobody_pledges = not speakers and table.phase != Phase.TALK


@entry
def featurize(sights: Bytes, tables: Bytes, seats: Bytes) -> None:
    """`tables` is sights x TABLE_WIDTH, and `seats` is sights x players x SEAT_WIDTH."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        clear_bytes(tables[index], TABLE_WIDTH)
        clear_bytes(seats[index], sight.table.players * SEAT_WIDTH)
        rivals = rivals_of(sight)
        out, rows = as_table_features(tables[index]), seats[index]
        describe_table(sight, rivals, out)
        describe_seats(sight, rivals, rows)
        describe_company(sight, out, rows)
        describe_choice_of_room(sight, out, rows)
        if sight.table.vote:
            describe_vote(sight, rivals, focus_of(sight), out, rows)


def features_of(sights: Bytes) -> tuple[Bytes, Bytes]:
    tables = np.empty((len(sights), TABLE_WIDTH), np.int8)
    seats = np.empty((len(sights), as_sight(sights[0]).table.players, SEAT_WIDTH), np.int8)
    featurize(sights, tables, seats)
    return tables, seats
