"""`avenger` repays ballots, pledges and gifts in kind, and says so first. Frozen."""

from zombi_env.agents.bots.held_out.habits import excess, kin, lead, prefer, prowl, restock
from zombi_env.agents.bots.scripted.base import Script, allowed
from zombi_env.arrays import Bytes, Ints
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
    as_sight,
    bonded,
    candidates,
    card_room,
    count_bits,
    entry,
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
def slight(family: int, choice: int, vote: int) -> int:
    """1 for a choice that harms the family, and -1 for one that helps it."""
    if choice == NONE or not has(family, choice):
        return 0
    return 1 if vote == Vote.VICTIM or vote == Vote.BLOCK else -1


@rule
def grudge(sight: Sight, seat: int) -> int:
    """What the team owes this seat. It is public, so teammates agree without a word."""
    row, family = sight.seats[seat], kin(sight)
    owed = slight(family, row.last_ballot, sight.table.last_vote) * (1 + min(row.last_extra, 2))
    owed += 3 if bonded(sight, seat, Bond.BROKE) & family else 0
    return owed - (1 if bonded(sight, seat, Bond.GAVE) & family else 0)


@rule
def judged(sight: Sight, among: int, sign: int) -> int:
    """The most hated of these seats, or with a sign of -1 the least. Size offends too."""
    best, most = NONE, -99
    for seat in range(sight.table.players):
        weight = sign * (grudge(sight, seat) + 2 * sight.seats[seat].team_size)
        if has(among, seat) and weight > most:
            best, most = seat, weight
    return best


@rule
def verdict(sight: Sight, among: int) -> int:
    family, pledge = kin(sight), sight.seats[sight.table.me].pledge
    if pledge != NONE and has(among, pledge):
        return pledge
    if sight.table.vote == Vote.VICTIM:
        return judged(sight, among & ~family, 1) if among & ~family else lowest_bit(among)
    return lowest_bit(among & family) if among & family else judged(sight, among, -1)


@rule
def heeded(sight: Sight) -> int:
    """Today's card as far as it can be trusted: one lie, and a scout is never heard again."""
    table = sight.table
    if table.forecast or table.scout == NONE:
        return table.forecast
    return 0 if sight.seats[table.scout].ledger[Ledger.CLAIMS_FALSE] else table.claim


@rule
def march(sight: Sight) -> int:
    """The family keeps together. In a feud of two teams, or late on, one keeps watch above."""
    table, card = sight.table, heeded(sight)
    late = count_bits(survivors(sight)) <= 4
    if late and lead(sight) < 0:
        return Action.HALL
    watch = late or table.teams == 2 or sight.seats[table.me].team_size == 1
    if watch and lowest_bit(kin(sight) & survivors(sight)) == table.me:
        return Action.ATTIC if table.zombies[Room.ATTIC] < 2 else Action.BASEMENT
    doomed = table.zombies[Room.BASEMENT] + (card if card_room(card) == Room.BASEMENT else 0) > 3
    return Action.HALL if doomed else Action.BASEMENT


@rule
def settle_up(sight: Sight) -> int:
    """Shoot for a family that is outnumbered, and return a card to whoever gave one."""
    table = sight.table
    inside = survivors_in(sight, table.room)
    weak = 2 * count_bits(inside & kin(sight)) <= count_bits(inside) or not inside & ~kin(sight)
    if table.night and table.weapons and weak and 0 < excess(sight, table.room) <= table.ammo:
        return spend_action(sight, 1)
    for seat in range(table.players):
        row = sight.seats[seat]
        spare = table.ammo and not table.weapons and not table.night
        if spare and has(legal_seats(sight), seat) and row.gift_from and not row.gift_to:
            return seat_action(sight, seat)
    return Action.PASS


@rule
def avenger_action(sight: Sight) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    if table.draft.step == Step.EXTRA:  # all that it has, once the family is under attack
        threats = 0
        for seat in range(table.players):
            row = sight.seats[seat]
            threats += slight(kin(sight), row.pledge, table.vote) > 0 or grudge(sight, seat) > 0
        feud = table.vote == Vote.VICTIM and threats and candidates(sight) & kin(sight)
        return spend_action(sight, table.ammo) if feud else Action.PASS
    if table.draft.step == Step.CARD:
        return prefer(sight, Action.AMMO)
    if table.draft.step != Step.FIRST:
        return Action.PASS
    if phase == Phase.ANSWER:
        agreed = table.offer_choice == verdict(sight, candidates(sight))
        return Action.ACCEPT if agreed and grudge(sight, table.offer_from) <= 0 else Action.PASS
    if (phase == Phase.TALK or phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, verdict(sight, named))
    if phase == Phase.BLOCK and named & ~kin(sight):
        return seat_action(sight, judged(sight, named & ~kin(sight), 1))
    if (phase == Phase.CLAIM or phase == Phase.WHISPER) and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.APPLY:
        return march(sight)
    if phase == Phase.WINDOW:
        return settle_up(sight)
    if phase == Phase.KEEP:
        return restock(sight)
    return prowl(sight) if phase == Phase.HAUNT else Action.PASS


@entry
def play_avenger(sights: Bytes, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        actions[index] = allowed(sight, avenger_action(sight), int(keys[index]))


class Avenger(Script):
    _play = staticmethod(play_avenger)
