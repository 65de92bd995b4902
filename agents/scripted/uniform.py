"""`random`: each legal action is as likely as any other."""

import numpy as np

from zombi_env.agents.bot import ACTIONS
from zombi_env.agents.scripted.base import Script
from zombi_env.engine.board import any_of
from zombi_env.engine.jit import entry
from zombi_env.engine.memory import Bytes, Floats, Ints
from zombi_env.engine.state import as_sight


@entry
def play_at_random(sights: Bytes, luck: Ints, actions: Ints) -> None:
    for index in range(len(sights)):
        actions[index] = any_of(as_sight(sights[index]).legal, int(luck[index]))


class Random(Script):
    _play = staticmethod(play_at_random)

    def _chances(self, sights: Bytes) -> Floats:
        legal = np.array([[as_sight(sight).legal] for sight in sights]) >> np.arange(ACTIONS) & 1
        return np.asarray(legal / legal.sum(1, keepdims=True), np.float32)
