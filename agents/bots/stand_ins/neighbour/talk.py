"""Claims, pledges, offers and answers."""

from zombi_env.agents.bots.stand_ins.neighbour.ballots import favourite, intention, wish
from zombi_env.agents.bots.stand_ins.neighbour.opinions import own_team, regard, trust
from zombi_env.agents.bots.stand_ins.neighbour.temperament import Trait, level, slips, unit, vice
from zombi_env.compiled import (
    NONE,
    Action,
    Ledger,
    Phase,
    Sight,
    Talk,
    Terms,
    Vote,
    any_of,
    candidates,
    card_room,
    has,
    legal_seats,
    lowest_bit,
    members,
    rule,
    seat_action,
    voters,
)

SILENT = 0.1  # the share of people who never pledge
TALKATIVE = 0.3  # the share who speak up whenever it matters


@rule
def chattiness(temperament: int) -> float:
    grade = (level(temperament, Trait.CHATTINESS) - SILENT) / (1 - SILENT - TALKATIVE)
    return min(1.0, max(0.0, grade))


@rule
def claim(sight: Sight, temperament: int, key: int) -> int:
    table = sight.table
    card, whispering = table.forecast, table.phase == Phase.WHISPER
    if not card or (not whispering and unit(key, 0) > 0.15 + 1.5 * chattiness(temperament)):
        return Action.PASS
    # A lie is cheap when it cannot mislead its own team.
    cheap = table.talk == Talk.WHISPERS or sight.seats[table.me].team_size == 1
    lying = vice(temperament, Trait.LYING)
    if not whispering and unit(key, 1) < (2 * lying if cheap else 0.8 * lying):
        lies = 0
        for other in range(1, 7):
            lies |= (card_room(other) != card_room(card) and not table.used[other - 1]) << other
        card = any_of(lies, key) if lies else card
    return Action.CARD_1 + card - 1


@rule
def pledge(sight: Sight, temperament: int, key: int) -> int:
    table, me, among = sight.table, sight.seats[sight.table.me], legal_seats(sight)
    urge = chattiness(temperament) * (1.5 if table.vote == Vote.VICTIM else 0.9)
    if unit(key, 0) >= urge:
        return Action.PASS
    choice = favourite(sight, temperament, among)
    if choice == me.pledge and unit(key, 1) > level(temperament, Trait.HAGGLING):
        return Action.PASS  # it has said so already
    decoys = among & ~own_team(sight) & ~(1 << choice)
    alone = voters(sight) & own_team(sight) == 1 << table.me  # a bluff would mislead teammates
    bluffs = alone and table.sealed and unit(key, 2) < vice(temperament, Trait.LYING)
    if bluffs and decoys and table.vote == Vote.VICTIM:
        choice = favourite(sight, temperament, decoys)
    return seat_action(sight, choice)


@rule
def pick_listener(sight: Sight, temperament: int, key: int) -> int:
    """Offer a deal to the voter most worth winning over, or to nobody."""
    table, among = sight.table, legal_seats(sight)
    if unit(key, 0) >= level(temperament, Trait.HAGGLING):
        return Action.PASS
    choice, best, most = table.draft.choice, NONE, 0.0
    while among:
        seat = lowest_bit(among)
        among &= among - 1
        row = sight.seats[seat]
        with_choice = row.team == sight.seats[choice].team
        if intention(sight, seat) == choice or (table.vote == Vote.VICTIM and with_choice):
            continue
        hope = 0.5 * regard(sight, temperament, seat) + unit(key, 1 + seat)
        hope += trust(sight, temperament, seat, Ledger.OTHER_DEALS_KEPT) - 0.5
        if table.vote != Vote.VICTIM and not with_choice:  # it may have its own candidate
            hope -= (0.9 + row.candidate) if candidates(sight) & members(sight, row.team) else 0.0
        if hope > most:
            best, most = seat, hope
    return Action.PASS if best == NONE else seat_action(sight, best)


@rule
def pick_terms(sight: Sight, temperament: int, key: int) -> int:
    table = sight.table
    if has(own_team(sight), table.draft.to):
        return Action.REQUEST
    stake = 1.0 if table.vote == Vote.VICTIM else 0.4
    if unit(key, 0) < stake * (1 - level(temperament, Trait.THRIFT)):
        if has(sight.legal, Action.WEAPON) and table.weapons > 1:
            return Action.WEAPON
        if has(sight.legal, Action.AMMO) and (not table.weapons or table.ammo > 1):
            return Action.AMMO
    # With two teams a truce would lapse at once.
    useful = table.teams > 2 and has(sight.legal, Action.TRUCE)
    if useful and unit(key, 1) < 0.3 + 0.7 * level(temperament, Trait.CAUTION):
        return Action.TRUCE
    return Action.REQUEST


@rule
def answer(sight: Sight, temperament: int, key: int) -> int:
    table, me = sight.table, sight.seats[sight.table.me]
    speaker, terms, choice = table.offer_from, table.offer_terms, table.offer_choice
    if slips(temperament, key) or unit(key, 0) > 0.5 + chattiness(temperament):
        return Action.PASS
    price = 0.3 + level(temperament, Trait.CONFORMITY) + regard(sight, temperament, speaker)
    price += 1.5 if has(own_team(sight), speaker) else 0.0
    if terms == Terms.TRUCE:
        price += 1.5 * trust(sight, temperament, speaker, Ledger.OTHER_DEALS_KEPT)
    elif terms != Terms.REQUEST:
        cheats = unit(key, 1) < vice(temperament, Trait.FAITHLESSNESS)
        if cheats and not table.binding:
            return Action.ACCEPT  # the card is paid before the ballot
        price += 0.5 + 2 * level(temperament, Trait.GREED)
        if table.vote != Vote.VICTIM:  # a teammate's place can be bought, its life cannot
            price += 6 * vice(temperament, Trait.SELFISHNESS)
    if me.pledge != NONE and me.pledge != choice:
        price -= 0.5
    wanted = favourite(sight, temperament, candidates(sight))
    cost = wish(sight, temperament, wanted) - wish(sight, temperament, choice)
    return Action.ACCEPT if cost < price else Action.PASS
