"""The Gymnasium spaces of a table."""

from typing import Any

import numpy as np
from gymnasium import spaces

from zombi_env.compiled import NONE, action_count, observation_size
from zombi_env.engine.codes import MOST
from zombi_env.engine.state import state_size


class Actions(spaces.Discrete[np.int64]):
    """A Discrete that samples under a mask quickly: Gymnasium's way costs several steps' time."""

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None and getattr(mask, "dtype", None) != np.int8:
            mask = np.asarray(mask).astype(np.int8, casting="same_kind")
        if probability is None and type(mask) is np.ndarray and mask.dtype == np.int8:
            flags = mask.tobytes()
            if mask.ndim == 1 and len(flags) == self.n:
                legal = mask.nonzero()[0]
                if 0 < len(legal) == flags.count(1):
                    return legal[int(self.np_random.random() * len(legal))]  # type: ignore[no-any-return]
        return super().sample(mask, probability)


def action_space(players: int) -> Actions:
    return Actions(action_count(players))


def observation_space(players: int, dtype: Any) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(NONE, MOST, (observation_size(players),), dtype),
        action_mask=spaces.Box(0, 1, (action_count(players),), np.int8),
    )


def state_space(players: int, dtype: Any) -> spaces.Box:
    return spaces.Box(NONE, MOST, (state_size(players),), dtype)
