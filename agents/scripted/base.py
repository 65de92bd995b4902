"""What all scripts share."""

from collections.abc import Callable

import numpy as np

from zombi_env.agents.bot import BatchBot
from zombi_env.engine.actions import PASS
from zombi_env.engine.board import any_of, has
from zombi_env.engine.codes import Action
from zombi_env.engine.jit import rule
from zombi_env.engine.memory import Bytes, Ints
from zombi_env.engine.state import Sight


@rule
def allowed(sight: Sight, action: int, luck: int) -> int:
    """The action, unless a handicap or a frontend's house rules forbid it."""
    if 0 <= action < 63 and has(sight.legal, action):
        return action
    return Action.PASS if sight.legal & PASS else any_of(sight.legal, luck)


class Script(BatchBot):
    """A bot whose `_play(sights, luck, actions)` is compiled."""

    _play: Callable[[Bytes, Ints, Ints], None]

    def _choose(self, sights: Bytes, luck: Ints) -> Ints:
        actions = np.empty(len(sights), np.int64)
        self._play(sights, luck, actions)
        return actions
