"""`merchant` puts a price on every ballot, and trades cards and truces for votes. Frozen."""

from zombi_env.agents.bots.held_out.habits import excess, kin, lead, prefer, prowl, restock
from zombi_env.agents.bots.scripted.base import Script, allowed
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    NONE,
    Action,
    Ledger,
    Phase,
    Room,
    Sight,
    Step,
    Terms,
    Vote,
    applicants,
    as_sight,
    candidates,
    count_bits,
    entry,
    has,
    legal_seats,
    protected,
    rule,
    seat_action,
    spend_action,
    survivors,
)


@rule
def worth(sight: Sight, seat: int) -> int:
    """What a ballot for this seat earns. A candidate in demand is more likely to pay off."""
    row, me = sight.seats[seat], sight.seats[sight.table.me]
    demand = min(row.pledges - (me.pledge == seat) + row.votes, 3)
    if sight.table.vote == Vote.VICTIM or sight.table.phase == Phase.BLOCK:
        if row.teammate:
            return -20 - (seat == sight.table.me)
        return 4 * row.team_size + demand - (8 if has(protected(sight, me.seat), seat) else 0)
    glut = sight.table.places > 1 and demand > 1 and sight.table.teams == 2  # a place is assured
    return (7 if glut else 8 + demand) if row.teammate else -row.team_size


@rule
def best_buy(sight: Sight, among: int) -> int:
    best = NONE
    for seat in range(sight.table.players):
        if has(among, seat) and (best == NONE or worth(sight, seat) > worth(sight, best)):
            best = seat
    return best


@rule
def customer(sight: Sight, among: int, key: int) -> int:
    """A voter of a third team, with the best credit, who is not yet on our side."""
    table, best, most = sight.table, NONE, -8
    choice = sight.seats[table.draft.choice]
    for seat in range(table.players):
        row = sight.seats[seat]
        credit = row.ledger[Ledger.OTHER_DEALS_KEPT] - 2 * row.ledger[Ledger.OTHER_DEALS_BROKEN]
        credit = 2 * credit - row.team_size - row.candidate + ((key >> seat) & 1)
        third = not row.teammate and row.team != choice.team and row.pledge != choice.seat
        if has(among, seat) and third and credit > most:
            best, most = seat, credit
    return best


@rule
def price(sight: Sight) -> int:
    """A truce where it protects us, else a card that we cannot use, else a plain request."""
    table = sight.table
    if has(sight.legal, Action.TRUCE) and (table.vote == Vote.VICTIM or lead(sight) >= 0):
        return Action.TRUCE
    if has(sight.legal, Action.AMMO) and (not table.weapons or table.ammo > 2):
        return Action.AMMO
    spare = table.weapons > 1 and has(sight.legal, Action.WEAPON)
    return Action.WEAPON if spare else Action.REQUEST


@rule
def takes(sight: Sight) -> bool:
    table = sight.table
    pay = 0 if table.offer_terms == Terms.REQUEST else 3
    if table.offer_terms == Terms.WEAPON and not table.weapons:
        pay = 5
    return worth(sight, table.offer_choice) + pay >= worth(
        sight, best_buy(sight, candidates(sight))
    )


@rule
def book(sight: Sight) -> int:
    """The first partner to speak books the attic, and the rest the basement while it is safe."""
    table = sight.table
    if lead(sight) < 0 and count_bits(survivors(sight)) <= 4:
        return Action.HALL
    booked = applicants(sight, Room.ATTIC) & kin(sight)
    if not booked and table.zombies[Room.ATTIC] + (table.forecast == 1) < 2:
        return Action.ATTIC
    coming = table.forecast if 1 < table.forecast < 4 else 0
    return Action.BASEMENT if table.zombies[Room.BASEMENT] + coming < 4 else Action.HALL


@rule
def merchant_action(sight: Sight, key: int) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    me, step = sight.seats[table.me], table.draft.step
    if step == Step.OFFER_TO:
        buyer = customer(sight, named, key)
        return Action.PASS if buyer == NONE else seat_action(sight, buyer)
    if step == Step.TERMS:
        return price(sight)
    if step == Step.EXTRA:  # one vote is the cheapest way to win a tie
        needed = table.vote == Vote.VICTIM and candidates(sight) & kin(sight)
        return spend_action(sight, 1) if needed else Action.PASS
    if step == Step.CARD:
        return prefer(sight, Action.AMMO)
    if phase == Phase.ANSWER:
        return Action.ACCEPT if takes(sight) else Action.PASS
    if phase == Phase.VOTE and me.committed and me.pledge != NONE and has(named, me.pledge):
        return seat_action(sight, me.pledge)  # a contract binds it; a mere pledge is a quote
    if (phase == Phase.TALK or phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, best_buy(sight, named))
    if phase == Phase.BLOCK and named & ~kin(sight):
        return seat_action(sight, best_buy(sight, named & ~kin(sight)))
    if phase == Phase.WINDOW and table.night and 0 < excess(sight, table.room) <= table.ammo:
        return spend_action(sight, 1)
    if phase == Phase.APPLY:
        return book(sight)
    if phase == Phase.KEEP:
        return restock(sight)
    return prowl(sight) if phase == Phase.HAUNT else Action.PASS


@entry
def play_merchant(sights: Bytes, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        sight, key = as_sight(sights[index]), int(keys[index])
        actions[index] = allowed(sight, merchant_action(sight, key), key)


class Merchant(Script):
    _play = staticmethod(play_merchant)
