"""`champion-v1` with its actions restricted: two bots that cheat, and one that punishes. Frozen."""

from zombi_env.agents.bots.neural.policy import masked_softmax
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.scripted.base import my_team
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import (
    PASS,
    Action,
    Bond,
    Code,
    Ledger,
    Phase,
    Sight,
    Step,
    Vote,
    as_sight,
    bonded,
    candidates,
    count_bits,
    entry,
    has,
    members,
    rule,
    seat_actions,
    strays,
    survivors,
    truces_broken,
)


class Temper(Code):
    OATHBREAKER = 0
    TURNCOAT = 1
    SHERIFF = 2


@rule
def betraying_ballots(sight: Sight) -> int:
    """Return the set of candidates that a deal or truce with another team forbids it."""
    me = sight.table.me
    dealt = sight.seats[me].committed and bonded(sight, me, Bond.DEAL) & ~my_team(sight)
    found = 0
    for seat in range(sight.table.players):
        if truces_broken(sight, me, seat) or (dealt and strays(sight, me, seat)):
            found |= 1 << seat
    return found


@rule
def cheat_actions(sight: Sight, now: bool) -> int:
    """Return the actions allowed: if cheating `now`, take and break deals, and else keep them."""
    table = sight.table
    if table.phase == Phase.ANSWER and now and not has(my_team(sight), table.offer_from):
        return 1 << Action.ACCEPT
    if table.phase != Phase.VOTE or table.draft.step != Step.FIRST:
        return sight.legal
    if not now:
        return ~seat_actions(sight, betraying_ballots(sight))
    ours = candidates(sight) & my_team(sight)
    harmless = ~ours if table.vote == Vote.VICTIM else ours or candidates(sight)
    return seat_actions(sight, betraying_ballots(sight) & harmless)


@rule
def sheriff_actions(sight: Sight) -> int:
    """Return the actions that oppose each team that ever broke a deal, and break none itself."""
    table, guilty = sight.table, 0
    for seat in range(table.players):
        row = sight.seats[seat]
        if row.ledger[Ledger.OTHER_DEALS_BROKEN] and not row.teammate:
            guilty |= members(sight, row.team)
    running = candidates(sight)
    choices = (running & guilty if table.vote == Vote.VICTIM else running & ~guilty) or running
    if table.phase == Phase.ANSWER:
        fine = has(choices, table.offer_choice) and not has(guilty, table.offer_from)
        return sight.legal if fine else PASS
    if table.draft.step == Step.OFFER_TO:
        return ~seat_actions(sight, guilty)
    if table.draft.step != Step.FIRST or (table.phase != Phase.TALK and table.phase != Phase.VOTE):
        return sight.legal
    faithful = running & ~betraying_ballots(sight) if table.phase == Phase.VOTE else running
    return PASS | seat_actions(sight, choices & faithful or faithful)


@entry
def _restrict_legal_actions(sights: Bytes, temper: int) -> None:
    """In place, keep only the legal actions that this Temper allows, unless none would be left."""
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        late = 2 * count_bits(survivors(sight)) <= sight.table.players + 3
        now = temper == Temper.OATHBREAKER or late
        wanted = sheriff_actions(sight) if temper == Temper.SHERIFF else cheat_actions(sight, now)
        sight.legal = sight.legal & wanted or sight.legal


class Oathbreaker(SeatPolicy):
    _temper = Temper.OATHBREAKER

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(read_policy(POLICIES / "champion-v1.safetensors")[1], seed)

    def action_probabilities(self, sights: Bytes) -> Floats:
        _restrict_legal_actions(narrow := sights.copy(), int(self._temper))
        return masked_softmax(narrow, self.logits(sights))


class Turncoat(Oathbreaker):
    _temper = Temper.TURNCOAT


class Sheriff(Oathbreaker):
    _temper = Temper.SHERIFF
