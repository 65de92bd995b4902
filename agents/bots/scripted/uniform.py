"""`random`: each legal action is as likely as any other."""

import numpy as np

from zombi_env.agents.bots.scripted.base import Script, compile_batch_loop
from zombi_env.agents.interface.bot import ACTIONS
from zombi_env.arrays import Bytes, Floats
from zombi_env.compiled import Sight, any_of, as_sight, rule


@rule
def choose_action(sight: Sight, variant: int, key: int) -> int:
    return any_of(sight.legal, key)


class Random(Script):
    _play = compile_batch_loop(__name__)

    def action_probabilities(self, sights: Bytes) -> Floats:
        legal = np.array([[as_sight(sight).legal] for sight in sights]) >> np.arange(ACTIONS) & 1
        return np.asarray(legal / legal.sum(1, keepdims=True), np.float32)
