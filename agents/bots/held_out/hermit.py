"""`hermit` shelters, hoards and shoots. It believes nobody, and only ever whispers. Frozen."""

from zombi_env.agents.bots.held_out.habits import excess, kin, lead, prefer, prowl, restock
from zombi_env.agents.bots.scripted.base import Script, allowed
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import (
    NONE,
    Action,
    Phase,
    Room,
    Sight,
    Step,
    Vote,
    applicants,
    as_sight,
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
    voters,
)


@rule
def threat(sight: Sight, among: int) -> int:
    """Of the largest team among these, the seat with most cards."""
    best, most = NONE, -1
    for seat in range(sight.table.players):
        row = sight.seats[seat]
        weight = 64 * row.team_size + (row.cards if seat != sight.table.me else 0)
        if has(among, seat) and weight > most:
            best, most = seat, weight
    return best


@rule
def shelter(sight: Sight) -> int:
    table = sight.table
    card = table.forecast or table.whisper
    coming = card if card and card_room(card) != Room.HALL else 0
    if lead(sight) < 0 and count_bits(survivors(sight)) <= 4:
        return Action.HALL  # an empty hall would end a lost game
    guard = table.ammo if table.weapons else 0
    attic = table.zombies[Room.ATTIC] + (1 if coming == 1 else 0)
    if attic <= 1 + guard and lowest_bit(kin(sight) & survivors(sight)) == table.me:
        return Action.ATTIC
    basement = table.zombies[Room.BASEMENT] + (coming if coming > 1 else 0)
    company = count_bits(applicants(sight, Room.BASEMENT) & kin(sight))
    return Action.BASEMENT if basement <= 3 + guard or company else Action.HALL


@rule
def lodger(sight: Sight, among: int) -> int:
    """With one rival team there are votes enough to open the basement for two."""
    table, own = sight.table, among & kin(sight)
    if not own:
        return lowest_bit(among & ~(1 << threat(sight, among)) or among)
    rank = count_bits(kin(sight) & voters(sight) & ((1 << table.me) - 1))
    if table.places > 1 and table.teams == 2 and rank % 2:
        own = own & (own - 1) or own
    return lowest_bit(own)


@rule
def outvoted(sight: Sight) -> int:
    """The extra votes that would put the team's ballots ahead of any one other team's."""
    own, most = count_bits(voters(sight) & kin(sight)), 0
    for team in range(sight.table.teams):
        heads = 0
        for seat in range(sight.table.players):
            row = sight.seats[seat]
            heads += 1 if row.voter and row.team == team and not row.teammate else 0
        most = max(most, heads)
    return max(most + 1 - own, 0)


@rule
def hermit_action(sight: Sight) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    strangers = named & ~kin(sight)
    if table.draft.step == Step.EXTRA:
        needed = outvoted(sight)
        at_risk = table.vote == Vote.VICTIM and survivors_in(sight, table.room) & kin(sight)
        return spend_action(sight, needed) if at_risk and needed <= table.ammo else Action.PASS
    if table.draft.step == Step.CARD:
        return prefer(sight, Action.WEAPON if has(kin(sight), table.draft.to) else Action.AMMO)
    if phase == Phase.KEEP:
        return restock(sight)
    if phase == Phase.APPLY:
        return shelter(sight)
    if phase == Phase.HAUNT:
        return prowl(sight)
    if phase == Phase.WHISPER and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.WINDOW and table.night and 0 < excess(sight, table.room) <= table.ammo:
        inside = survivors_in(sight, table.room)
        safe = count_bits(inside & kin(sight)) > count_bits(inside & ~kin(sight)) > 0
        return Action.PASS if safe else spend_action(sight, 1)
    if phase == Phase.BLOCK and strangers:
        return seat_action(sight, threat(sight, strangers))
    if phase == Phase.VOTE and named and table.vote == Vote.VICTIM:
        return seat_action(sight, threat(sight, strangers or named))
    if (phase == Phase.VOTE or phase == Phase.SHARE) and named:
        return seat_action(sight, lodger(sight, named))
    return Action.PASS


@entry
def play_hermit(sights: Bytes, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        actions[index] = allowed(sight, hermit_action(sight), int(keys[index]))


class Hermit(Script):
    _play = staticmethod(play_hermit)
