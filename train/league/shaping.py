"""The trainer's costs and noise, which keep talk meaningful. Sets of actions are bit sets."""

import numpy as np

from zombi_env.agents.bots.neural.manners import breaking
from zombi_env.arrays import Bytes, Flags, Floats
from zombi_env.compiled import (
    ATTIC_CARDS,
    NONE,
    PASS,
    Action,
    Card,
    Code,
    Phase,
    Sight,
    Step,
    Vote,
    as_sight,
    candidates,
    count_bits,
    entry,
    has,
    lowest_bit,
    members,
    rule,
    seat_action,
    seat_actions,
)
from zombi_env.train.settings.config import Guidance


class Kind(Code):
    """What an action is. Each kind after PLAIN has the name of the setting that gives its cost."""

    ILLEGAL = 0
    PLAIN = 1
    BROKEN_PROMISE = 2
    FALSE_CLAIM = 3
    SILENCE = 4
    DISSENT = 5
    OFFER = 6
    HAND_BACK = 7
    REFUSAL = 8
    DISLOYALTY = 9


def costs_by_kind(guidance: Guidance, deceit_scale: float) -> Floats:
    """The cost of each Kind, with those of broken promises and false claims multiplied."""
    costs = {kind: getattr(guidance, kind.word) if kind > Kind.PLAIN else 0 for kind in Kind}
    for kind in (Kind.BROKEN_PROMISE, Kind.FALSE_CLAIM):
        costs[kind] *= deceit_scale
    return np.array(list(costs.values()), np.float32)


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
    """In a vote for one place where teammates have pledged, the actions that join none of them."""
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


@rule
def refusing(sight: Sight) -> int:
    table = sight.table
    return PASS if table.phase == Phase.ANSWER and sight.seats[table.offer_from].teammate else 0


@rule
def refusing_in_vain(sight: Sight) -> int:
    """A refusal to give a teammate what the seat has pledged anyway."""
    return refusing(sight) if sight.seats[sight.table.me].pledge == sight.table.offer_choice else 0


@rule
def betraying(sight: Sight) -> int:
    """While an opponent stands, the actions that commit the seat to a victim of its own team."""
    table, team = sight.table, members(sight, sight.seats[sight.table.me].team)
    if table.vote != Vote.VICTIM or table.phase == Phase.BLOCK or not candidates(sight) & ~team:
        return 0
    if table.phase == Phase.ANSWER:
        return has(team, table.offer_choice) << Action.ACCEPT
    return seat_actions(sight, team) if table.draft.step == Step.FIRST else 0


@rule
def label_actions(sight: Sight, defector: bool, kinds: Bytes) -> None:
    """Write the Kind of each legal action. A defector pays no costs, so its actions are PLAIN."""
    breaks, lies, withholds = breaking(sight), lying(sight), withholding(sight)
    dissents, offers, returns = dissenting(sight), offering(sight), handing_back(sight)
    refuses, betrays = refusing(sight), betraying(sight) | refusing_in_vain(sight)
    legal = sight.legal
    while legal:
        action = lowest_bit(legal)
        legal &= legal - 1
        kind = Kind.HAND_BACK if has(returns, action) else Kind.PLAIN
        kind = Kind.OFFER if has(offers, action) else kind
        kind = Kind.SILENCE if has(withholds, action) else kind
        kind = Kind.FALSE_CLAIM if has(lies, action) else kind
        kind = Kind.DISSENT if has(dissents, action) else kind
        kind = Kind.REFUSAL if has(refuses, action) else kind
        kind = Kind.DISLOYALTY if has(betrays, action) else kind
        kind = Kind.BROKEN_PROMISE if has(breaks, action) else kind
        kinds[action] = Kind.PLAIN if defector else kind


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
