"""`bloc`, the yardstick of docs/rules.md. Never retune it: scores against it must compare."""

from zombi_env.agents.bots.scripted.base import Script, allowed
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    NONE,
    Action,
    Phase,
    Room,
    Sight,
    Step,
    Vote,
    as_sight,
    count_bits,
    entry,
    has,
    legal_seats,
    lowest_bit,
    members,
    rule,
    seat_action,
    spend_action,
    survivors,
    survivors_in,
)

LARGEST, SMALLEST = 1, -1


@rule
def from_team(sight: Sight, among: int, size: int) -> int:
    """The lowest seat of the LARGEST or SMALLEST team among these, or NONE."""
    best, most = NONE, -99
    for seat in range(sight.table.players):
        if has(among, seat) and size * sight.seats[seat].team_size > most:
            best, most = seat, size * sight.seats[seat].team_size
    return best


@rule
def favourite(sight: Sight, among: int, team: int) -> int:
    return from_team(sight, among & team or among, SMALLEST)


@rule
def either(sight: Sight, first: int, second: int) -> int:
    return first if has(sight.legal, first) else second


@rule
def use_window(sight: Sight, team: int) -> int:
    table = sight.table
    if table.weapons:
        excess = table.zombies[table.room] - count_bits(survivors_in(sight, table.room))
        return spend_action(sight, 1) if table.night and 0 < excess <= table.ammo else Action.PASS
    for seat in range(table.players):
        if table.ammo and has(legal_seats(sight) & team, seat) and sight.seats[seat].weapons_shown:
            return seat_action(sight, seat)
    return Action.PASS


@rule
def haunt(sight: Sight) -> int:
    for room in range(Room.HALL, Room.OUTSIDE, 2):  # the hall, then the basement
        trapped = count_bits(survivors_in(sight, room))
        if sight.table.zombies[room] > trapped >= 2 and has(sight.legal, Action.HALL + room):
            return Action.HALL + room
    return Action.PASS


@rule
def bloc_action(sight: Sight) -> int:
    table, phase = sight.table, sight.table.phase
    team, named = members(sight, sight.seats[table.me].team), legal_seats(sight)
    if table.draft.step == Step.CARD:
        if phase == Phase.SHARE and has(team, table.draft.to):
            return either(sight, Action.WEAPON, Action.AMMO)
        return either(sight, Action.AMMO, Action.WEAPON)
    if phase == Phase.BLOCK and named & ~team:
        return seat_action(sight, from_team(sight, named & ~team, LARGEST))
    if phase == Phase.VOTE and named and table.vote == Vote.VICTIM:
        return seat_action(sight, from_team(sight, named & ~team or named, LARGEST))
    if (phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, favourite(sight, named, team))
    if phase == Phase.APPLY:
        if lowest_bit(team & survivors(sight)) == table.me and table.zombies[Room.ATTIC] < 2:
            return Action.ATTIC
        return Action.BASEMENT if table.zombies[Room.BASEMENT] < 4 else Action.HALL
    if phase == Phase.KEEP:
        if table.weapons:
            return either(sight, Action.AMMO, Action.WEAPON)
        return either(sight, Action.WEAPON, Action.AMMO)
    if phase == Phase.WINDOW:
        return use_window(sight, team)
    return haunt(sight) if phase == Phase.HAUNT else Action.PASS


@entry
def play_bloc(sights: Bytes, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        actions[index] = allowed(sight, bloc_action(sight), int(keys[index]))


class Bloc(Script):
    _play = staticmethod(play_bloc)
