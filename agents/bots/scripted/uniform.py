"""`random`: each legal action is as likely as any other."""

import numpy as np

from zombi_env.agents.bots.scripted.base import Script
from zombi_env.agents.interface.bot import ACTIONS
from zombi_env.arrays import Bytes, Floats, Ints
from zombi_env.compiled import any_of, as_sight, entry


@entry
def play_at_random(sights: Bytes, keys: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        actions[index] = any_of(as_sight(sights[index]).legal, int(keys[index]))


class Random(Script):
    _play = staticmethod(play_at_random)

    def action_probabilities(self, sights: Bytes) -> Floats:
        legal = np.array([[as_sight(sight).legal] for sight in sights]) >> np.arange(ACTIONS) & 1
        return np.asarray(legal / legal.sum(1, keepdims=True), np.float32)
