"""`newcomer` stands in for a sensible person's first game, and `klutz` for a clumsy one. Frozen."""

from zombi_env.agents.bots.held_out.habits import default_action, losing_endgame
from zombi_env.agents.bots.scripted.base import Script, compile_batch_loop, my_team
from zombi_env.compiled import (
    NONE,
    Action,
    Ledger,
    Phase,
    Room,
    Sight,
    Step,
    Vote,
    any_of,
    applicants,
    below,
    candidates,
    card_room,
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    mix,
    protected,
    rule,
    seat_action,
    spend_action,
)


@rule
def believed_card(sight: Sight) -> int:
    """Return today's attic card, or 0. It believes a scout until that scout is caught lying."""
    table = sight.table
    if table.forecast or table.whisper or table.scout == NONE:
        return table.forecast or table.whisper
    return 0 if sight.seats[table.scout].ledger[Ledger.CLAIMS_FALSE] else table.claim


@rule
def apply_for_room(sight: Sight, key: int) -> int:
    """Pick a room that looks safe at random, the basement more often than the attic."""
    table, card = sight.table, believed_card(sight)
    aimed = card_room(card) if card else NONE
    if losing_endgame(sight):
        return Action.HALL
    safe_above = table.zombies[Room.ATTIC] + (1 if aimed == Room.ATTIC else 0) <= 1
    safe_below = table.zombies[Room.BASEMENT] + (card if aimed == Room.BASEMENT else 0) <= 3
    attic = 2 if safe_above and not applicants(sight, Room.ATTIC) & my_team(sight) else 0
    crowded = count_bits(applicants(sight, Room.BASEMENT) & my_team(sight)) >= 3
    basement = 6 if safe_below and not crowded else 0
    lot = below(key, attic + basement)  # the hall is last: who loses a door vote stays there anyway
    if lot < attic:
        return Action.ATTIC
    return Action.BASEMENT if lot < attic + basement else Action.HALL


@rule
def pick_candidate(sight: Sight, among: int) -> int:
    """Vote teammates into rooms, and against the largest other team. It follows pledges."""
    table = sight.table
    against = table.vote == Vote.VICTIM or table.phase == Phase.BLOCK
    best = most = 0
    for seat in range(table.players):
        row = sight.seats[seat]
        worth = 100 + min(row.pledges, 1) + (2 * row.team_size if against else -row.team_size)
        worth += 40 if (row.teammate != 0) != against else 0
        worth -= 20 if has(protected(sight, table.me), seat) else 0
        for other in range(table.players):
            worth += 5 if sight.seats[other].teammate and sight.seats[other].pledge == seat else 0
        if has(among, seat) and worth >= most:
            best, most = (best if worth == most else 0) | (1 << seat), worth
    return lowest_bit(best)  # ties go to the lowest seat, so that teammates agree without talk


@rule
def choose_action(sight: Sight, percent_random: int, key: int) -> int:
    if below(mix(key, 2), 100) < percent_random:
        return any_of(sight.legal, key)
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    me, step = sight.seats[table.me], table.draft.step
    if step == Step.EXTRA:
        return spend_action(sight, 1) if table.vote == Vote.VICTIM and me.candidate else Action.PASS
    if step != Step.FIRST or phase == Phase.KEEP or phase == Phase.HAUNT or phase == Phase.WINDOW:
        return default_action(sight)
    if phase == Phase.ANSWER and table.offer_choice != NONE:
        ours = has(my_team(sight), table.offer_choice)
        running = candidates(sight) & my_team(sight)
        harmless = not ours if table.vote == Vote.VICTIM else ours or not running
        return Action.ACCEPT if harmless else Action.PASS
    if phase == Phase.VOTE and me.pledge != NONE and has(named, me.pledge):
        return seat_action(sight, me.pledge)
    if phase == Phase.TALK and me.pledge != NONE:
        return Action.PASS
    if (phase == Phase.CLAIM or phase == Phase.WHISPER) and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.APPLY:
        return apply_for_room(sight, key)
    if table.vote == Vote.BASEMENT and phase != Phase.BLOCK and has(named, table.me):
        return seat_action(sight, table.me)  # there is a place for each of a team of three
    named &= ~my_team(sight) if phase == Phase.BLOCK else named
    return seat_action(sight, pick_candidate(sight, named)) if named else Action.PASS


class Newcomer(Script):
    _play = compile_batch_loop(__name__)
    _variant = 4  # percent of its actions are random


class Klutz(Newcomer):
    _variant = 20
