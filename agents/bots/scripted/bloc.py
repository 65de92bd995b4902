"""`bloc`, the fixed baseline of docs/rules.md. Never retune it, or old scores will not compare."""

from zombi_env.agents.bots.scripted.base import (
    Script,
    card_to_keep,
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
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    rule,
    seat_action,
    spend_action,
    survivors,
    survivors_in,
)

LARGEST, SMALLEST = 1, -1


@rule
def seat_by_team_size(sight: Sight, among: int, size: int) -> int:
    """Return the lowest of these seats in the LARGEST or SMALLEST team, or NONE."""
    best, most = NONE, -99
    for seat in range(sight.table.players):
        if has(among, seat) and size * sight.seats[seat].team_size > most:
            best, most = seat, size * sight.seats[seat].team_size
    return best


@rule
def shoot_or_give(sight: Sight, team: int) -> int:
    """In a card window, shoot if that saves the room, or give ammo to an armed teammate."""
    table = sight.table
    if table.weapons:
        return spend_action(sight, 1) if has_ammo_to_save_room(sight) else Action.PASS
    for seat in range(table.players):
        if table.ammo and has(legal_seats(sight) & team, seat) and sight.seats[seat].weapons_shown:
            return seat_action(sight, seat)
    return Action.PASS


@rule
def haunt_outnumbered_room(sight: Sight) -> int:
    for room in range(Room.HALL, Room.OUTSIDE, 2):  # the hall, then the basement
        trapped = count_bits(survivors_in(sight, room))
        if sight.table.zombies[room] > trapped >= 2 and has(sight.legal, Action.HALL + room):
            return Action.HALL + room
    return Action.PASS


@rule
def choose_action(sight: Sight, variant: int, key: int) -> int:
    table, phase = sight.table, sight.table.phase
    team, named = my_team(sight), legal_seats(sight)
    if table.draft.step == Step.CARD:
        to_teammate = phase == Phase.SHARE and has(team, table.draft.to)
        return prefer_card(sight, Action.WEAPON if to_teammate else Action.AMMO)
    if phase == Phase.BLOCK and named & ~team:
        return seat_action(sight, seat_by_team_size(sight, named & ~team, LARGEST))
    if phase == Phase.VOTE and named and table.vote == Vote.VICTIM:
        return seat_action(sight, seat_by_team_size(sight, named & ~team or named, LARGEST))
    if (phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, seat_by_team_size(sight, named & team or named, SMALLEST))
    if phase == Phase.APPLY:
        if lowest_bit(team & survivors(sight)) == table.me and table.zombies[Room.ATTIC] < 2:
            return Action.ATTIC
        return Action.BASEMENT if table.zombies[Room.BASEMENT] < 4 else Action.HALL
    if phase == Phase.KEEP:
        return card_to_keep(sight)
    if phase == Phase.WINDOW:
        return shoot_or_give(sight, team)
    return haunt_outnumbered_room(sight) if phase == Phase.HAUNT else Action.PASS


class Bloc(Script):
    _play = compile_batch_loop(__name__)
