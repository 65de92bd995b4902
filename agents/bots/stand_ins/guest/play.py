"""`guest`: which part of the family answers each question."""

from zombi_env.agents.bots.scripted.base import compile_batch_loop
from zombi_env.agents.bots.stand_ins.base import StandIn
from zombi_env.agents.bots.stand_ins.guest.cards import pick_card, share, use_window
from zombi_env.agents.bots.stand_ins.guest.rooms import apply_for_room, claim, haunt
from zombi_env.agents.bots.stand_ins.guest.talk import answer, pick_listener, pick_terms, pledge
from zombi_env.agents.bots.stand_ins.guest.votes import ballot, block, extra_votes
from zombi_env.compiled import Action, Phase, Sight, Step, count_bits, lowest_bit, rule


@rule
def choose_action(sight: Sight, temperament: int, key: int) -> int:
    phase, step = sight.table.phase, sight.table.draft.step
    if count_bits(sight.legal) < 2:  # so everything below has a real choice
        return lowest_bit(sight.legal) if sight.legal else Action.PASS
    if step == Step.OFFER_TO:
        return pick_listener(sight, temperament, key)
    if step == Step.TERMS:
        return pick_terms(sight, temperament, key)
    if step == Step.EXTRA:
        return extra_votes(sight, temperament)
    if step == Step.CARD or phase == Phase.KEEP:
        return pick_card(sight)
    if phase == Phase.SHARE:
        return share(sight, temperament)
    if phase == Phase.WINDOW:
        return use_window(sight, temperament, key)
    if phase == Phase.APPLY:
        return apply_for_room(sight, temperament, key)
    if phase == Phase.TALK:
        return pledge(sight, temperament, key)
    if phase == Phase.ANSWER:
        return answer(sight, temperament, key)
    if phase == Phase.VOTE:
        return ballot(sight, temperament, key)
    if phase == Phase.BLOCK:
        return block(sight, temperament)
    if phase == Phase.HAUNT:
        return haunt(sight, temperament)
    return claim(sight, temperament, key)


class Guest(StandIn):
    _play = compile_batch_loop(__name__)
