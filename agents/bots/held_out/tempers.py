"""`champion-v1` with a temper: two cheats, and one that punishes cheats. Frozen."""

from zombi_env.agents.bots.held_out.habits import kin
from zombi_env.agents.bots.neural.policy import masked_softmax, one_blas_thread
from zombi_env.agents.bots.neural.policy_file import read_policy
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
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
def betrayals(sight: Sight) -> int:
    """The candidates whose ballot would break its word to another team."""
    me = sight.table.me
    dealt = sight.seats[me].committed and bonded(sight, me, Bond.DEAL) & ~kin(sight)
    found = 0
    for seat in range(sight.table.players):
        if truces_broken(sight, me, seat) or (dealt and strays(sight, me, seat)):
            found |= 1 << seat
    return found


@rule
def cheat(sight: Sight, now: bool) -> int:
    """When it cheats, it takes any deal and breaks it, unless that would harm its own team."""
    table = sight.table
    if table.phase == Phase.ANSWER and now and not has(kin(sight), table.offer_from):
        return 1 << Action.ACCEPT
    if table.phase != Phase.VOTE or table.draft.step != Step.FIRST:
        return sight.legal
    if not now:
        return ~seat_actions(sight, betrayals(sight))
    ours = candidates(sight) & kin(sight)
    harmless = ~ours if table.vote == Vote.VICTIM else ours or candidates(sight)
    return seat_actions(sight, betrayals(sight) & harmless)


@rule
def punish(sight: Sight) -> int:
    """It never forgives a team that has broken a deal with another, and breaks none itself."""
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
    faithful = running & ~betrayals(sight) if table.phase == Phase.VOTE else running
    return PASS | seat_actions(sight, choices & faithful or faithful)


@entry
def _narrow(sights: Bytes, temper: int) -> None:
    for index in range(len(sights)):
        sight = as_sight(sights[index])
        late = 2 * count_bits(survivors(sight)) <= sight.table.players + 3
        cheats = temper == Temper.OATHBREAKER or late
        wanted = punish(sight) if temper == Temper.SHERIFF else cheat(sight, cheats)
        sight.legal = sight.legal & wanted or sight.legal


class Oathbreaker(SeatPolicy):
    _temper = Temper.OATHBREAKER

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(read_policy(POLICIES / "champion-v1.safetensors")[1], seed)

    def action_probabilities(self, sights: Bytes) -> Floats:
        _narrow(narrow := sights.copy(), int(self._temper))
        with one_blas_thread():
            return masked_softmax(narrow, self.logits(sights))


class Turncoat(Oathbreaker):
    _temper = Temper.TURNCOAT


class Sheriff(Oathbreaker):
    _temper = Temper.SHERIFF
