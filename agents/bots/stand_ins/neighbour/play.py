"""`neighbour`: which part of the family answers each question."""

from zombi_env.agents.bots.scripted.base import compile_batch_loop
from zombi_env.agents.bots.stand_ins.base import StandIn
from zombi_env.compiled import Sight, any_of, rule


@rule
def choose_action(sight: Sight, temperament: int, key: int) -> int:
    return any_of(sight.legal, key)


class Neighbour(StandIn):
    _play = compile_batch_loop(__name__)
