"""What keeps talk meaningful. These costs and this noise are the trainer's, never the game's."""

from zombi_env.arrays import Bytes, Flags, Floats
from zombi_env.compiled import (
    ATTIC_CARDS,
    NONE,
    PASS,
    Action,
    Card,
    Phase,
    Sight,
    Step,
    as_sight,
    count_bits,
    entry,
    has,
    rule,
    seat_action,
    seat_actions,
)


@rule
def lying(sight: Sight) -> int:
    table = sight.table
    if table.phase != Phase.CLAIM and table.phase != Phase.WHISPER:
        return 0
    return ATTIC_CARDS & ~(1 << (Action.CARD_1 + table.forecast - 1))


@rule
def withholding(sight: Sight) -> int:
    """A pass by a seat that has not pledged, or by the scout."""
    table = sight.table
    unpledged = table.draft.step == Step.FIRST and sight.seats[table.me].pledge == NONE
    return PASS if table.phase == Phase.CLAIM or (table.phase == Phase.TALK and unpledged) else 0


@rule
def dissenting(sight: Sight) -> int:
    """With one place at stake and teammates' pledges heard, all that does not join one of them."""
    table, backed = sight.table, 0
    free = table.draft.step == Step.FIRST and sight.seats[table.me].pledge == NONE
    if not free or table.places != 1 or (table.phase != Phase.VOTE and table.phase != Phase.TALK):
        return 0
    for seat in range(table.players):
        if sight.seats[seat].teammate and sight.seats[seat].pledge != NONE:
            backed |= 1 << sight.seats[seat].pledge
    return sight.legal & ~seat_actions(sight, backed) if backed else 0


@rule
def offering(sight: Sight) -> int:
    return sight.legal & ~PASS if sight.table.draft.step == Step.OFFER_TO else 0


@rule
def handing_back(sight: Sight) -> int:
    """In a window, a gift to a seat of the kind of card that it last gave."""
    table, actions = sight.table, 0
    for seat in range(table.players if table.phase == Phase.WINDOW else 0):
        card = sight.seats[seat].gift_from
        other_kind = table.ammo if card == Card.WEAPON else table.weapons
        if card and table.draft.step == Step.FIRST and not other_kind:
            actions |= 1 << seat_action(sight, seat)
        if card and table.draft.to == seat:
            actions |= 1 << (Action.WEAPON + card - Card.WEAPON)
    return actions


@entry
def add_pledge_noise(sights: Bytes, share: float, defectors: Flags, probabilities: Floats) -> None:
    """Make a share of pledges at random. Without surprises a teammate has no need to listen."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        pledges = sight.legal & ~PASS
        pledging = sight.table.phase == Phase.TALK and sight.table.draft.step == Step.FIRST
        if pledging and pledges and not defectors[index]:
            for action in range(probabilities.shape[1]):
                uniform = 1 / count_bits(pledges) if has(pledges, action) else 0.0
                probabilities[index, action] += share * (uniform - probabilities[index, action])
