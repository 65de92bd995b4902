"""Applying for a room: a few imagined evenings, weighed against habit and whim."""

from zombi_env.agents.bots.stand_ins.neighbour.opinions import (
    expected_card,
    exposure,
    idol,
    lead,
    own_team,
)
from zombi_env.agents.bots.stand_ins.neighbour.temperament import Trait, level, slips, unit, vice
from zombi_env.compiled import (
    NONE,
    Action,
    Code,
    Part,
    Room,
    Sight,
    any_of,
    below,
    card_room,
    count_bits,
    has,
    mix,
    rule,
    survivors,
)

BASEMENT_PLACES = 3
# Worth is counted in survivors of its own team.
ENDING = 1.2  # ending the game while ahead
OWN_SKIN = 0.4  # not being the one eaten, even to the unselfish
SEARCH = 0.3  # a place in tomorrow's search
SCOUTING = 0.25  # tomorrow's attic card, to the most curious
PULL = 0.3  # the room that its style points to


class Style(Code):
    RECKONER = 0  # thinks longest, and has no habit
    HOMEBODY = 1  # has a favourite room
    REPEATER = 2  # asks for yesterday's room
    WANDERER = 3  # asks for the next room round
    FOLLOWER = 4  # goes where its idol goes
    LONER = 5  # avoids a queue at the door
    GAMBLER = 6  # goes by the feeling of the moment


STYLES = len(Style)
FAVOURITES = (Room.HALL, Room.ATTIC, Room.BASEMENT, Room.BASEMENT)


@rule
def guess_room(sight: Sight, seat: int, notice: float, shunned: int, key: int) -> int:
    """Where a seat has applied, or else a guess from the zombies and from its habits."""
    if sight.seats[seat].applied != NONE:
        return sight.seats[seat].applied
    habits, zombies = sight.habits[seat], sight.table.zombies
    total, guess = 0.0, NONE
    for room in range(3):
        weight = 1.0
        if room == Room.ATTIC:
            weight = 0.7 if zombies[room] <= 1 else 0.03
        elif room == Room.BASEMENT:
            weight = 1.5 if zombies[room] <= BASEMENT_PLACES else 0.2
        weight *= 1 + notice * (habits.applied[room] + (habits.last_applied == room + 1))
        weight *= 0.3 if room == shunned else 1.0
        total += weight
        if unit(key, 3 * seat + room) * total < weight:
            guess = room
    return guess


@rule
def admit(queue: int, places: int, key: int) -> int:
    """Who gets through a door, imagined as a lot."""
    while count_bits(queue) > places:
        key = mix(key, 0)
        queue &= ~(1 << any_of(queue, key))
    return queue


@rule
def danger(sight: Sight, room: int, spare: int, told: int, sure: float) -> float:
    """The chance that more than `spare` zombies will be in a room after the attic card."""
    left = fatal = 0
    for card in range(1, 7):
        if not sight.table.used[card - 1]:
            left += 1
            fatal += sight.table.zombies[room] + card * (card_room(card) == room) > spare
    as_told = sight.table.zombies[room] + told * (card_room(told) == room) > spare
    return sure * as_told + (1 - sure) * fatal / max(left, 1)


@rule
def evening_worth(
    sight: Sight, temperament: int, attic: int, basement: int, told: int, sure: float
) -> float:
    """What the night is worth with these seats in the attic and the basement."""
    table = sight.table
    hall = survivors(sight) & ~attic & ~basement
    sizes = (count_bits(hall), count_bits(attic), count_bits(basement))
    change, fear, ends = 0.0, 0.0, 0.0 if hall else 1.0
    for room, crowd in enumerate((hall, attic, basement)):
        if not crowd:
            continue
        inside = has(crowd, table.me)
        spare = sizes[room] - (sizes[room] > max(sizes[(room + 1) % 3], sizes[(room + 2) % 3]))
        spare += table.ammo if inside and table.weapons else 0
        death, ours = danger(sight, room, spare, told, sure), exposure(sight, crowd)
        change += death * ((1 - ours) / (table.teams - 1) - ours)
        if inside:
            fear = death * ours / count_bits(crowd & own_team(sight))
        if room == Room.HALL and sizes[room] == 1:
            ends = death
    worth = change - (OWN_SKIN + vice(temperament, Trait.SELFISHNESS)) * fear
    return worth + (ENDING * ends * min(1.0, max(-1.0, lead(sight) + change)) if ends else 0.0)


@rule
def reckon(sight: Sight, temperament: int, evenings: int, key: int) -> tuple[float, float, float]:
    """The worth of each application, against staying in the hall."""
    me = 1 << sight.table.me
    told, sure = expected_card(sight, temperament)
    notice = level(temperament, Trait.WATCHFULNESS)
    shunned = card_room(sight.table.claim) if sight.table.claim else NONE
    others = survivors(sight) & ~me
    above = beneath = 0.0
    for evening in range(evenings):
        dream, up, down = mix(key, evening), 0, 0
        for seat in range(sight.table.players):
            if has(others, seat):
                room = guess_room(sight, seat, notice, shunned, dream)
                up |= (room == Room.ATTIC) << seat
                down |= (room == Room.BASEMENT) << seat
        attic, basement = admit(up, 1, dream), admit(down, BASEMENT_PLACES, dream)
        joined = me | admit(basement, BASEMENT_PLACES - 1, dream)
        staying = evening_worth(sight, temperament, attic, basement, told, sure)
        gain = evening_worth(sight, temperament, me, basement, told, sure) - staying
        above += gain / (1 + 0.5 * count_bits(up))
        gain = evening_worth(sight, temperament, attic, joined, told, sure) - staying
        beneath += gain * min(1.0, BASEMENT_PLACES / (1 + count_bits(down)))
    return 0.0, above / evenings, beneath / evenings


@rule
def usual_room(sight: Sight, temperament: int, style: int) -> int:
    """The room that its style points to today, or NONE."""
    yesterday = sight.habits[sight.table.me].last_applied - 1
    favourite = FAVOURITES[below(mix(temperament, Trait.FAVOURITE), len(FAVOURITES))]
    if style == Style.HOMEBODY:
        return favourite
    if style == Style.REPEATER:
        return yesterday
    if style == Style.WANDERER:
        return favourite if yesterday == NONE else (yesterday + 1) % 3
    leader = idol(sight, temperament) if style == Style.FOLLOWER else NONE
    if leader != NONE:
        seen = sight.seats[leader].applied
        if seen == NONE:
            return sight.habits[leader].last_applied - 1
        return NONE if seen == Room.ATTIC else seen  # it holds only one
    if style == Style.LONER:
        up = down = 0
        for seat in range(sight.table.players):
            if sight.seats[seat].alive and seat != sight.table.me:
                seen = sight.seats[seat].applied
                room = sight.habits[seat].last_applied - 1 if seen == NONE else seen
                up, down = up + (room == Room.ATTIC), down + (room == Room.BASEMENT)
        return Room.BASEMENT if down < BASEMENT_PLACES else Room.HALL if up else Room.ATTIC
    return NONE


@rule
def apply(sight: Sight, temperament: int, key: int) -> int:
    style = below(mix(temperament, Trait.STYLE), STYLES)
    worths = reckon(sight, temperament, 6 if style == Style.RECKONER else 3, mix(key, 0))
    usual = usual_room(sight, temperament, style)
    # A slip is a bad guess at the danger. Nobody walks blindly into a room that is full of zombies.
    care = 0.4 if slips(temperament, key) else 1 + 2 * level(temperament, Trait.CAUTION)
    whim = 0.6 if style == Style.GAMBLER else 0.05 if style == Style.RECKONER else 0.15
    out_of_cards = sight.table.deck == 0 and sight.table.knows[Part.CARDS]
    lures = (
        0.0,
        SCOUTING * level(temperament, Trait.CURIOSITY),
        0.0 if out_of_cards else SEARCH * (0.3 + level(temperament, Trait.GREED)),
    )
    best, most = NONE, -1e9
    for room in range(3):
        appeal = care * worths[room] + lures[room] + PULL * (room == usual)
        appeal += whim * unit(key, 1 + room)
        if appeal > most:
            best, most = room, appeal
    return Action.HALL + best
