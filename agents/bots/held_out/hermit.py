"""`hermit` shelters, hoards and shoots. It believes nobody, and only ever whispers. Frozen."""

from zombi_env.agents.bots.held_out.habits import default_action, losing_endgame
from zombi_env.agents.bots.scripted.base import (
    Script,
    compile_batch_loop,
    has_ammo_to_save_room,
    my_team,
    prefer_card,
)
from zombi_env.compiled import (
    NONE,
    Action,
    Phase,
    Room,
    Sight,
    Step,
    Vote,
    applicants,
    card_room,
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    members,
    rule,
    seat_action,
    spend_action,
    survivors,
    survivors_in,
    voters,
)


@rule
def biggest_threat(sight: Sight, among: int) -> int:
    """Of these seats, return the one with most cards in the largest team."""
    best, most = NONE, -1
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        weight = 64 * row.team_size + (row.cards if seat != sight.table.me else 0)
        if has(among, seat) and weight > most:
            best, most = seat, weight
    return best


@rule
def apply_for_room(sight: Sight) -> int:
    """Apply for the attic or basement if it looks safe, counting the zombies that it can shoot."""
    table = sight.table
    card = table.forecast or table.whisper
    coming = card if card and card_room(card) != Room.HALL else 0
    if losing_endgame(sight):
        return Action.HALL
    guard = table.ammo if table.weapons else 0
    attic = table.zombies[Room.ATTIC] + (1 if coming == 1 else 0)
    if attic <= 1 + guard and lowest_bit(my_team(sight) & survivors(sight)) == table.me:
        return Action.ATTIC
    basement = table.zombies[Room.BASEMENT] + (coming if coming > 1 else 0)
    company = count_bits(applicants(sight, Room.BASEMENT) & my_team(sight))
    return Action.BASEMENT if basement <= 3 + guard or company else Action.HALL


@rule
def seat_to_favour(sight: Sight, among: int) -> int:
    """Return whom to vote into a room or give a card: a teammate, or else not the top threat."""
    table, own = sight.table, among & my_team(sight)
    if not own:
        return lowest_bit(among & ~(1 << biggest_threat(sight, among)) or among)
    rank = count_bits(my_team(sight) & voters(sight) & ((1 << table.me) - 1))
    if table.places > 1 and table.teams == 2 and rank % 2:
        own = own & (own - 1) or own  # against one rival, the votes can carry two teammates in
    return lowest_bit(own)


@rule
def extra_votes_needed(sight: Sight) -> int:
    """Return the extra votes that would put the team's ballots ahead of any other team's."""
    own, most = count_bits(voters(sight) & my_team(sight)), 0
    for team in range(sight.table.teams):
        most = max(most, count_bits(voters(sight) & members(sight, team) & ~my_team(sight)))
    return max(most + 1 - own, 0)


@rule
def choose_action(sight: Sight, variant: int, key: int) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    strangers = named & ~my_team(sight)
    if table.draft.step == Step.EXTRA:
        needed = extra_votes_needed(sight)
        at_risk = table.vote == Vote.VICTIM and survivors_in(sight, table.room) & my_team(sight)
        return spend_action(sight, needed) if at_risk and needed <= table.ammo else Action.PASS
    if table.draft.step == Step.CARD:
        to_teammate = has(my_team(sight), table.draft.to)
        return prefer_card(sight, Action.WEAPON if to_teammate else Action.AMMO)
    if phase == Phase.APPLY:
        return apply_for_room(sight)
    if phase == Phase.WHISPER and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.WINDOW and has_ammo_to_save_room(sight):
        inside = survivors_in(sight, table.room)
        safe = count_bits(inside & my_team(sight)) > count_bits(inside & ~my_team(sight)) > 0
        return Action.PASS if safe else spend_action(sight, 1)
    if phase == Phase.BLOCK and strangers:
        return seat_action(sight, biggest_threat(sight, strangers))
    if phase == Phase.VOTE and named and table.vote == Vote.VICTIM:
        return seat_action(sight, biggest_threat(sight, strangers or named))
    if (phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, seat_to_favour(sight, named))
    return default_action(sight)


class Hermit(Script):
    _play = compile_batch_loop(__name__)
