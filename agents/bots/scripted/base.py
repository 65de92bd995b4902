"""What all scripts share."""

from collections.abc import Callable

import numpy as np

from zombi_env.agents.interface.bot import SightBot
from zombi_env.arrays import Bytes, Ints
from zombi_env.compiled import PASS, Action, Sight, any_of, has, rule


@rule
def allowed(sight: Sight, action: int, key: int) -> int:
    """The action, unless a handicap or a frontend's house rules forbid it."""
    if 0 <= action < 63 and has(sight.legal, action):
        return action
    return Action.PASS if sight.legal & PASS else any_of(sight.legal, key)


class Script(SightBot):
    """A bot whose `_play(sights, luck, actions)` is compiled."""

    _play: Callable[[Bytes, Ints, Ints], None]

    def choose_actions(self, sights: Bytes, keys: Ints) -> Ints:
        actions = np.empty(len(sights), np.int64)
        self._play(sights, keys, actions)
        return actions
