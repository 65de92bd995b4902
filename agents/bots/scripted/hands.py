"""What to do with cards: gather them in one teammate's hand, and shoot when votes will not do."""

from zombi_env.agents.bots.scripted.bloc import SMALLEST, either, from_team
from zombi_env.agents.bots.scripted.odds import firepower, peril, standing
from zombi_env.agents.bots.scripted.style import Style, my_team
from zombi_env.compiled import (
    NONE,
    Action,
    Part,
    Phase,
    Sight,
    count_bits,
    has,
    in_room,
    legal_seats,
    rule,
    seat_action,
    spend_action,
    survivors,
    survivors_in,
)

SHOOT_PERIL = 0.09  # it shoots when the team's peril is above this
SHOT_COST = 0.08  # and this much more for each ammo that it takes


@rule
def gunner(sight: Sight, among: int) -> int:
    """Who should hold these teammates' cards: a weapon shown, then the fullest hand."""
    best, most = NONE, -1
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        worth = (64 if row.weapons_shown else 0) + row.cards * sight.table.knows[Part.CARDS]
        if has(among, seat) and worth > most:
            best, most = seat, worth
    return best


@rule
def keep(sight: Sight) -> int:
    if sight.table.weapons:
        return either(sight, Action.AMMO, Action.WEAPON)
    return either(sight, Action.WEAPON, Action.AMMO)


@rule
def share(sight: Sight) -> int:
    among = legal_seats(sight)
    ours = among & my_team(sight)
    return seat_action(sight, gunner(sight, ours) if ours else from_team(sight, among, SMALLEST))


@rule
def card_to_give(sight: Sight) -> int:
    """An opponent gets what it can least use, and a teammate what the team lacks."""
    table = sight.table
    receiver = sight.seats[table.draft.to]
    armed = receiver.weapons_shown > 0 or (table.phase == Phase.SHARE and table.weapons > 0)
    if armed if receiver.teammate else not receiver.weapons_shown:
        return either(sight, Action.AMMO, Action.WEAPON)
    return either(sight, Action.WEAPON, Action.AMMO)


@rule
def should_shoot(sight: Sight, style: int, team: int, trapped: int) -> bool:
    table = sight.table
    excess = table.zombies[table.room] - count_bits(trapped)
    if not table.night or not table.weapons or not 0 < excess <= table.ammo:
        return False
    if style == Style.STALLER or style == Style.MARTYR:
        return style == Style.STALLER
    edge = firepower(sight, trapped & team) - firepower(sight, trapped & ~team)
    haunters = in_room(sight, table.room) & ~survivors(sight)
    if haunters & ~team and count_bits(haunters & ~team) >= count_bits(haunters & team):
        edge = min(edge, 0) - 1  # the gunner must expect to be blocked
    lead, duel = standing(sight)
    risk = peril(count_bits(trapped & team), count_bits(trapped & ~team), 1.0 * edge, lead, duel)
    return risk > SHOOT_PERIL + SHOT_COST * excess


@rule
def use_window(sight: Sight, style: int) -> int:
    table, team = sight.table, my_team(sight)
    trapped = survivors_in(sight, sight.seats[table.me].room)
    if should_shoot(sight, style, team, trapped):
        return spend_action(sight, 1)
    holder = gunner(sight, trapped & team)
    if holder == NONE or holder == table.me:
        return Action.PASS
    if table.weapons and (table.night or sight.seats[holder].weapons_shown) and table.ammo:
        return Action.PASS
    return seat_action(sight, holder)
