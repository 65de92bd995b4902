"""The Gymnasium spaces of a table."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from zombi_env.engine.codes import MOST, NONE
from zombi_env.engine.state import action_count, observation_size, state_size

INT8 = np.dtype(np.int8)


@functools.lru_cache(maxsize=4096)
def _legal(mask: bytes, actions: int) -> tuple[np.int64, ...]:
    """The actions that a mask allows; none if it is no proper mask."""
    if len(mask) != actions or max(mask) > 1:
        return ()
    return tuple(np.frombuffer(mask, np.int8).nonzero()[0])


class Actions(spaces.Discrete[np.int64]):
    """A Discrete that samples under a mask quickly: Gymnasium's way costs several steps' time."""

    def __init__(self, actions: int) -> None:
        super().__init__(actions)
        self._actions = actions  # `n` is a NumPy integer, which is slow to hash

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        plain = type(mask) is np.ndarray and mask.dtype is INT8 and mask.ndim == 1
        if plain and probability is None and (legal := _legal(mask.tobytes(), self._actions)):
            return legal[int(self.np_random.random() * len(legal))]
        return super().sample(mask, probability)


def action_space(players: int) -> Actions:
    return Actions(action_count(players))


def observation_space(players: int) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(NONE, MOST, (observation_size(players),), np.int8),
        action_mask=spaces.Box(0, 1, (action_count(players),), np.int8),
    )


def state_space(players: int) -> spaces.Box:
    return spaces.Box(NONE, MOST, (state_size(players),), np.int8)
