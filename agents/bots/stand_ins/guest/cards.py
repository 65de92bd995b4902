"""What it keeps, gives and shoots."""

from zombi_env.agents.bots.stand_ins.guest.opinions import (
    exposure,
    my_team,
    regard,
    seems_armed,
    usable_ammo,
)
from zombi_env.agents.bots.stand_ins.guest.temperament import Trait, fraction, slips, trait
from zombi_env.compiled import (
    Action,
    Phase,
    Sight,
    count_bits,
    has,
    legal_seats,
    rule,
    seat_action,
    spend_action,
    survivors_in,
)


@rule
def pick_card(sight: Sight) -> int:
    """Choose between a weapon and ammo, to keep or to give."""
    table = sight.table
    if table.phase == Phase.KEEP:
        weapon = table.weapons == 0
    elif table.phase == Phase.WINDOW:
        weapon = table.weapons > 1
    else:  # a teammate gets what it lacks, and a rival what it cannot use
        weapon = has(my_team(sight), table.draft.to) != seems_armed(sight, table.draft.to)
    return Action.WEAPON if weapon else Action.AMMO


@rule
def share(sight: Sight, temperament: int) -> int:
    """A search's gift is for a teammate, or else for whoever voted for the searcher."""
    best, most = 0, -100.0
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        due = (
            regard(sight, temperament, seat) - 0.3 * row.team_size + 10 * has(my_team(sight), seat)
        )
        due += (row.last_ballot == sight.table.me) * (0.5 + 2 * trait(temperament, Trait.HONOUR))
        if has(legal_seats(sight), seat) and due > most:
            best, most = seat, due
    return seat_action(sight, best)


@rule
def should_shoot(sight: Sight, temperament: int) -> bool:
    """Shoot only to save the room, and only if a teammate is likely enough to be the victim."""
    table, ammo = sight.table, usable_ammo(sight)
    inside = survivors_in(sight, table.room)
    needed = table.zombies[table.room] - count_bits(inside)
    if not table.night or needed <= 0 or not ammo:
        return False
    for seat in range(table.players):
        row = sight.seats[seat]
        later = table.lap == 1 and row.order > sight.seats[table.me].order
        if has(inside & my_team(sight), seat) and later and seems_armed(sight, seat):
            ammo += max(row.cards - max(row.weapons_shown, 1), 0)
    price = (0.2 - 0.14 * trait(temperament, Trait.DARING)) * (1 + min(needed, 3))
    return needed <= ammo and exposure(sight, inside) > price


@rule
def use_window(sight: Sight, temperament: int, key: int) -> int:
    table = sight.table
    if should_shoot(sight, temperament):
        return spend_action(sight, 1)
    # By day some would rather hold on to their cards.
    willing = table.night or fraction(key, 0) < 0.4 + trait(temperament, Trait.GENEROSITY)
    if not willing or slips(temperament, key):
        return Action.PASS
    best, most = int(Action.PASS), -1
    for seat in range(table.players):
        armed, cards = seems_armed(sight, seat), sight.seats[seat].cards
        useful = table.weapons == 0 if armed else table.weapons > 1
        if has(legal_seats(sight) & my_team(sight), seat) and useful and cards > most:
            best, most = seat_action(sight, seat), cards
    return best
