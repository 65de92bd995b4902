"""Keeping, giving and shooting."""

from zombi_env.agents.bots.stand_ins.neighbour.opinions import armed, exposure, own_team, regard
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
    Action,
    Phase,
    Sight,
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    rule,
    seat_action,
    spend_action,
    survivors_in,
)


@rule
def prefer(sight: Sight, weapon: bool) -> int:
    """The kind of card that it wants to name, or the other if that is all there is."""
    if has(sight.legal, Action.WEAPON) and (weapon or not has(sight.legal, Action.AMMO)):
        return Action.WEAPON
    return Action.AMMO


@rule
def keep(sight: Sight, temperament: int, key: int) -> int:
    return prefer(sight, (sight.table.weapons == 0) != slips(temperament, key))


@rule
def dearest(sight: Sight, temperament: int, among: int) -> int:
    """Whom it would best like to have a card: a teammate, or else a friend from a weak team."""
    best, most = NONE, -1e9
    while among:
        seat = lowest_bit(among)
        among &= among - 1
        worth = regard(sight, temperament, seat)
        if has(own_team(sight), seat):
            worth += 4.0
        else:
            worth -= 0.5 * sight.seats[seat].team_size + 0.5 * armed(sight, seat)
        if worth > most:
            best, most = seat, worth
    return best


@rule
def pick_card(sight: Sight) -> int:
    table, to = sight.table, sight.table.draft.to
    if table.phase == Phase.WINDOW:
        return prefer(sight, table.weapons > 1 and not armed(sight, to))
    if has(own_team(sight), to):
        return prefer(sight, not armed(sight, to))
    return prefer(sight, armed(sight, to))  # what a rival has least use for


@rule
def shoots(sight: Sight, temperament: int) -> bool:
    table, me = sight.table, sight.seats[sight.table.me]
    crowd, today = survivors_in(sight, me.room), mood(sight, temperament)
    needed, thrift = table.zombies[me.room] - count_bits(crowd), level(temperament, Trait.THRIFT)
    if not table.night:  # the trigger-happy cannot wait for the night
        return table.ammo > 2 and unit(today, 0) < 0.15 - thrift
    if needed <= 0:
        return False
    hoped = 0
    for seat in range(table.players):
        row = sight.seats[seat]
        if has(crowd & own_team(sight), seat) and row.order > me.order and armed(sight, seat):
            hoped += max(0, row.cards - 1)
    if needed > table.ammo + hoped:
        return False
    # The hard-headed let a vote go ahead if a rival is likely to lose it.
    worry = exposure(sight, crowd) + 0.5 * level(temperament, Trait.MERCY)
    return worry + 0.2 * unit(today, 1) > 0.3 + 0.35 * thrift + 0.05 * needed


@rule
def window(sight: Sight, temperament: int, key: int) -> int:
    table, near, today = sight.table, legal_seats(sight), mood(sight, temperament)
    if slips(temperament, key):
        return Action.PASS
    if has(sight.legal, spend_action(sight, 1)) and shoots(sight, temperament):
        return spend_action(sight, 1)
    if unit(today, 2) < vice(temperament, Trait.SELFISHNESS):
        return Action.PASS
    gunners = 0
    for seat in range(table.players):
        gunners |= armed(sight, seat) << seat
    mates, wanting = near & own_team(sight), 0
    if table.weapons > 1:
        wanting = mates & ~gunners
    elif table.ammo and not table.weapons:
        wanting = mates & gunners
    if wanting:
        return seat_action(sight, dearest(sight, temperament, wanting))
    if table.ammo and not table.weapons and table.night:
        # With its life at stake it will arm a rival, who is in the same plight.
        crowd = survivors_in(sight, table.room)
        needed = table.zombies[table.room] - count_bits(crowd)
        hopeful = unit(today, 3) < level(temperament, Trait.CREDULITY) * exposure(sight, crowd)
        if near & gunners and 0 < needed <= table.ammo and hopeful:
            return seat_action(sight, dearest(sight, temperament, near & gunners))
    return Action.PASS
