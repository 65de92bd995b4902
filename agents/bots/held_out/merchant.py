"""`merchant` puts a price on every ballot, and trades cards and truces for votes. Frozen."""

from zombi_env.agents.bots.held_out.habits import default_action, losing_endgame
from zombi_env.agents.bots.scripted.base import (
    Script,
    compile_batch_loop,
    lead_and_duel,
    my_team,
    name_seat_or_pass,
    prefer_card,
)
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
    candidates,
    has,
    legal_seats,
    protected,
    rule,
    seat_action,
    spend_action,
)


@rule
def ballot_worth(sight: Sight, seat: int) -> int:
    """Return what a ballot for this seat is worth. One that others back is more likely to win."""
    row, me = sight.seats[seat], sight.seats[sight.table.me]
    demand = min(row.pledges - (me.pledge == seat) + row.votes, 3)
    if sight.table.vote == Vote.VICTIM or sight.table.phase == Phase.BLOCK:
        if row.teammate:
            return -20 - (seat == sight.table.me)
        return 4 * row.team_size + demand - (8 if has(protected(sight, me.seat), seat) else 0)
    glut = sight.table.places > 1 and demand > 1 and sight.table.teams == 2  # a place is assured
    return (7 if glut else 8 + demand) if row.teammate else -row.team_size


@rule
def best_candidate(sight: Sight, among: int) -> int:
    """Return the one of these seats whose ballot is worth most, or NONE."""
    best, most = NONE, -(2**31)
    for seat in range(sight.table.players):
        if has(among, seat) and ballot_worth(sight, seat) > most:
            best, most = seat, ballot_worth(sight, seat)
    return best


@rule
def deal_partner(sight: Sight, among: int, key: int) -> int:
    """Return whom to offer a deal: the most reliable undecided voter of a third team, or NONE."""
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
def deal_terms(sight: Sight) -> int:
    """Offer a truce where it protects the team, else a spare card, else a plain request."""
    table, lead = sight.table, lead_and_duel(sight)[0]
    if has(sight.legal, Action.TRUCE) and (table.vote == Vote.VICTIM or lead >= 0):
        return Action.TRUCE
    if has(sight.legal, Action.AMMO) and (not table.weapons or table.ammo > 2):
        return Action.AMMO
    spare = table.weapons > 1 and has(sight.legal, Action.WEAPON)
    return Action.WEAPON if spare else Action.REQUEST


@rule
def accepts_offer(sight: Sight) -> bool:
    """Return whether the offer's candidate and payment are worth as much as its own choice."""
    table = sight.table
    pay = 0 if table.offer_terms == Terms.REQUEST else 3
    if table.offer_terms == Terms.WEAPON and not table.weapons:
        pay = 5
    favourite = best_candidate(sight, candidates(sight))
    return ballot_worth(sight, table.offer_choice) + pay >= ballot_worth(sight, favourite)


@rule
def apply_for_room(sight: Sight) -> int:
    """The first teammate applies for the attic, and the rest for the basement while it is safe."""
    table = sight.table
    if losing_endgame(sight):
        return Action.HALL
    booked = applicants(sight, Room.ATTIC) & my_team(sight)
    if not booked and table.zombies[Room.ATTIC] + (table.forecast == 1) < 2:
        return Action.ATTIC
    coming = table.forecast if 1 < table.forecast < 4 else 0
    return Action.BASEMENT if table.zombies[Room.BASEMENT] + coming < 4 else Action.HALL


@rule
def choose_action(sight: Sight, variant: int, key: int) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    me, step = sight.seats[table.me], table.draft.step
    if step == Step.OFFER_TO:
        return name_seat_or_pass(sight, deal_partner(sight, named, key))
    if step == Step.TERMS:
        return deal_terms(sight)
    if step == Step.EXTRA:  # one vote is the cheapest way to win a tie
        needed = table.vote == Vote.VICTIM and candidates(sight) & my_team(sight)
        return spend_action(sight, 1) if needed else Action.PASS
    if step == Step.CARD:
        return prefer_card(sight, Action.AMMO)
    if phase == Phase.ANSWER:
        return Action.ACCEPT if accepts_offer(sight) else Action.PASS
    if phase == Phase.VOTE and me.committed and me.pledge != NONE and has(named, me.pledge):
        return seat_action(sight, me.pledge)  # it keeps a deal, but not a mere pledge
    if (phase == Phase.TALK or phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, best_candidate(sight, named))
    if phase == Phase.BLOCK and named & ~my_team(sight):
        return seat_action(sight, best_candidate(sight, named & ~my_team(sight)))
    return apply_for_room(sight) if phase == Phase.APPLY else default_action(sight)


class Merchant(Script):
    _play = compile_batch_loop(__name__)
