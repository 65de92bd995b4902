"""What an eaten seat does for its team, and to its enemies."""

from zombi_env.agents.bots.stand_ins.neighbour.opinions import armed, own_team, regard
from zombi_env.agents.bots.stand_ins.neighbour.temperament import Trait, level, slips, unit, vice
from zombi_env.compiled import (
    NONE,
    Action,
    Room,
    Sight,
    any_of,
    count_bits,
    has,
    in_room,
    legal_seats,
    lowest_bit,
    members,
    rule,
    seat_action,
    survivors,
    survivors_in,
)


@rule
def haunt(sight: Sight, temperament: int, key: int) -> int:
    """Go where there will be a vote to sway, tonight or in the morning."""
    team = own_team(sight)
    # Some lose interest once their whole team is eaten.
    bored = not team & survivors(sight) and unit(key, 0) > level(temperament, Trait.SPITE)
    if bored or slips(temperament, key):
        return any_of(sight.legal, key)
    best: int = Action.PASS
    most = 0.0
    for room in (Room.HALL, Room.BASEMENT):
        crowd = survivors_in(sight, room)
        worth = 0.5 if room == Room.HALL else 0.0  # tomorrow's door votes are held there
        if count_bits(crowd) > 1 and crowd & ~team:
            tonight = sight.table.zombies[room] > count_bits(crowd)
            worth += (3.0 if tonight else 0.7) * (1.0 if crowd & team else 0.4)
        worth -= 0.2 * count_bits(in_room(sight, room) & team & ~crowd)
        worth *= 1 + level(temperament, Trait.WHIM) * unit(key, 1 + room)
        if worth > most and has(sight.legal, Action.HALL + room):
            best, most = Action.HALL + room, worth
    return best


@rule
def block(sight: Sight, temperament: int, key: int) -> int:
    """Silence the most dangerous or most hated rival."""
    rivals = legal_seats(sight) & ~own_team(sight)
    may_pass = has(sight.legal, Action.PASS)
    if may_pass and (not rivals or unit(key, 0) < 0.3 * vice(temperament, Trait.MERCY)):
        return Action.PASS
    among, crowd = rivals or legal_seats(sight), survivors_in(sight, sight.table.room)
    best, most = NONE, -1e9
    while among:
        seat = lowest_bit(among)
        among &= among - 1
        row = sight.seats[seat]
        worth = count_bits(crowd & members(sight, row.team)) + 0.5 * row.team_size
        worth += armed(sight, seat) * min(row.cards - 1, 3) - 1.5 * regard(sight, temperament, seat)
        for mate in range(sight.table.players):  # a split vote silences nobody in particular
            other = sight.seats[mate]
            seen = (
                other.last_ballot
                if other.ballot == NONE and sight.table.round == 2
                else other.ballot
            )
            worth += 1.5 * (has(own_team(sight), mate) and mate != sight.table.me and seen == seat)
        if worth > most:
            best, most = seat, worth
    return seat_action(sight, best)
