"""The Gymnasium spaces of a table."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from zombi_env.compiled import NONE, action_count, observation_size
from zombi_env.engine.codes import MOST
from zombi_env.engine.state import state_size

_INT8 = np.dtype(np.int8)


@functools.lru_cache(maxsize=2**14)
def _legal_in_mask(mask: bytes) -> tuple[np.int64, ...]:
    """Return the legal actions in a mask's bytes, or nothing if its largest byte is not 1."""
    return tuple(np.frombuffer(mask, np.int8).nonzero()[0]) if max(mask) == 1 else ()


class Actions(spaces.Discrete[np.int64]):
    """A Discrete that samples under a mask quickly: Gymnasium's way costs several steps' time."""

    @functools.cached_property
    def _mask_shape(self) -> tuple[int]:
        return (int(self.n),)

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None and probability is None:
            if getattr(mask, "dtype", None) is not _INT8:
                mask = np.asarray(mask).astype(np.int8, casting="same_kind")
            legal = _legal_in_mask(mask.tobytes()) if mask.shape == self._mask_shape else None
            if legal:
                return legal[int((self._np_random or self.np_random).random() * len(legal))]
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
