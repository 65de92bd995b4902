"""Pledges, offers and answers."""

from zombi_env.agents.bots.stand_ins.guest.opinions import (
    largest_group,
    my_team,
    regard,
    reliability,
)
from zombi_env.agents.bots.stand_ins.guest.temperament import Trait, fraction, slyness, trait, whim
from zombi_env.agents.bots.stand_ins.guest.votes import appeal, declared, favourite
from zombi_env.compiled import (
    NONE,
    Action,
    Bond,
    Sight,
    Terms,
    Vote,
    bonded,
    candidates,
    has,
    legal_seats,
    members,
    rule,
    seat_action,
    survivors,
    voters,
)


@rule
def at_stake(sight: Sight) -> bool:
    """Whether the vote could fall on a teammate, and could also not."""
    return candidates(sight) & my_team(sight) != 0 and candidates(sight) & ~my_team(sight) != 0


@rule
def all_strangers(sight: Sight) -> bool:
    """A search with no two teammates, where one may back another in the hope of the gift."""
    first_search = sight.table.vote == Vote.SEARCH and sight.table.round == 1
    return first_search and largest_group(sight, voters(sight)) == 1


@rule
def truce_matters(sight: Sight, seat: int) -> bool:
    """A truce needs a third team to turn on, and one a day with a seat is enough."""
    others = survivors(sight) & ~my_team(sight) & ~members(sight, sight.seats[seat].team)
    return others != 0 and not has(bonded(sight, sight.table.me, Bond.TRUCE), seat)


@rule
def pledge(sight: Sight, temperament: int, key: int) -> int:
    table, me = sight.table, sight.seats[sight.table.me]
    choice = favourite(sight, temperament, legal_seats(sight), False)
    urge = 0.15 + 0.8 * trait(temperament, Trait.CHATTER)
    if choice == me.pledge:
        urge *= 0.5 * trait(temperament, Trait.HAGGLING)  # it speaks again only to canvass
    elif not at_stake(sight):
        urge *= 0.5
    elif table.vote == Vote.VICTIM:
        urge += 0.35
    return seat_action(sight, choice) if fraction(key, 0) < urge else Action.PASS


@rule
def pick_listener(sight: Sight, temperament: int, key: int) -> int:
    """Ask a stray teammate, or the friendliest rival who has no team of its own to vote for."""
    table, choice = sight.table, sight.table.draft.choice
    victim, mine = table.vote == Vote.VICTIM, sight.seats[table.me].pledge
    urge = trait(temperament, Trait.HAGGLING) * (1.3 if victim else 0.7)
    if choice != mine and fraction(key, 0) > urge * (1.0 if at_stake(sight) else 0.3):
        return Action.PASS
    best, most = int(Action.PASS), -0.5
    for seat in range(table.players):
        if not has(legal_seats(sight), seat) or declared(sight, seat) == choice or seat == choice:
            continue
        team = members(sight, sight.seats[seat].team)
        hope = regard(sight, temperament, seat) + 0.5 * whim(sight, temperament, seat)
        if (victim and has(team, choice)) or (choice == mine and declared(sight, seat) != NONE):
            continue
        if has(team, table.me):
            hope = 1.0 if declared(sight, seat) != NONE else -0.2
        elif not victim and team & candidates(sight) and not all_strangers(sight):
            continue
        if hope > most:
            best, most = seat_action(sight, seat), hope
    return best


@rule
def pick_terms(sight: Sight, temperament: int, key: int) -> int:
    table, legal = sight.table, sight.legal
    if has(my_team(sight), table.draft.to) or not at_stake(sight) or table.vote == Vote.SEARCH:
        return Action.REQUEST
    victim = table.vote == Vote.VICTIM
    if (
        has(legal, Action.TRUCE)
        and truce_matters(sight, table.draft.to)
        and (victim or fraction(key, 0) < 0.5)
    ):
        return Action.TRUCE
    # It pays only with what it cannot use.
    if fraction(key, 1) < trait(temperament, Trait.HAGGLING) * (1.5 if victim else 0.6):
        if has(legal, Action.AMMO) and not table.weapons:
            return Action.AMMO
        if has(legal, Action.WEAPON) and table.weapons > 1:
            return Action.WEAPON
    return Action.REQUEST


@rule
def answer(sight: Sight, temperament: int, key: int) -> int:
    table, ours = sight.table, my_team(sight)
    speaker, choice, terms = table.offer_from, table.offer_choice, table.offer_terms
    paid = terms == Terms.AMMO or terms == Terms.WEAPON
    tempted = slyness(temperament) * (1.2 if paid else 0.4 * table.sealed)
    if not table.binding and not has(ours, speaker) and fraction(key, 0) < tempted:
        return Action.ACCEPT  # it says yes now, and will see about the vote
    sweetener = 0.8 * trait(temperament, Trait.DEFERENCE)
    if has(ours, speaker):
        sweetener += 1.0
    else:
        sweetener += regard(sight, temperament, speaker) + reliability(sight, speaker) - 1
        sweetener += 1.2 * paid + 1.0 * (terms == Terms.TRUCE and truce_matters(sight, speaker))
        sweetener += 2.5 * all_strangers(sight)
    preferred = favourite(sight, temperament, candidates(sight), False)
    cost = appeal(sight, temperament, preferred, False) - appeal(sight, temperament, choice, False)
    if sight.seats[table.me].pledge == preferred and choice != preferred:
        cost += trait(temperament, Trait.HONOUR)
    return Action.ACCEPT if sweetener >= cost else Action.PASS
