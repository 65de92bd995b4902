"""`neighbour`: which part of the family answers each question."""

from zombi_env.agents.bots.scripted.base import compile_batch_loop
from zombi_env.agents.bots.stand_ins.base import StandIn
from zombi_env.agents.bots.stand_ins.neighbour.ballots import extra_votes, vote
from zombi_env.agents.bots.stand_ins.neighbour.cards import dearest, keep, pick_card, window
from zombi_env.agents.bots.stand_ins.neighbour.haunting import block, haunt
from zombi_env.agents.bots.stand_ins.neighbour.rooms import apply
from zombi_env.agents.bots.stand_ins.neighbour.talk import (
    answer,
    claim,
    pick_listener,
    pick_terms,
    pledge,
)
from zombi_env.compiled import (
    Phase,
    Sight,
    Step,
    count_bits,
    legal_seats,
    lowest_bit,
    rule,
    seat_action,
)


@rule
def choose_action(sight: Sight, temperament: int, key: int) -> int:
    phase, step = sight.table.phase, sight.table.draft.step
    if count_bits(sight.legal) == 1:
        return lowest_bit(sight.legal)
    if step == Step.OFFER_TO:
        return pick_listener(sight, temperament, key)
    if step == Step.TERMS:
        return pick_terms(sight, temperament, key)
    if step == Step.CARD:
        return pick_card(sight)
    if step == Step.EXTRA:
        return extra_votes(sight, temperament, key)
    if phase == Phase.TALK:
        return pledge(sight, temperament, key)
    if phase == Phase.VOTE:
        return vote(sight, temperament, key)
    if phase == Phase.ANSWER:
        return answer(sight, temperament, key)
    if phase == Phase.APPLY:
        return apply(sight, temperament, key)
    if phase == Phase.WINDOW:
        return window(sight, temperament, key)
    if phase == Phase.HAUNT:
        return haunt(sight, temperament, key)
    if phase == Phase.BLOCK:
        return block(sight, temperament, key)
    if phase == Phase.KEEP:
        return keep(sight, temperament, key)
    if phase == Phase.SHARE:
        return seat_action(sight, dearest(sight, temperament, legal_seats(sight)))
    return claim(sight, temperament, key)


class Neighbour(StandIn):
    _play = compile_batch_loop(__name__)
