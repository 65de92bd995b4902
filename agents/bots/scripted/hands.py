"""What to do with cards: gather them in one teammate's hand, and shoot when votes will not do."""

from zombi_env.agents.bots.scripted.base import lead_and_duel, my_team, prefer_card
from zombi_env.agents.bots.scripted.bloc import SMALLEST, seat_by_team_size
from zombi_env.agents.bots.scripted.odds import usable_ammo, victim_risk
from zombi_env.agents.bots.scripted.style import Style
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

SHOOT_PERIL = 0.09  # it shoots when the risk of losing a teammate is above this
SHOT_COST = 0.08  # and this much more for each ammo that it takes


@rule
def best_card_holder(sight: Sight, among: int) -> int:
    """Return the seat to hold the team's cards: one with a weapon shown, then the fullest hand."""
    best, most = NONE, -1
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        worth = (64 if row.weapons_shown else 0) + row.cards * sight.table.knows[Part.CARDS]
        if has(among, seat) and worth > most:
            best, most = seat, worth
    return best


@rule
def share_search_card(sight: Sight) -> int:
    """Name who gets a search's second card: a teammate, or else a seat of the smallest team."""
    among = legal_seats(sight)
    if among & my_team(sight):
        return seat_action(sight, best_card_holder(sight, among & my_team(sight)))
    return seat_action(sight, seat_by_team_size(sight, among, SMALLEST))


@rule
def card_to_give(sight: Sight) -> int:
    """Give an opponent the card that it can least use, and a teammate what the team lacks."""
    table = sight.table
    receiver = sight.seats[table.draft.to]
    armed = receiver.weapons_shown > 0 or (table.phase == Phase.SHARE and table.weapons > 0)
    gets_ammo = armed if receiver.teammate else not receiver.weapons_shown
    return prefer_card(sight, Action.AMMO if gets_ammo else Action.WEAPON)


@rule
def should_shoot(sight: Sight, style: int, team: int, trapped: int) -> bool:
    """Return whether to spend ammo on saving the room, rather than risk the victim vote."""
    table = sight.table
    excess = table.zombies[table.room] - count_bits(trapped)
    if not table.night or not table.weapons or not 0 < excess <= table.ammo:
        return False
    if style == Style.STALLER or style == Style.MARTYR:
        return style == Style.STALLER
    edge = usable_ammo(sight, trapped & team) - usable_ammo(sight, trapped & ~team)
    haunters = in_room(sight, table.room) & ~survivors(sight)
    if haunters & ~team and count_bits(haunters & ~team) >= count_bits(haunters & team):
        edge = min(edge, 0) - 1  # whoever holds the ammo must expect to be blocked
    lead, duel = lead_and_duel(sight)
    ours, theirs = count_bits(trapped & team), count_bits(trapped & ~team)
    return victim_risk(ours, theirs, 1.0 * edge, lead, duel) > SHOOT_PERIL + SHOT_COST * excess


@rule
def shoot_or_give(sight: Sight, style: int) -> int:
    """In a card window, shoot if it should, or else pass a card to the team's card holder."""
    table, team = sight.table, my_team(sight)
    trapped = survivors_in(sight, sight.seats[table.me].room)
    if should_shoot(sight, style, team, trapped):
        return spend_action(sight, 1)
    holder = best_card_holder(sight, trapped & team)
    if holder == NONE or holder == table.me:
        return Action.PASS
    if table.weapons and (table.night or sight.seats[holder].weapons_shown) and table.ammo:
        return Action.PASS
    return seat_action(sight, holder)
