"""`newcomer` stands in for a sensible person's first game, and `klutz` for a clumsy one. Frozen."""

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
    Vote,
    any_of,
    applicants,
    as_sight,
    below,
    candidates,
    card_room,
    count_bits,
    entry,
    has,
    legal_seats,
    lowest_bit,
    mix,
    protected,
    rule,
    seat_action,
    spend_action,
    survivors,
)


@rule
def believed_card(sight: Sight) -> int:
    """It believes a scout until that scout is caught lying."""
    table = sight.table
    if table.forecast or table.whisper or table.scout == NONE:
        return table.forecast or table.whisper
    return 0 if sight.seats[table.scout].ledger[Ledger.CLAIMS_FALSE] else table.claim


@rule
def pick_room(sight: Sight, key: int) -> int:
    """A shelter that looks safe, the basement more often than the attic."""
    table, card = sight.table, believed_card(sight)
    aimed = card_room(card) if card else NONE
    if lead(sight) < 0 and count_bits(survivors(sight)) <= 4:
        return Action.HALL  # an empty hall would end a lost game
    safe_above = table.zombies[Room.ATTIC] + (1 if aimed == Room.ATTIC else 0) <= 1
    safe_below = table.zombies[Room.BASEMENT] + (card if aimed == Room.BASEMENT else 0) <= 3
    attic = 2 if safe_above and not applicants(sight, Room.ATTIC) & kin(sight) else 0
    crowded = count_bits(applicants(sight, Room.BASEMENT) & kin(sight)) >= 3
    basement = 6 if safe_below and not crowded else 0
    hall = 0 if attic or basement else 1  # who loses at a door stays there anyway
    lot = below(key, attic + basement + hall)
    return (
        Action.ATTIC if lot < attic else Action.BASEMENT if lot < attic + basement else Action.HALL
    )


@rule
def pick_seat(sight: Sight, among: int) -> int:
    """Shelter for teammates, and the zombies for the largest other team. It joins the crowd."""
    table = sight.table
    against = table.vote == Vote.VICTIM or table.phase == Phase.BLOCK
    best = most = 0
    for seat in range(table.players):
        row = sight.seats[seat]
        worth = 100 + min(row.pledges, 1) + (2 * row.team_size if against else -row.team_size)
        worth += 40 if (row.teammate != 0) != against else 0
        worth -= 20 if has(protected(sight, table.me), seat) else 0
        for other in range(table.players):
            worth += 5 if sight.seats[other].teammate and sight.seats[other].pledge == seat else 0
        if has(among, seat) and worth >= most:
            best, most = (best if worth == most else 0) | (1 << seat), worth
    return lowest_bit(best)  # of equals the most obvious, on which a team agrees without a word


@rule
def newcomer_action(sight: Sight, key: int) -> int:
    table, phase, named = sight.table, sight.table.phase, legal_seats(sight)
    me, step = sight.seats[table.me], table.draft.step
    if step == Step.EXTRA:
        return spend_action(sight, 1) if table.vote == Vote.VICTIM and me.candidate else Action.PASS
    if step == Step.CARD:
        return prefer(sight, Action.AMMO)
    if step != Step.FIRST:
        return Action.PASS
    if phase == Phase.ANSWER and table.offer_choice != NONE:
        ours = has(kin(sight), table.offer_choice)
        harmless = (
            not ours if table.vote == Vote.VICTIM else ours or not candidates(sight) & kin(sight)
        )
        return Action.ACCEPT if harmless else Action.PASS
    if phase == Phase.VOTE and me.pledge != NONE and has(named, me.pledge):
        return seat_action(sight, me.pledge)
    if phase == Phase.TALK and me.pledge != NONE:
        return Action.PASS
    if (phase == Phase.CLAIM or phase == Phase.WHISPER) and table.forecast:
        return Action.CARD_1 + table.forecast - 1
    if phase == Phase.APPLY:
        return pick_room(sight, key)
    if phase == Phase.KEEP:
        return restock(sight)
    if phase == Phase.HAUNT:
        return prowl(sight)
    if phase == Phase.WINDOW:
        saves = table.night and 0 < excess(sight, table.room) <= table.ammo
        return spend_action(sight, 1) if saves else Action.PASS
    if table.vote == Vote.BASEMENT and phase != Phase.BLOCK and has(named, table.me):
        return seat_action(sight, table.me)  # there is a place for each of a team of three
    named &= ~kin(sight) if phase == Phase.BLOCK else named
    return seat_action(sight, pick_seat(sight, named)) if named else Action.PASS


@entry
def play_newcomer(sights: Bytes, slips: int, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        sight, key = as_sight(sights[index]), int(keys[index])
        if below(mix(key, 2), 100) < slips:
            actions[index] = any_of(sight.legal, key)
        else:
            actions[index] = allowed(sight, newcomer_action(sight, key), key)


class Newcomer(Script):
    _slips = 4  # of a hundred actions are drawn by lot

    def _play(self, sights: Bytes, keys: Ints, actions: Ints) -> None:
        play_newcomer(sights, self._slips, keys, actions)


class Klutz(Newcomer):
    _slips = 20
