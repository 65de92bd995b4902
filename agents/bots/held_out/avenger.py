"""`avenger` repays ballots, pledges and gifts in kind, and says so first. Frozen."""

from zombi_env.agents.bots.held_out.habits import default_action, losing_endgame
from zombi_env.agents.bots.scripted.base import (
    Script,
    compile_batch_loop,
    has_ammo_to_save_room,
    my_team,
)
from zombi_env.compiled import (
    NONE,
    Action,
    Bond,
    Ledger,
    Phase,
    Room,
    Sight,
    Step,
    Vote,
    bonded,
    candidates,
    card_room,
    count_bits,
    has,
    legal_seats,
    lowest_bit,
    rule,
    seat_action,
    spend_action,
    survivors,
    survivors_in,
)


@rule
def harm_to_team(team: int, choice: int, vote: int) -> int:
    """Return 1 if voting for `choice` harms the team, -1 if it helps, and else 0."""
    if choice == NONE or not has(team, choice):
        return 0
    return 1 if vote == Vote.VICTIM or vote == Vote.BLOCK else -1


@rule
def grudge(sight: Sight, seat: int) -> int:
    """Return the team's grudge against a seat, from its last ballot, broken deals and gifts."""
    row, team = sight.seats[seat], my_team(sight)
    owed = harm_to_team(team, row.last_ballot, sight.table.last_vote) * (1 + min(row.last_extra, 2))
    owed += 3 if bonded(sight, seat, Bond.BROKE) & team else 0
    return owed - (1 if bonded(sight, seat, Bond.GAVE) & team else 0)


@rule
def seat_by_grudge(sight: Sight, among: int, sign: int) -> int:
    """Return the seat with the highest grudge and team size, or with `sign` -1 the lowest."""
    best, most = NONE, -99
    for seat in range(sight.table.players):
        weight = sign * (grudge(sight, seat) + 2 * sight.seats[seat].team_size)
        if has(among, seat) and weight > most:
            best, most = seat, weight
    return best


@rule
def pick_candidate(sight: Sight, among: int) -> int:
    """Keep its pledge. Otherwise vote its worst enemy to be eaten, or a teammate into a room."""
    team, pledge = my_team(sight), sight.seats[sight.table.me].pledge
    if pledge != NONE and has(among, pledge):
        return pledge
    if sight.table.vote == Vote.VICTIM:
        return seat_by_grudge(sight, among & ~team, 1) if among & ~team else lowest_bit(among)
    return lowest_bit(among & team) if among & team else seat_by_grudge(sight, among, -1)


@rule
def believed_card(sight: Sight) -> int:
    """Return today's attic card, or 0. A scout that has ever lied is not believed."""
    table = sight.table
    if table.forecast or table.scout == NONE:
        return table.forecast
    return 0 if sight.seats[table.scout].ledger[Ledger.CLAIMS_FALSE] else table.claim


@rule
def apply_for_room(sight: Sight) -> int:
    """Keep the team together. With two teams, or late in the game, one goes to the attic."""
    table, card = sight.table, believed_card(sight)
    late = count_bits(survivors(sight)) <= 4
    if losing_endgame(sight):
        return Action.HALL
    watch = late or table.teams == 2 or sight.seats[table.me].team_size == 1
    if watch and lowest_bit(my_team(sight) & survivors(sight)) == table.me:
        return Action.ATTIC if table.zombies[Room.ATTIC] < 2 else Action.BASEMENT
    doomed = table.zombies[Room.BASEMENT] + (card if card_room(card) == Room.BASEMENT else 0) > 3
    return Action.HALL if doomed else Action.BASEMENT


@rule
def shoot_or_repay_gift(sight: Sight) -> int:
    """Shoot if the team could be outvoted in this room, or give a card back to a giver."""
    table = sight.table
    inside, team = survivors_in(sight, table.room), my_team(sight)
    weak = 2 * count_bits(inside & team) <= count_bits(inside) or not inside & ~team
    if table.weapons and weak and has_ammo_to_save_room(sight):
        return spend_action(sight, 1)
    for seat in range(table.players):
        row = sight.seats[seat]
        spare = table.ammo and not table.weapons and not table.night
        if spare and has(legal_seats(sight), seat) and row.gift_from and not row.gift_to:
            return seat_action(sight, seat)
    return Action.PASS


@rule
def choose_action(sight: Sight, variant: int, key: int) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    team = my_team(sight)
    if table.draft.step == Step.EXTRA:  # all that it has, once the team is under attack
        threats = 0
        for seat in range(table.players):
            hostile = harm_to_team(team, sight.seats[seat].pledge, table.vote) > 0
            threats += hostile or grudge(sight, seat) > 0
        feud = table.vote == Vote.VICTIM and threats and candidates(sight) & team
        return spend_action(sight, table.ammo) if feud else Action.PASS
    if table.draft.step != Step.FIRST:
        return default_action(sight)
    if phase == Phase.ANSWER:
        agreed = table.offer_choice == pick_candidate(sight, candidates(sight))
        return Action.ACCEPT if agreed and grudge(sight, table.offer_from) <= 0 else Action.PASS
    if (phase == Phase.TALK or phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, pick_candidate(sight, named))
    if phase == Phase.BLOCK and named & ~team:
        return seat_action(sight, seat_by_grudge(sight, named & ~team, 1))
    if (phase == Phase.CLAIM or phase == Phase.WHISPER) and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.APPLY:
        return apply_for_room(sight)
    return shoot_or_repay_gift(sight) if phase == Phase.WINDOW else default_action(sight)


class Avenger(Script):
    _play = compile_batch_loop(__name__)
